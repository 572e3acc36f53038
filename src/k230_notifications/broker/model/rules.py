"""The owner's rules: which events each one matches, and what it does to them."""

import datetime
import functools
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from ...base.language import _
from ...wire.limits import PREVIEW_SECONDS
from .events import Message, PreviewLevel, Priority, Sender, Trust, Urgency
from .names import APP_PREFIX, UNVERIFIED_MARK, spellings
from .patterns import Pattern, folded

_REMEMBERED = 64  # results in each cache of matching rules

Command = tuple[str, ...]
Written = str | Sequence[str]  # one pattern, or several of which any may fit


class Effects(NamedTuple):
    """What a rule does. A field of None is decided by earlier rules, or else by the sender."""

    mute: bool | None = None
    block: bool | None = None
    show_previews: PreviewLevel | None = None
    priority: Priority | None = None
    breakthrough: bool | None = None
    keep: bool | None = None
    persist: bool | None = None
    sound: str | bool | None = None  # a sound's name or path, or whether to play the usual sound
    ring: bool | None = None  # whether the event rings as an alarm does
    wake: bool | None = None
    duration: float | None = None


class Decision(NamedTuple):
    """What the rules say of one event."""

    effects: Effects = Effects()
    matched: tuple[str, ...] = ()  # the rules' labels
    commands: tuple[Command, ...] = ()
    # The preview level set by rules that name the event's source.
    named_previews: PreviewLevel | None = None


class _Envelope(NamedTuple):
    """Everything that rules match on except the text. Matches are cached by these values."""

    sender: Sender
    app_id: str | None
    category: str | None
    urgency: Urgency


class Rule:
    """One `[[rule]]`. A bad pattern raises ValueError, which names its matcher."""

    def __init__(
        self,
        effects: Effects,
        *,
        source: Written = (),
        app: Written = (),
        category: Written = (),
        summary: Written = (),
        body: Written = (),
        urgency: Collection[Urgency] = (),
        program: Callable[[str], bool] | None = None,
        run: Command = (),
        label: str = "",
    ) -> None:
        self.effects = effects
        self.run = run
        self.label = label  # how `explain` names it
        self.program = program
        self._urgency = urgency
        self._source = _patterns("source", source, _bare_name)
        self._app = _patterns("app", app, _bare_name)
        self._category = _patterns("category", category, _bare_category)
        self._summary = _patterns("summary", summary)
        self._body = _patterns("body", body)
        self.reads_text = bool(summary or body)
        self.names = names = self._source + self._app
        self.names_a_source = bool(program or names) and not any(each.is_any for each in names)

    def fits_envelope(self, envelope: _Envelope) -> bool:
        sender, app_id, category, urgency = envelope
        return (
            (not self._urgency or urgency in self._urgency)
            and (not self._source or _any_fits(self._source, _source_names(sender, app_id)))
            and (not self._app or _any_fits(self._app, _app_names(sender, app_id)))
            and (not self._category or _any_fits(self._category, _categories(category)))
            and (not self.program or self.program(sender.program))
        )

    def fits_text(self, summary: tuple[str], body: tuple[str]) -> bool:
        return (not self._summary or _any_fits(self._summary, summary)) and (
            not self._body or _any_fits(self._body, body)
        )

    def effects_on(self, sender: Sender) -> Effects:
        """Return what this rule does to the sender's events.

        Any app can claim a name, so a match by name alone lets no app through Do Not Disturb.
        """
        is_unknown = sender.source.trust is Trust.UNKNOWN
        identified = sender.source.verified or self.program or (self._source and is_unknown)
        if self.effects.breakthrough and not identified:
            return self.effects._replace(breakthrough=None)
        return self.effects


class QuietHours(NamedTuple):
    start: datetime.time
    end: datetime.time  # on the next day, if it is earlier than `start`


QuietWeek = Mapping[int, QuietHours | None]  # by the weekday on which they start; Monday is 0


class Config(NamedTuple):
    # None means that the owner has not chosen, and text is hidden meanwhile.
    show_previews: PreviewLevel | None = None
    quiet_hours: Mapping[int, QuietHours | None] = {}
    rules: tuple[Rule, ...] = ()
    persist: bool = True
    banner_seconds: float = PREVIEW_SECONDS


NO_EFFECTS = Effects()
_NO_DECISION = Decision()


def decide(rules: tuple[Rule, ...], sender: Sender, message: Message) -> Decision:
    """Return the combined decision of all matching rules. A later rule overrides an earlier one."""
    if not rules:
        return _NO_DECISION
    urgency = urgency_asked(message)
    matched, read_text = _picked(rules, sender, message.window.app_id, message.category, urgency)
    if read_text:
        summary, body = (folded(message.summary),), (folded(message.body),)
        matched = tuple([rule for rule in matched if rule.fits_text(summary, body)])
    return _combined(matched, sender) if matched else _NO_DECISION


def urgency_asked(message: Message) -> Urgency:
    """Return the urgency that the sender gave, even if a rule has changed it since."""
    if message.first_urgency is not None:
        return message.first_urgency
    return Urgency.CRITICAL if message.priority is Priority.CRITICAL else message.urgency


@functools.lru_cache(_REMEMBERED)
def _picked(
    rules: tuple[Rule, ...],
    sender: Sender,
    app_id: str | None,
    category: str | None,
    urgency: Urgency,
) -> tuple[tuple[Rule, ...], bool]:
    envelope = _Envelope(sender, app_id, category, urgency)
    picked = tuple(rule for rule in rules if rule.fits_envelope(envelope))
    return picked, any(rule.reads_text for rule in picked)


@functools.lru_cache(_REMEMBERED)
def _combined(matched: tuple[Rule, ...], sender: Sender) -> Decision:
    effects, named_previews = NO_EFFECTS, None
    for rule in matched:
        if rule.names_a_source:
            named_previews = rule.effects.show_previews or named_previews
        pairs = zip(effects, rule.effects_on(sender), strict=True)
        effects = Effects._make(old if new is None else new for old, new in pairs)
    labels = tuple(rule.label for rule in matched)
    return Decision(
        effects, labels, tuple(rule.run for rule in matched if rule.run), named_previews
    )


def _patterns(
    matcher: str, written: Written, as_name: Callable[[str], str] | None = None
) -> list[Pattern]:
    """Compile a matcher. With `as_name` it matches whole names, and not parts of a text."""
    texts = [written] if isinstance(written, str) else written
    try:
        return [
            Pattern(as_name(each) if as_name else each, is_name=bool(as_name)) for each in texts
        ]
    except ValueError as error:
        raise ValueError(f"{matcher}: {error}") from error


def _any_fits(patterns: list[Pattern], texts: Iterable[str]) -> bool:
    for text in texts:
        for pattern in patterns:
            if pattern.fits(text):
                return True
    return False


def _bare_name(written: str) -> str:
    """Drop "(unverified)" from a name that the owner copied from a card."""
    return written.removesuffix(UNVERIFIED_MARK).removesuffix(_(" (unverified)"))


def _bare_category(written: str) -> str:
    return written.removesuffix(".*").removesuffix(".") or "*"


@functools.lru_cache(1)  # each rule asks for the same sender in turn
def _source_names(sender: Sender, app_id: str | None) -> frozenset[str]:
    """Return the names that a rule's `source` matches. An app cannot pass for a trusted source."""
    sources = filter(None, (sender.source, sender.source.parent))
    names = [name for each in sources for name in (each.id, each.name, _(each.name))]
    names += [each for each in spellings(app_id) if "." in (app_id or "").removesuffix(".desktop")]
    return frozenset(map(folded, names))


@functools.lru_cache(1)
def _app_names(sender: Sender, app_id: str | None) -> frozenset[str]:
    """The names that `app` matches: the source's, and every name that the app gave itself.

    Names that the broker refused to show count too, so that a rule to hide the app's text works.
    """
    claimed = [*filter(None, sender.app_names), *spellings(app_id)]
    claimed += [APP_PREFIX + name for name in claimed]
    return _source_names(sender, app_id).union(map(folded, claimed))


@functools.lru_cache(1)
def _categories(category: str | None) -> tuple[str, ...]:
    """The category and its ancestors: `im` and `im.received`, for `im.received`."""
    parts = folded(category).split(".") if category else []
    return tuple(".".join(parts[: n + 1]) for n in range(len(parts)))
