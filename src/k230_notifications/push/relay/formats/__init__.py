"""From what clients send to typed values. No I/O. A refusal never quotes a value."""
