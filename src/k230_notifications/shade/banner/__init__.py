"""What is on the screen while the shade is closed: banners, marks and the edge."""
