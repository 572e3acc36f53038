"""The broker's link to Sway: its windows, its outputs, its key bindings, and waking the screen."""
