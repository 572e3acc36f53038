"""What each request may do, and its effects. Each rule runs in a transaction that it is given."""
