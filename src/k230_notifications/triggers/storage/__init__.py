"""Keeping the state on disk, in triggers.sqlite3."""
