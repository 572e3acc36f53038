"""The broker: a model with no I/O, served over a socket and D-Bus, with storage, Sway and sound."""
