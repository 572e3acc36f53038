"""Taking hints from the outbox to devices, through a push service or over a stream."""
