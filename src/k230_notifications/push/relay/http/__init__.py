"""The HTTP API: routes for devices, for publishers and for the operator's monitoring."""
