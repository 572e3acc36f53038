"""The other programs that the shade talks to. None of them can hold up a finger."""
