"""Reaching servers over HTTP, and how that fails."""
