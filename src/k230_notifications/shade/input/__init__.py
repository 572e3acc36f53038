"""Turns touches into gestures, and decides what each swipe does."""
