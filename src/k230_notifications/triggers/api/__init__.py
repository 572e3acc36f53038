"""What the author of a notification type uses. The package above exports it."""
