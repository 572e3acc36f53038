"""The relay's HTTP API: its paths, names, limits and bodies. Text sizes are in bytes of UTF-8.

A device ignores fields that it does not know. A relay refuses them, so a device sends an addition
only to a relay whose capabilities list it under `features`.
"""

import re
from typing import Final, Literal, NotRequired, TypedDict

SCHEMA = 1
REGISTRATION_FENCE = 1
TRANSPORT = "webpush"
# The other transport: hints come over the STREAM route. It is also such a device's `endpoint`.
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
RESUMES = "resume"  # a PUT may carry `after`: the feed of an id that is new starts there
FEATURES = (TAKES_ANSWERS, TAKES_DISMISSALS, RESUMES)

# A registration's status. A 409 can also say SUPERSEDED.
PENDING, ACTIVE, REVOKED, SUPERSEDED = "pending", "active", "revoked", "superseded"
# Its scope: the sessions that it lists, or whichever its user may read at the time.
EXPLICIT, AUTHORIZED = "explicit", "authorized"

DEFAULT_SESSION = "default"  # of an event whose publisher named none

# How the relay's sends to a device's endpoint fare. None of these revokes a device.
WORKING: Final = "working"
FAILING: Final = "failing"  # the last send failed, and is being retried
DEAD: Final = "dead"  # refused DEAD_REFUSALS times in a row: register a new endpoint
DEAD_REFUSALS = 5
EndpointStatus = Literal["working", "failing", "dead"]

# An event's priority, on ntfy's scale. The device's owner decides what each may do.
LOWEST_PRIORITY, USUAL_PRIORITY, HIGHEST_PRIORITY = 1, 3, 5

# Use `fullmatch`.
IDENTIFIER = re.compile(r"[A-Za-z0-9_.:@-]{1,200}")  # installations, sessions, events, profiles
NONCE = re.compile(r"[A-Za-z0-9_-]{16,128}")  # challenges too

REQUEST_BYTES = 32 * 1024
SESSION_IDS = 128
LARGEST_NUMBER = 2**53 - 1  # the last that every JSON parser reads exactly
CHALLENGE_SECONDS = 300
KEEPALIVE_SECONDS = 45  # on a stream; nginx closes one that is silent for 60

TITLE_BYTES = 256
BODY_BYTES = 2048
CHOICES = 6
CHOICE_BYTES = 40  # a button's label; also a link's, and a placeholder
LINKS = 3
PICTURE_BYTES = 4 * 1024 * 1024
ANSWER_BYTES = 2048
DISMISSED_EVENTS = 100  # in one request
PAGE_EVENTS = 100
LARGEST_PAGE_EVENTS = 200
PAGE_BYTES = 2 * 1024 * 1024  # a page ends early rather than pass this


class Link(TypedDict):
    url: str
    label: str


class Picture(TypedDict):
    """Describes what the PICTURE route gives, for as long as the event is open."""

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
    private: NotRequired[bool]  # its text is never for a banner
    link: NotRequired[str]  # with no address of its own, this repeats the first of `links`
    links: NotRequired[list[Link]]
    picture: NotRequired[Picture]
    # The event updates the card that was first shown for the event with this id. A device that has
    # that card changes it in place, and alerts only if the priority rose.
    card_id: NotRequired[str]
    # An `input` with `choices`, `text` or both is a question.
    choices: NotRequired[list[str]]
    text: NotRequired[bool]
    placeholder: NotRequired[str]
    # The ids of earlier events whose cards go: resolved, replaced, answered or dismissed.
    # It lists their `card_id` too.
    withdraws: NotRequired[list[str]]
    # An update follows this withdrawal, so a device that knows `card_id` skips it.
    updated: NotRequired[bool]
    # This withdrawal ends an alert, and has the alert's text for an owner who never saw it.
    resolved: NotRequired[bool]


class StreamLine(TypedDict):
    """One line of the STREAM route. `open` comes first. A device ignores other events."""

    event: Literal["open", "hint", "keepalive"]
    message: NotRequired[str]  # a hint's Web Push message, in base64url


class Page(TypedDict):
    events: list[FeedEvent]
    next_cursor: int
    has_more: bool
    missed: NotRequired[int]  # events up to `next_cursor` that expired before this read
    gap: NotRequired[bool]  # others may be lost too: forgotten long ago, or in a restore
    # Only in a device's page.
    installation_id: NotRequired[str]
    generation: NotRequired[int]
    session_scope: NotRequired[str]
    endpoint_status: NotRequired[EndpointStatus]


class Answer(TypedDict):
    """Posted to ANSWERS, with one of `choice` and `text`. Sending it again is safe."""

    event_id: str
    choice: NotRequired[str]  # as the event lists it
    text: NotRequired[str]


class AnswerReceipt(TypedDict):
    # `late`: another answer came first. `gone`: the question has ended, or was never there.
    outcome: Literal["accepted", "late", "gone"]


class Dismissals(TypedDict):
    """Posted to DISMISSALS. Unknown ids are ignored, and sending it again is safe."""

    event_ids: list[str]


class Outcome(TypedDict):
    """What has become of a question. Only `open` can change."""

    status: Literal["open", "answered", "dismissed", "withdrawn", "expired"]
    choice: NotRequired[str]
    text: NotRequired[str]
    user: NotRequired[str]
    answered_at: NotRequired[int]
