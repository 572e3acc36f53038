"""UnifiedPush on the session bus, by version DBUS_0.3.0 of its specification.

An app's `connector` asks a `distributor` for an endpoint (a URL), and is then called with each
message that is posted there. The agent can play either role. Import these modules late: dbus-fast
is slow to load.
"""
