"""The open shade's window. What the window shows is decided in `pages`.

`open_shade` runs the window, `window` draws it, and `feed` is its scrolling list. `touch` and
`keys` turn input into intents: values that say what the person asked for.
"""
