"""Who a sender is: its process, and the pin or desktop file that it matches."""
