"""Notices: short messages that tell every server what a committed transaction changed.

A notice is one of these words, followed by the arguments that its comment gives in capitals. A
notice can be lost, so listeners must also poll the store or act on RECONNECTED.
"""

from typing import Final

OUTBOX: Final = "outbox"  # a push to some device has become due
OUTBOX_SOON: Final = "outbox-soon"  # like OUTBOX, under heavy load: wait briefly for more events
OUTCOME: Final = "outcome"  # EVENT_ID: this question has ended
GENERATION: Final = "generation"  # DEVICE NUMBER: cancel sends to its older registrations
HINT: Final = "hint"  # USER DEVICE MESSAGE: write the message to the device's stream
STREAM: Final = "stream"  # USER DEVICE STREAM_ID: end the device's other streams
REVOKED: Final = "revoked"  # USER DEVICE: this device was revoked
USER: Final = "user"  # USER: this user's token or permissions have changed
# The engine has reconnected to the database, so this server may have lost notices.
RECONNECTED: Final = "reconnected"
