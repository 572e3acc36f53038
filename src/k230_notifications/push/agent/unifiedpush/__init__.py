"""UnifiedPush on the session bus, by version DBUS_0.3.0 of its specification.

An app's `connector` asks a `distributor` for an endpoint, and is then called with each message that
is posted there. The agent can be either. Import these late: dbus-fast is slow to load.
"""
