"""What the agent remembers. Only `vault` does I/O."""
