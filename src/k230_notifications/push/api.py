"""The relay's HTTP API: its paths, names, limits and bodies. Text sizes are in bytes of UTF-8.

A device ignores fields that it does not know, but a relay refuses them. So a device uses an
optional field or route only if the relay's capabilities list it under `features`.

A session is a named topic that events are published to. A device's feed is its list of events, and
a hint is the encrypted message that tells the device to read its feed.
"""

import re
from typing import Final, Literal, NotRequired, TypedDict

SCHEMA = 1
REGISTRATION_FENCE = 1  # as a capability: the relay refuses a PUT that is older than the last one
TRANSPORT = "webpush"
# The transport with no push service: hints come over the STREAM route. A device that uses this
# transport also gives "direct" as its `endpoint`.
DIRECT = "direct"

BASE = "/api/plugins/mobile-push"
CAPABILITIES = f"{BASE}/capabilities"
EVENTS = f"{BASE}/events"
# Fill these in with `.format(installation_id=...)`.
REGISTRATION = f"{BASE}/registrations/{{installation_id}}"
CONFIRM = f"{REGISTRATION}/confirm"
ANSWERS = f"{REGISTRATION}/answers"
DISMISSALS = f"{REGISTRATION}/dismissals"
STREAM = f"{REGISTRATION}/stream"
# Fill these in with `.format(event_id=...)`.
PICTURE = f"{EVENTS}/{{event_id}}/picture"
OUTCOME = f"{EVENTS}/{{event_id}}/answer"  # for the publisher of a question

# What a relay may list under `features`.
TAKES_ANSWERS = "answers"  # the ANSWERS route
TAKES_DISMISSALS = "dismissals"  # the DISMISSALS route
RESUMES = "resume"  # a new installation's PUT may give `after`, the cursor where its feed starts
FEATURES = (TAKES_ANSWERS, TAKES_DISMISSALS, RESUMES)

# A registration's status. SUPERSEDED appears only in an HTTP 409, for an outdated request.
PENDING, ACTIVE, REVOKED, SUPERSEDED = "pending", "active", "revoked", "superseded"
# A registration's scope: the sessions that it lists, or all that its user may read at the time.
EXPLICIT, AUTHORIZED = "explicit", "authorized"

DEFAULT_SESSION = "default"  # the session of an event whose publisher named none

# How the relay's sends to a device's endpoint (its push URL) fare. Even DEAD leaves it registered.
WORKING: Final = "working"
FAILING: Final = "failing"  # the last send failed, and is being retried
DEAD: Final = "dead"  # refused DEAD_REFUSALS times in a row: register a new endpoint
DEAD_REFUSALS = 5
EndpointStatus = Literal["working", "failing", "dead"]

# An event's priority, on ntfy's scale. The device's owner can cap how loudly events alert.
LOWEST_PRIORITY, USUAL_PRIORITY, HIGHEST_PRIORITY = 1, 3, 5

# The id of an installation, a session, an event or a profile. Use both patterns with `fullmatch`.
IDENTIFIER = re.compile(r"[A-Za-z0-9_.:@-]{1,200}")
NONCE = re.compile(r"[A-Za-z0-9_-]{16,128}")  # a registration's nonce, or a challenge

REQUEST_BYTES = 32 * 1024
SESSION_IDS = 128
LARGEST_NUMBER = 2**53 - 1  # the largest integer that every JSON parser reads exactly
CHALLENGE_SECONDS = 300
KEEPALIVE_SECONDS = 45  # the longest silence on a stream; nginx closes a stream after 60 s

TITLE_BYTES = 256
BODY_BYTES = 2048
CHOICES = 6
CHOICE_BYTES = 40  # the longest label of a button or a link, and the longest placeholder
LINKS = 3
PICTURE_BYTES = 4 * 1024 * 1024
ANSWER_BYTES = 2048
DISMISSED_EVENTS = 100  # the most event ids in one request to DISMISSALS
PAGE_EVENTS = 100
LARGEST_PAGE_EVENTS = 200
PAGE_BYTES = 2 * 1024 * 1024  # a page of the feed ends early rather than exceed this size


class Link(TypedDict):
    url: str
    label: str


class Picture(TypedDict):
    """The type and size of an event's picture, which the PICTURE route serves."""

    type: str  # image/png, image/jpeg, image/gif or image/webp
    size: int


class FeedEvent(TypedDict):
    cursor: int
    event_id: str
    kind: str
    created_at: int
    expires_at: int
    session_id: str
    title: str
    body: str
    turn_id: NotRequired[str]
    request_id: NotRequired[str]
    priority: NotRequired[int]  # absent when the publisher gave none
    private: NotRequired[bool]  # the event's text must never appear on a banner
    link: NotRequired[str]  # the event's main URL, or else the first of `links`
    links: NotRequired[list[Link]]
    picture: NotRequired[Picture]
    # In an update, the id of the event that first showed the card. A device that has that card
    # changes it in place, and alerts only if the priority rose.
    card_id: NotRequired[str]
    # An event of kind `input` is a question if it has `choices`, `text` (a reply field) or both.
    choices: NotRequired[list[str]]
    text: NotRequired[bool]
    placeholder: NotRequired[str]
    # The ids of earlier events whose cards the device must remove, because they were resolved,
    # replaced, answered or dismissed. The list also has each such event's `card_id`.
    withdraws: NotRequired[list[str]]
    # True if an update follows this withdrawal. A device that supports `card_id` then skips the
    # withdrawal, and changes the card in place.
    updated: NotRequired[bool]
    # True if this withdrawal ends a monitoring alert. The withdrawal then carries the alert's text,
    # in case the device's owner never saw the alert.
    resolved: NotRequired[bool]


class StreamLine(TypedDict):
    """One line of the STREAM route. `open` comes first. A device ignores other events."""

    event: Literal["open", "hint", "keepalive"]
    message: NotRequired[str]  # a hint's Web Push message, in base64url


class Page(TypedDict):
    events: list[FeedEvent]
    next_cursor: int
    has_more: bool
    missed: NotRequired[int]  # how many events from `after` to `next_cursor` have expired
    # Whether uncounted events may be lost too: deleted after they expired, or lost when the relay's
    # database was restored or rebuilt.
    gap: NotRequired[bool]
    # The fields below are present only when the request named an installation.
    installation_id: NotRequired[str]
    generation: NotRequired[int]
    session_scope: NotRequired[str]
    endpoint_status: NotRequired[EndpointStatus]


class Answer(TypedDict):
    """The body of a POST to ANSWERS, with either `choice` or `text`. A retry is safe."""

    event_id: str
    choice: NotRequired[str]  # one of the event's `choices`, spelled exactly as there
    text: NotRequired[str]


class AnswerReceipt(TypedDict):
    # `late`: another answer came first. `gone`: the question has ended, or was never there.
    outcome: Literal["accepted", "late", "gone"]


class Dismissals(TypedDict):
    """The body of a POST to DISMISSALS. Unknown ids are ignored, and a retry is safe."""

    event_ids: list[str]


class Outcome(TypedDict):
    """What has become of a question. Every status except `open` is final."""

    status: Literal["open", "answered", "dismissed", "withdrawn", "expired"]
    choice: NotRequired[str]
    text: NotRequired[str]
    user: NotRequired[str]
    answered_at: NotRequired[int]
