"""The owner's rules: which events each one matches, and what it does to them."""

import datetime
from collections.abc import Iterable
from typing import NamedTuple

from .events import Message, Priority, Sender, Trust


class Effects(NamedTuple):
    """None leaves a matter to earlier rules, and in the end to the sender."""

    mute: bool | None = None
    block: bool | None = None
    show_previews: bool | None = None
    priority: Priority | None = None
    breakthrough: bool | None = None
    keep: bool | None = None


class Rule(NamedTuple):
    effects: Effects
    source: str | None = None
    app: str | None = None
    program: str | None = None
    category: str | None = None

    def matches(self, sender: Sender, message: Message) -> bool:
        return (
            self.source in (None, sender.source.id)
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
    show_previews: bool = False
    quiet_hours: QuietHours | None = None
    rules: tuple[Rule, ...] = ()


NO_EFFECTS = Effects()


def effects_of(rules: Iterable[Rule], sender: Sender, message: Message) -> Effects:
    """Every matching rule applies, and a later one overrides an earlier."""
    effects = NO_EFFECTS
    for rule in rules:
        if rule.matches(sender, message):
            pairs = zip(effects, rule.effects_on(sender), strict=True)
            effects = Effects._make(old if new is None else new for old, new in pairs)
    return effects


def _app_names(sender: Sender, message: Message) -> list[str]:
    if sender.source.trust is Trust.UNKNOWN:
        return []
    return [name.casefold() for name in (sender.source.name, message.app_id) if name]
