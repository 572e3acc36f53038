"""The broker's socket protocol, described in docs/protocol.md.

Standard library only, and little of it: every command pays for these imports, and the
board takes over 100 ms to import `dataclasses` alone.
"""
