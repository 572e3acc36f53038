"""The broker's socket protocol, described in docs/protocol.md.

Import only the standard library here, and little of it. Every command loads this package, and the
K230 takes over 100 ms to import `dataclasses` alone.
"""
