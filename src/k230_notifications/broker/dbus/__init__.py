"""org.freedesktop.Notifications, version 1.3 of the Desktop Notifications Specification."""

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
