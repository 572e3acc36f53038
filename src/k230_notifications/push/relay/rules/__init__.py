"""What each request is allowed to do, and its effects. A rule runs in its caller's transaction."""
