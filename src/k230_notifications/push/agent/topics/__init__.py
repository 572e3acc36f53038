"""Plain ntfy topics, shown under their own names as unverified sources."""
