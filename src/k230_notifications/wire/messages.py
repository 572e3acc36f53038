"""The shape of each request, reply and notice. docs/protocol.md says what the fields mean.

In a request, None is the same as leaving the field out. Commands import this module only for
type checking, because `typing` is slow to load.
"""

from collections.abc import Sequence
from typing import Literal, NotRequired, Required, TypedDict

from .switch_messages import Screen

Priority = Literal["ordinary", "important", "critical"]
Urgency = Literal["low", "normal", "critical"]
PreviewLevel = Literal["text", "source", "hidden"]
CloseReason = Literal["expired", "dismissed", "withdrawn", "evicted", "blocked"]
Ending = Literal["expired", "dismissed", "withdrawn", "evicted", "replaced"]
Kind = Literal["notification", "call", "alarm", "reminder", "level"]

# Requests


class Nothing(TypedDict):
    pass


class Subsource(TypedDict):
    id: str
    name: str
    icon: NotRequired[str | None]


class AskedLink(TypedDict):
    url: str
    label: NotRequired[str | None]


class Emit(TypedDict, total=False):
    summary: str | None
    body: str | None
    tag: str | None
    category: str | None
    key: str | None
    priority: Priority | None
    urgency: Urgency | None
    private: bool | None
    storable: bool | None
    breakthrough: bool | None
    transient: bool | None
    ongoing: bool | None
    resident: bool | None
    target: int | None
    group: str | None
    ttl: float | None
    age: float | None
    progress: int | None
    image: str | None
    link: str | None
    links: Sequence[AskedLink] | None
    actions: Sequence[str] | None
    public_actions: bool | None
    tap: bool | None
    reply: bool | None
    placeholder: str | None
    sound: str | None
    silent: bool | None
    quiet: bool | None
    on_behalf_of: str | None
    subsource: Subsource | None
    waiting: bool | None
    # Save the card before replying, and keep the owner's responses until `ack`.
    durable: bool | None
    context: str | None  # the sender's own data, returned with each response if `durable` is set
    update: bool | None  # changes the card with this tag in place; alerts only if priority rose
    resolved: bool | None  # closes the card with this tag; the archive (Earlier) gets this text
    # No text on the banner, unless the owner allowed it for this source by name.
    discreet: bool | None
    hint: str | None  # a line of advice for the owner, shown apart from the text


class Attach(TypedDict):
    """Adds a picture to the card that this sender already sent with `tag`."""

    tag: str
    image: str


class Ack(TypedDict):
    receipt: int


class AskHistory(TypedDict, total=False):
    full: bool | None
    peek: bool | None


class Watch(TypedDict, total=False):
    events: bool | None


class Listen(TypedDict, total=False):
    reads: bool | None
    receipts_only: bool | None  # send only the notices that have a receipt and so need an `ack`


class OneEvent(TypedDict):
    id: int


class Choice(TypedDict, total=False):
    """An event by its id, or else the newest."""

    id: int | None
    latest: bool | None


class Tap(Choice, total=False):
    activation_token: str | None


class Press(TypedDict):
    id: int
    index: int
    activation_token: NotRequired[str | None]


class TypedReply(TypedDict):
    id: int
    text: str


class Withdraw(TypedDict, total=False):
    """Withdraws cards. Give exactly one of `id`, `tag`, `part`, `category` and `all`."""

    id: int | None
    tag: str | None
    part: str | None  # every card of the subsource with this id
    category: str | None  # every card with exactly this category
    all: bool | None
    to_earlier: bool | None  # with `id` or `tag`: archive the card in Earlier instead of erasing it


class DismissAll(TypedDict, total=False):
    ids: Sequence[int] | None  # dismiss only these events


class Restore(TypedDict, total=False):
    id: int | None  # an archived event's id; by default, the last event dismissed


class Hide(TypedDict, total=False):
    id: int | None


class Hold(TypedDict):
    id: int
    held: bool


class Snooze(TypedDict):
    id: int
    seconds: float


class Read(TypedDict):
    ids: Sequence[int]


class Away(TypedDict, total=False):
    reason: str | None
    seconds: float | None
    hold: bool | None


class Back(TypedDict, total=False):
    reason: str | None


class AskMissed(TypedDict, total=False):
    after: int | None  # the previous page's `next`
    limit: int | None


class AskEarlier(AskMissed, total=False):
    words: str | None  # search words; each must be in the source's name, summary or body
    unread: bool | None  # list only unread entries
    source_id: str | None


class ClearEarlier(TypedDict, total=False):
    """Erases archived events: those in `ids` or, with `all`, those that match the filters."""

    ids: Sequence[int] | None
    all: bool | None
    words: str | None
    unread: bool | None
    source_id: str | None
    through: int | None  # `newest` from a listing; entries archived since then are kept


class ClearMissed(TypedDict, total=False):
    through: int | None  # `newest` from a listing; entries archived since then are kept


class SetDnd(TypedDict, total=False):
    mode: Required[Literal["on", "off", "toggle", "morning"]]
    seconds: float | None


class Mute(TypedDict):
    source_id: str
    seconds: NotRequired[float | None]


class Unmute(TypedDict):
    source_id: str


class SetPreviews(TypedDict):
    source_id: str
    level: NotRequired[PreviewLevel | None]  # if absent, the configuration decides again


# Replies


class Done(TypedDict):
    state: str


class DoneTo(Done):
    id: int


class Accepted(DoneTo):
    detail: NotRequired[str]
    ignored: NotRequired[list[str]]
    known: NotRequired[Literal["unread", "read", "gone"]]


class Counted(Done):
    count: int


class DismissedAll(Done):
    remaining: int


class BriefEvent(TypedDict):
    id: int
    source: str
    icon: str | None
    summary: str
    body: str
    priority: Priority
    timestamp: int
    error: str | None
    dismissible: bool
    action_available: bool
    actions: list[str]


class Link(TypedDict):
    url: str
    label: str


class Card(BriefEvent):
    """A notification with its whole text, as `watch` and a full `history` list it."""

    source_id: str
    name: str
    verified: bool
    since_boot: float
    ongoing: bool
    category: str | None
    group: str | None
    progress: int | None
    image: str | None
    icon_file: str | None
    unread: bool
    urgency: Urgency
    links: list[Link]
    # the reply field's placeholder, perhaps empty; None if there is no such field
    reply: str | None
    preview_level: PreviewLevel
    hint: str | None  # a line of advice from the sender, shown apart from the text
    offer: bool  # show on this card an offer to turn on text in banners


class SnoozedCard(Card):
    until: int  # Unix time


class BriefPreview(TypedDict):
    id: int
    source: str
    summary: str
    icon: str | None
    priority: Priority
    ongoing: bool
    focus: bool
    breakthrough: bool


class Preview(BriefPreview):
    alert: int
    private: bool
    action_available: bool
    body: str
    name: str
    verified: bool
    progress: int | None
    icon_file: str | None
    actions: list[str]
    seconds: float | None  # the banner's total time on screen; None if it stays until answered
    ringing: bool
    kind: Kind
    kind_label: str  # such as "Incoming call"; shown as the summary if the banner hides its text
    body_cut: bool  # the body was too long to send whole
    image: str | None
    reply: str | None  # the reply field's placeholder, if the banner shows text
    # The sender marked the text public, so it may show on a screen that an alert has just woken.
    public: bool
    ring_actions: list[str]  # a ringing event's first two button labels, for a just-woken screen


class Revealed(Done):
    preview: Preview


class History(TypedDict):
    schema: int
    count: int
    preview: BriefPreview | None
    events: NotRequired[list[BriefEvent]]


class Dnd(TypedDict):
    active: bool
    until: int | None
    quiet_hours: bool


class MutedSource(TypedDict):
    source_id: str
    name: str
    until: NotRequired[int]


class State(TypedDict):
    schema: int
    count: int
    unread: int
    missed: int
    dropped: int
    earlier: int  # how many entries are in Earlier, the archive of past notifications
    earlier_revision: int  # changes whenever that archive does
    away: list[str]
    meanwhile: int
    preview: Preview | None
    behind: Preview | None
    banners: list[Preview]
    more: int
    dnd: Dnd
    muted: list[MutedSource]
    previews: dict[str, PreviewLevel]
    reloads: int
    screen: Screen
    events: NotRequired[list[Card]]
    snoozed: NotRequired[list[SnoozedCard]]  # sent with `events`, the soonest first


class EarlierEntry(TypedDict):
    id: int
    source: str
    source_id: str
    name: str
    verified: bool
    icon: str | None
    summary: str
    body: str
    priority: Priority
    timestamp: int
    since_boot: float  # when the event arrived, in seconds since boot; negative for an earlier boot
    trace: bool  # this is only a placeholder: the event's text was not saved
    unread: bool
    links: list[Link]
    ending: Ending


class EarlierPage(Done):
    count: int  # how many entries match, over all pages
    dropped: int
    events: list[EarlierEntry]  # the last to have left history comes first
    newest: int
    next: int | None


class DndSet(Done):
    dnd: Dnd


class MutesSet(Done):
    detail: NotRequired[str]
    muted: list[MutedSource]


class Explanation(Done):
    id: int
    rules: list[str]
    show: str
    cue: str
    persist: str


class Identity(Done):
    source_id: str
    source: str
    trust: str
    reason: str


class PinReport(TypedDict):
    key: str
    source_id: str
    problem: str | None
    remedy: str | None


class BusReport(TypedDict):
    address: str
    owned: bool
    rival: str | None


class SwayReport(TypedDict):
    containers: int


class CueReport(TypedDict):
    cue: str
    works: bool
    detail: str


class Inspection(Done):
    version: str
    pid: int
    pins: list[PinReport]
    sway: SwayReport | None
    bus: BusReport | None
    journal: bool
    saved: bool
    polled: bool  # some program, such as the K230's own shell, has lately polled `history`
    previews: PreviewLevel
    cues: list[CueReport]


# Notices


class Kept(TypedDict, total=False):
    """Extra fields in a notice about a card sent as `durable`.

    The broker repeats a notice that has a `receipt` at each `listen`, until the sender sends `ack`.
    """

    receipt: int
    key: str | None
    context: str | None
    timestamp: int  # when the reported response or closing happened


class Invoked(Kept):
    notice: Literal["invoked"]
    id: int
    tag: str | None
    index: int | None
    activation_token: str | None


class Replied(Kept):
    notice: Literal["replied"]
    id: int
    tag: str | None
    text: str


class WasRead(Kept):
    notice: Literal["read"]
    id: int
    tag: str | None


class Closed(Kept):
    notice: Literal["closed"]
    id: int
    tag: str | None
    reason: CloseReason


Notice = Invoked | Replied | WasRead | Closed
