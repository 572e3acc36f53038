"""What the agent keeps across restarts. Only `vault` does I/O."""
