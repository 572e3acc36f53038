"""The server's end of push, described in docs/relay.md.

`http` and `commands` are the two ways in. They read what they are given with `formats`, and apply
`rules` to it, each in one transaction of `store`, which holds all the SQL. `delivery` then takes
each device's hint to its stream or its push service. `rules/reading.py` explains the cursor.
"""
