"""The device's end of push, described in docs/push.md.

`agent` owns the state and starts the rest. A transport (`transport` or `unifiedpush`) hands
encrypted hints to `subscription`, which enrols with the relay and has `inbox` read its feed.
The rules of consent are in `state`, which does no I/O.
"""

CONTROL_SOCKET = "push.sock"
