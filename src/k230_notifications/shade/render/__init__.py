"""Cards, rows and controls onto cairo."""
