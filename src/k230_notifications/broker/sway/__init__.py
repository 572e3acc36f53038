"""Sway's IPC: its windows, and whether a screen is lit."""
