"""The relay: the server that holds events for devices, described in docs/relay.md.

Requests come from `http` or from the operator's `commands`. Both parse their input with `formats`,
and apply `rules` to it in one transaction of `store`, which holds the SQL. `delivery` then sends
each device a hint: an encrypted message that says only that there are new events. The device then
fetches the events themselves, as `rules/reading.py` explains.
"""
