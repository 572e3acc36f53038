"""Taking hints from the outbox to push services."""
