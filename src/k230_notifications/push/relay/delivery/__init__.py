"""Telling devices that they have new events, through a push service or an open HTTP response."""
