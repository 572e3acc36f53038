"""What is listed, what is offered and where it goes. No toolkit, socket or clock."""
