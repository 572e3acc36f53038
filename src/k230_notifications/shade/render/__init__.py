"""Lays out banners, cards, rows and controls, and draws them with cairo."""
