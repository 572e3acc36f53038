"""What a transaction announces. One can be lost, so whoever waits also looks now and then."""

OUTBOX = "outbox"  # something has become due
OUTCOME = "outcome"  # followed by a question's id
GENERATION = "generation"  # followed by a device's key and its new generation
