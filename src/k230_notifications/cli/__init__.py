"""`k230-notifications`. Each command imports what it needs only when it runs."""

from . import everyday, operator, owner
from .frame import program

__all__ = ["everyday", "main", "operator", "owner", "program"]

main = program.main
