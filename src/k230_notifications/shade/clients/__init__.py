"""Clients of the other programs that the shade talks to."""
