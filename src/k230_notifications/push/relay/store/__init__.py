"""The database: all of the SQL and none of the rules, written once for SQLite and PostgreSQL."""

from .store import Store, Transaction

__all__ = ["Store", "Transaction"]
