"""Following ntfy topics. A topic from push.toml is shown by its name, as an unverified source."""
