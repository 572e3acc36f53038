"""The owner's reminders. `ringing` rings them; only `command_line` and `listing` do I/O."""
