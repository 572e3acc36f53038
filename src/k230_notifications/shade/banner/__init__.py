"""What is shown while the shade is closed: banners, and the top edge with its status marks."""
