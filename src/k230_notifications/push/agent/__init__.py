"""The device's end of push, described in docs/push.md.

`agent` starts the other parts. `relay/` enrols the device with a relay, and reads the feed (the
device's events on the relay) whenever a hint (an encrypted "there is news" message) arrives.
`topics/` follows plain ntfy topics. Both build cards (notifications), which `presenter` gives to
the broker (the notification daemon). `unifiedpush/` can receive hints through another program's
UnifiedPush distributor, and can act as a distributor for the device's apps. `state/` holds what
survives a restart, and `net/` is the HTTP client.
"""

CONTROL_SOCKET = "push.sock"
STATE_FILE = "push.state"
OFF, PENDING, ACTIVE, ERROR = "Off", "Pending", "Active", "Error"  # the values of `status`
