"""The only place that knows Wayland and GTK."""
