"""The device's own alerts. Each module's types are found without being listed.

The standby runs their `should_fire` as well, so they import nothing large when they are loaded,
keep only what JSON can hold in their memory, and do not use `context.devices`.
"""
