"""The relay's own limits and defaults. Those that clients rely on are in `push.api`."""

DAY_SECONDS = 86400

EVENT_SECONDS = 3 * DAY_SECONDS  # a device can lie switched off for a weekend
LONGEST_EVENT_SECONDS = 28 * DAY_SECONDS  # the longest TTL that push services commonly take
RETRY_SECONDS = 30 * 60  # a repeat within this time is a retry; an hourly job's is a new event
OVERTAKING_SECONDS = 60  # a resolution this much ahead of its request still cancels it
ANSWER_SECONDS = 3600  # the least time that a publisher has to collect an answer

SESSION_EVENTS = 10_000  # unexpired, from one user in one session
FULL_SESSIONS = 5  # a user may have this many sessions' worth; then their events expire early
PICTURE_MEGABYTES = 256  # of one user; past it, their oldest pictures go
RELATED_EVENTS = 100  # how far back a request or a turn is searched

# An expired event loses its text, but its row stays this long, to tell a device what it missed.
EXPIRED_SECONDS = 28 * DAY_SECONDS
EXPIRED_EVENTS = 100_000  # of one publisher

DEVICES_PER_USER = 256  # pending or active
INSTALLATIONS_PER_USER = 65_536  # revoked ones too, which are kept for good
SEEN_SECONDS = 60  # "last seen" is saved only this often, so that most reads write nothing

REQUESTS_PER_SECOND = 100  # for each user's publishing, and again for their devices
BURST_SECONDS = 20  # how much of that rate can be saved up
REQUEST_SECONDS = 30  # to send a body
PUBLISHED_BYTES = 6 * 1024 * 1024  # room for the largest picture in base64
LONG_POLL_SECONDS = 300
LONG_POLLS = 256  # of one user, at one server

BUSY_SECONDS = 5  # the wait for another process's transaction
LOOK_SECONDS = 5  # between looks at the store, in case a notice was lost
SWEEP_SECONDS = 5
SWEPT_EVENTS = 500  # in one transaction, so that publishers wait little

SEND_SECONDS = 5  # to look a name up, and again to connect
CLAIM_SECONDS = 20  # longer than any send; then another server takes the hint over
SENDS = 512  # requests to push services at once
SENDS_PER_HOST = 256  # a host that hangs leaves half to the others
SPARE_SENDS = 32  # of both limits, kept free for first tries
REPLY_HEADER_BYTES = 8 * 1024
