"""Parsing what clients send into typed values. No I/O. An error never quotes a client's value."""
