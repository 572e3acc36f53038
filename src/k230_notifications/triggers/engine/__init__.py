"""Deciding when each type is due and what its run changes. The caller does the I/O."""
