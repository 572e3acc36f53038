"""The server's end of push, described in docs/relay.md.

`routes` and `cli` are the two ways in. They apply the rules in `registrations`, `events` and
`users`, each call one transaction on `store`, which holds all the SQL. `outbox` then has
`sender` take each hint to a push service that `endpoints` permits.
"""
