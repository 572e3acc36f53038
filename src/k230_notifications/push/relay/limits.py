"""The relay's own limits and defaults. Limits that clients rely on are in `push.api`."""

DAY_SECONDS = 86400

EVENT_SECONDS = 3 * DAY_SECONDS  # an event's default lifetime; a device may be off for a weekend
LONGEST_EVENT_SECONDS = 28 * DAY_SECONDS  # the longest TTL that push services commonly take
# A repeat of an event within this time is dropped as a retry. It is short enough for hourly jobs.
RETRY_SECONDS = 30 * 60
# Requests can arrive out of order: an `input_resolved` cancels an `input` up to this much later.
OVERTAKING_SECONDS = 60
ANSWER_SECONDS = 3600  # the least time that a publisher has to collect an answer

SESSION_EVENTS = 10_000  # the most unexpired events from one user in one session
# A user's total is capped at this many times the session limit; past that, events expire early.
FULL_SESSIONS = 5
PICTURE_MEGABYTES = 256  # the space for one user's pictures; beyond it the oldest are deleted
RELATED_EVENTS = 100  # the most earlier events of its request or turn that an event can end

# How long an expired event's row is kept, without text, to tell devices how many they missed.
EXPIRED_SECONDS = 28 * DAY_SECONDS
EXPIRED_EVENTS = 100_000  # the most rows of expired events that are kept for one publisher

DEVICES_PER_USER = 256  # counts pending and active devices
INSTALLATIONS_PER_USER = 65_536  # also counts revoked installations, which are kept for ever
SEEN_SECONDS = 60  # how often a device's "last seen" time is saved, so most reads write nothing

REQUESTS_PER_SECOND = 100  # for each user; publishing and device requests are counted separately
BURST_SECONDS = 20  # a burst may use this many seconds' worth of requests at once
REQUEST_SECONDS = 30  # the time that a client has to send a request's body
PUBLISHED_BYTES = 6 * 1024 * 1024  # the largest body to publish; fits any picture in base64
LONG_POLL_SECONDS = 300
LONG_POLLS = 256  # the most long polls that one user may have open at one server

BUSY_SECONDS = 5  # the longest wait for another process's transaction
LOOK_SECONDS = 5  # the interval for polling the store, in case a change was not announced
SWEEP_SECONDS = 5
SWEPT_EVENTS = 500  # expired events erased in one transaction; few, so publishers wait little

SEND_SECONDS = 5  # the timeout for a push service's DNS lookup, and again for connecting
# How long a server reserves a push that it is sending. After that, another server may send it.
CLAIM_SECONDS = 20
SENDS = 512  # the most concurrent requests to push services
SENDS_PER_HOST = 256  # the most to one host, so that a hung host leaves half for the others
SPARE_SENDS = 32  # how many of SENDS, and of SENDS_PER_HOST, are reserved for first tries
REPLY_HEADER_BYTES = 8 * 1024
