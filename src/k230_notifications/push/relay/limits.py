"""The relay's own limits and defaults. Those that clients rely on are in `push.api`."""

DAY_SECONDS = 86400

EVENT_SECONDS = 3 * DAY_SECONDS  # an event's default lifetime; a device may be off for a weekend
LONGEST_EVENT_SECONDS = 28 * DAY_SECONDS  # the longest TTL that push services commonly take
# An event repeated within this time counts as a retry. An hourly job still makes new events.
RETRY_SECONDS = 30 * 60
# A resolution that arrives up to this long before its `input` event still cancels that event.
OVERTAKING_SECONDS = 60
ANSWER_SECONDS = 3600  # the least time that a publisher has to collect an answer

SESSION_EVENTS = 10_000  # the most unexpired events from one user in one session
# Once a user has this many times the session limit in all, their events are expired early.
FULL_SESSIONS = 5
PICTURE_MEGABYTES = 256  # the space for one user's pictures; beyond it the oldest are deleted
RELATED_EVENTS = 100  # how many earlier events with the same request or turn id are examined

# How long an expired event's row is kept, without text, so that a feed can count it as `missed`.
EXPIRED_SECONDS = 28 * DAY_SECONDS
EXPIRED_EVENTS = 100_000  # the most such rows that are kept for one publisher

DEVICES_PER_USER = 256  # counts pending and active devices
INSTALLATIONS_PER_USER = 65_536  # also counts revoked installations, which are kept for ever
SEEN_SECONDS = 60  # "last seen" is saved only this often, so that most reads write nothing

REQUESTS_PER_SECOND = 100  # one user's rate for publishing; their devices share a second such rate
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
# How long a server reserves a hint before another may take over. No send lasts this long.
CLAIM_SECONDS = 20
SENDS = 512  # the most concurrent requests to push services
SENDS_PER_HOST = 256  # the most to one host, so that a hung host leaves half for the others
SPARE_SENDS = 32  # the part of each of those two limits that retries may not use
REPLY_HEADER_BYTES = 8 * 1024
