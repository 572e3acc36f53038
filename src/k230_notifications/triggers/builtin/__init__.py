"""The built-in device alerts. Each `NotificationType` in this folder is found automatically.

The service's small idle program, standby.py, also runs their `should_fire`. So these modules must
import nothing large at load, store only JSON values in `context.memory`, and not use
`context.devices`, which the standby leaves empty.
"""
