"""The broker's files. The model decides what is kept, and this package writes and loads it."""
