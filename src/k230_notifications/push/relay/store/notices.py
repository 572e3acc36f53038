"""What a transaction announces to every server once it commits: a word, and its arguments.

A notice can be lost, so whoever waits for one also looks at the store now and then.
"""

from typing import Final

OUTBOX: Final = "outbox"  # a hint has become due
OUTBOX_SOON: Final = "outbox-soon"  # the same, in a flood: wait a moment, for more to come
OUTCOME: Final = "outcome"  # EVENT_ID: this question has ended
GENERATION: Final = "generation"  # DEVICE NUMBER: sends to an earlier generation must stop
HINT: Final = "hint"  # USER DEVICE MESSAGE: write this to the device's stream
STREAM: Final = "stream"  # USER DEVICE STREAM_ID: the device's other streams are dead
REVOKED: Final = "revoked"  # USER DEVICE
USER: Final = "user"  # USER: their token or their grant has changed
RECONNECTED: Final = "reconnected"  # from the engine: this server may have missed notices
