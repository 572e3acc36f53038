"""The types that ship with the manager. A file added here is found like any plugin."""
