"""The open shade."""
