"""The broker's own protocol, on a private Unix socket."""
