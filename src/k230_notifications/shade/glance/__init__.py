"""The glance: a black clock screen that covers the apps when a notification wakes the display.

It keeps accidental touches, as in a pocket, from reaching an app.
"""
