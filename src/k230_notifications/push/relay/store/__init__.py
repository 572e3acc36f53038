"""The database: tables and queries, written once for both SQLite and PostgreSQL."""

from .store import Store, Transaction

__all__ = ["Store", "Transaction"]
