"""The owner's reminders. `builtin/reminder.py` rings them; only `command_line` does I/O."""
