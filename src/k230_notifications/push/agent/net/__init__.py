"""HTTP, WebSocket and ntfy clients, with their errors and back-off."""
