"""Encrypted push: the relay, the device's agent, and the formats they share."""
