"""The shade's access to Wayland, Pango and screen readers. No other package calls them."""
