"""Touches to gestures, and gestures and keys to intents."""
