"""Decides what is kept and what may be shown. It does no I/O, and is given the time."""
