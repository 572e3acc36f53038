"""The built-in device alerts. The types in each module here are discovered automatically.

The standby runs their `should_fire` as well, so they import nothing large when they are loaded,
keep only what JSON can hold in their memory, and do not use `context.devices`.
"""
