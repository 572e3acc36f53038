"""The broker: a model with no I/O, two doors into it, and what ties them to the machine."""
