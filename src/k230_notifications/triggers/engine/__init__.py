"""When each type is due, and what its run changes. Times and the state go in; no I/O."""
