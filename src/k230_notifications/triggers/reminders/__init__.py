"""The owner's reminders. Start at `book`, which says when each is due; `ringing` rings them."""
