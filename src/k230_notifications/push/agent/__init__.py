"""The device's end of push, described in docs/push.md.

`agent` starts the rest. `relay/` enrols and reads the relay's feed whenever a transport brings a
hint. `topics/` follows plain ntfy topics. Both turn what they read into `cards`, which `presenter`
gives to the broker. `unifiedpush/` receives hints from another distributor, and is a distributor
for the device's apps. `state/` is what outlasts a restart, and `net/` is HTTP.
"""

CONTROL_SOCKET = "push.sock"
