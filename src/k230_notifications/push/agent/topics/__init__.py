"""Following ntfy topics: those in push.toml, and those that carry the apps' UnifiedPush."""
