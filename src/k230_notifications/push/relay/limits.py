"""The relay's own limits and defaults. Those that clients rely on are in `push.api`."""

DAY_SECONDS = 86400

EVENT_SECONDS = 3 * DAY_SECONDS  # a device can lie switched off for a weekend
LONGEST_EVENT_SECONDS = 28 * DAY_SECONDS  # the longest TTL that push services commonly take
RESOLUTION_SECONDS = 2 * 3600  # an answer blocks a request that it overtook for this long
EVENTS_PER_USER = 10_000  # unexpired

# An expired event loses its text. The rest tells a device what it missed, and holds its key.
EXPIRED_SECONDS = 28 * DAY_SECONDS
EXPIRED_EVENTS = 100_000

DEVICES_PER_USER = 256  # pending or active
INSTALLATIONS_PER_USER = 65_536  # revoked ones too, which are kept for good

REQUESTS_PER_SECOND = 100  # for each user's publishing, and again for their devices
BURST_SECONDS = 20  # how much of that rate can be saved up
REQUEST_SECONDS = 30  # to send a body

BUSY_SECONDS = 5  # the wait for another process's transaction
SEND_SECONDS = 5
SENDS = 512  # at once; within the usual limit of 1,024 open files
SENDS_PER_HOST = 32
REPLY_HEADER_BYTES = 8 * 1024
