"""Taking cards to the broker, and hearing what becomes of them."""
