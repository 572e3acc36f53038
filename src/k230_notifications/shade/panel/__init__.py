"""The open shade's window: `open_shade` runs it, `window` and `feed` draw it, and `touch` and
`keys` turn input into intents. What it shows is decided in `pages`.
"""
