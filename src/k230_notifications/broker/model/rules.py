"""The owner's rules: which events each one matches, and what it does to them."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from ...wire.limits import PREVIEW_SECONDS
from .events import Message, PreviewLevel, Priority, Sender, Trust


class Effects(NamedTuple):
    """None leaves a matter to earlier rules, and in the end to the sender."""

    mute: bool | None = None
    block: bool | None = None
    show_previews: PreviewLevel | None = None
    priority: Priority | None = None
    breakthrough: bool | None = None
    keep: bool | None = None
    persist: bool | None = None
    sound: str | bool | None = None  # a name or a path; or whether to play the usual one
    wake: bool | None = None
    duration: float | None = None


Command = tuple[str, ...]


class Decision(NamedTuple):
    """What the rules say of one event."""

    effects: Effects = Effects()
    matched: tuple[str, ...] = ()  # the rules' labels
    commands: tuple[Command, ...] = ()


class Rule(NamedTuple):
    effects: Effects
    source: str | None = None
    app: str | None = None
    program: str | None = None
    category: str | None = None
    label: str = ""  # how `explain` names it
    run: Command = ()

    def matches(self, sender: Sender, message: Message) -> bool:
        return (
            (self.source is None or self.source in sender.source.ids)
            and self.program in (None, sender.program)
            and (self.app is None or self.app.casefold() in _app_names(sender, message))
            and (self.category is None or f"{message.category}.".startswith(f"{self.category}."))
        )

    def effects_on(self, sender: Sender) -> Effects:
        """Anyone can claim a category, so that alone lets nobody through Do Not Disturb."""
        identified = sender.source.verified or self.source or self.program
        if self.effects.breakthrough and not identified:
            return self.effects._replace(breakthrough=None)
        return self.effects


class QuietHours(NamedTuple):
    start: datetime.time
    end: datetime.time


class Config(NamedTuple):
    show_previews: PreviewLevel | None = None  # None is hidden, by an owner who has not chosen
    quiet_hours: QuietHours | None = None
    rules: tuple[Rule, ...] = ()
    persist: bool = True
    banner_seconds: float = PREVIEW_SECONDS


NO_EFFECTS = Effects()
_NO_DECISION = Decision()


def decide(rules: Iterable[Rule], sender: Sender, message: Message) -> Decision:
    """Every matching rule applies, and a later one overrides an earlier."""
    matched = [rule for rule in rules if rule.matches(sender, message)]
    if not matched:
        return _NO_DECISION
    effects = NO_EFFECTS
    for rule in matched:
        pairs = zip(effects, rule.effects_on(sender), strict=True)
        effects = Effects._make(old if new is None else new for old, new in pairs)
    labels = tuple(rule.label for rule in matched)
    return Decision(effects, labels, tuple(rule.run for rule in matched if rule.run))


def _app_names(sender: Sender, message: Message) -> list[str]:
    if sender.source.trust is Trust.UNKNOWN:
        return []
    source = sender.source
    names = (source.name, source.parent and source.parent.name, message.app_id)
    return [name.casefold() for name in names if name]
