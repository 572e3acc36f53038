"""Who may do what: from what a sender asks for to what it is granted."""

from typing import NamedTuple

from .events import Message, Priority, Sender, Trust
from .rules import Config, effects_of


class Grant(NamedTuple):
    message: Message
    breakthrough: bool
    muted: bool
    blocked: bool
    keep: bool


def grant(sender: Sender, asked: Message, config: Config) -> Grant:
    verified = sender.source.verified
    if sender.source.trust is Trust.UNKNOWN:
        asked = Message(
            asked.summary, asked.body, asked.tag, asked.category, private=asked.private or None
        )
    effects = effects_of(config.rules, sender, asked)

    priority = asked.priority if effects.priority is None else effects.priority
    if not verified:
        priority = min(priority, Priority.IMPORTANT)
    ongoing = asked.ongoing and priority is Priority.CRITICAL

    if asked.private or effects.show_previews is False:
        private = True
    elif verified and asked.private is False:
        private = False
    else:
        private = not (effects.show_previews or config.show_previews)

    breakthrough = effects.breakthrough
    if breakthrough is None:
        breakthrough = verified and priority >= Priority.IMPORTANT

    return Grant(
        asked._replace(priority=priority, ongoing=ongoing, private=private),
        breakthrough=breakthrough or ongoing,
        muted=bool(effects.mute),
        blocked=bool(effects.block),
        keep=bool(effects.keep),
    )
