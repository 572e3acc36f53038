"""Following ntfy topics. A plain one is shown under its own name, as an unverified source."""
