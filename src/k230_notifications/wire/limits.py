"""The protocol's limits. Sizes are in bytes of UTF-8."""

SCHEMA = 1

# The shell that ships on the K230 rejects a whole reply that exceeds one of these limits.
REQUEST_BYTES = 4096
HISTORY_REPLY_BYTES = 128 * 1024
EVENTS = 64
LINE_BYTES = 160
BODY_BYTES = 512
LABEL_BYTES = 40
LARGEST_ID = 2**53 - 1
MISSED_ROW = LARGEST_ID  # the id of the "N missed" row in a `history` reply

DURABLE_REQUEST_BYTES = 16 * 1024  # fits a pushed event with its links and its context
CLIENTS = 8  # connections served at once; the rest wait in the listen backlog
CONNECTION_SECONDS = 2.0  # a client's time limit, so that a stalled one cannot block the others
WAITING_REQUESTS = 32  # requests held for Sway or the bus; they do not count towards CLIENTS
STREAMS = 16  # long-lived connections, for each of `watch`, `listen`, a held `away` and `keep`

# Text from D-Bus apps is cut to these sizes. They are generous, because the notification
# specification has no limit, and no way to ask an app for shorter text.
APP_SUMMARY_BYTES = 1024
APP_BODY_BYTES = 8192

PREVIEW_SECONDS = 5.0
HISTORY_SECONDS = 3600.0
LONGEST_PREVIEW_SECONDS = 30.0  # the most a sender can ask for, as a banner covers other work
# The shade reports a banner as read this long before the banner ends, so that the report reaches
# the broker before the sender's timeout closes the event.
READ_EARLY_SECONDS = 0.5
BANNER_BODY_BYTES = 2048  # enough to fill over five lines of a laptop's banner
BANNERS = 5  # banners listed in the state; more would fill a laptop's screen
LONGEST_TTL_SECONDS = 30 * 86400

# Cards that await the owner, such as snoozed cards and unread alarms. They have this limit of their
# own, and do not count towards EVENTS.
WAITING = 64
KEPT_NOTICES = 256  # responses, such as presses, kept for each sender until its `ack`
CONTEXT_BYTES = 1024

EARLIER = 5000
READ_SECONDS = 86400  # how long the archive (Earlier) keeps an entry that was read
MISSED_SECONDS = 7 * 86400
MISSED_PAGE = 50  # entries in one reply; 50 of the longest still fit a client's buffer
AWAY_SECONDS = 12 * 3600  # an `away` that nobody ends lapses after this time

LINKS = 4  # links in one event
LINK_BYTES = 2048
BUTTONS = 8  # buttons on one card; more would not fit
MUTED_SOURCES = 64  # bounded, because every state sent to a watcher lists them
REMEMBERED_KEYS = 256  # `emit` keys kept for each sender, to detect retries of its latest events

# Pictures are stored in the runtime folder, so they take up RAM.
PICTURE_BYTES = 4 * 1024 * 1024
PICTURE_SIDE_PIXELS = 2048
ALL_PICTURES_BYTES = 16 * 1024 * 1024
