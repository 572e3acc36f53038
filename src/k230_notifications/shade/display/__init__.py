"""The only place that knows Wayland, Pango and screen readers."""
