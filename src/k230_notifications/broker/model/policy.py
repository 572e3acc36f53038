"""Who may do what: from what a sender asks for to what it is granted."""

from typing import NamedTuple

from .controls import Controls
from .events import Message, PreviewLevel, Priority, Sender, Trust, Urgency
from .rules import Config, Decision, decide, urgency_asked


class Grant(NamedTuple):
    message: Message
    decision: Decision
    preview: PreviewLevel
    breakthrough: bool
    persist: bool


def grant(sender: Sender, asked: Message, config: Config, controls: Controls) -> Grant:
    verified = sender.source.verified
    if sender.source.trust is Trust.UNKNOWN:
        asked = _anyones_part(asked)
    decision = decide(config.rules, sender, asked)
    effects = decision.effects

    priority = asked.priority if effects.priority is None else effects.priority
    urgency = asked.urgency
    if priority is Priority.CRITICAL:
        urgency = Urgency.CRITICAL
    elif effects.priority is not None:  # the owner's word outweighs the sender's
        urgency = min(urgency, Urgency.NORMAL) if not priority else max(urgency, Urgency.NORMAL)
    if not verified:
        priority = min(priority, Priority.IMPORTANT)
    ongoing = asked.ongoing and priority is Priority.CRITICAL
    if (priority, urgency, ongoing) != (asked.priority, asked.urgency, asked.ongoing):
        first = None if effects.priority is None else urgency_asked(asked)
        asked = asked._replace(
            priority=priority, urgency=urgency, ongoing=ongoing, first_urgency=first
        )

    preview = controls.preview_of(sender.source) or effects.show_previews
    if preview is None and verified and asked.private is False:
        preview = PreviewLevel.TEXT
    preview = preview or config.show_previews
    if asked.private or preview is None:
        preview = PreviewLevel.HIDDEN

    breakthrough = effects.breakthrough
    if breakthrough is None:
        breakthrough = verified and priority >= Priority.IMPORTANT and asked.breakthrough

    secret = asked.transient or (asked.private and not asked.storable)
    persist = not secret and (config.persist if effects.persist is None else effects.persist)
    return Grant(asked, decision, preview, breakthrough or ongoing, persist)


def _anyones_part(asked: Message) -> Message:
    """The text, and whatever asks for less attention or more privacy."""
    return Message(
        asked.summary,
        asked.body,
        asked.tag,
        asked.category,
        private=asked.private or None,
        transient=asked.transient,
        urgency=min(asked.urgency, Urgency.NORMAL),
        links=asked.links,
        silent=asked.silent,
        quiet=asked.quiet,
    )
