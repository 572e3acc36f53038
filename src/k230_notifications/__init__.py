"""Notifications for small Linux devices."""

__version__ = "0.3.0"
