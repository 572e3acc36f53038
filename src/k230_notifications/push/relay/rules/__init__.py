"""What each request may do, and its effects. The caller supplies each rule's transaction."""
