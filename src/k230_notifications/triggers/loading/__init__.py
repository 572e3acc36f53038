"""From the configuration and the plugins to the types that run."""
