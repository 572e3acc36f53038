"""The open shade's window. What the window shows is decided in `pages`.

`open_shade` runs the window, `window` and `feed` draw it, and `touch` and `keys` turn input into
intents, the values that say what the person asked for.
"""
