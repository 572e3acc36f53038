"""Clients of the other programs that the shade talks to. None of them delays touch input."""
