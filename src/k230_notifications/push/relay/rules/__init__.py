"""What the relay allows, and what follows. Each rule runs in a transaction that it is given."""
