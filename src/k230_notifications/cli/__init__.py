"""The `k230-notifications` commands. Each imports what it needs only when it runs."""

from . import send  # noqa: I001 (the help lists the commands in this order)
from . import read, respond, switches, presence, serve, install
from .command import program

__all__ = ["install", "main", "presence", "program", "read", "respond", "send", "serve", "switches"]

main = program.main
