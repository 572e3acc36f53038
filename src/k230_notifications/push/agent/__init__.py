"""The device's end of push, described in docs/push.md.

`agent` starts the rest. `relay/` enrols and reads the relay's feed, when one of `transports/`
brings a hint. `topics/` follows plain ntfy topics. Both turn what they read into cards, which
`presenter` gives to the broker. `state/` is what outlasts a restart, and `net/` is HTTP.
"""

CONTROL_SOCKET = "push.sock"
