"""Deciding when each alert is due, running its code, and applying the result to the state."""
