"""The HTTP API: the routes for devices and for publishers."""
