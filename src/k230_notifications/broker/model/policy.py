"""Who may do what: from what a sender asks for to what it is granted.

Each setting is decided by the first of these that has a value for it: a "switch" (what the owner
set for this source, by a command or on the screen), the owner's rules in broker.toml, the sender as
far as it is trusted, and the general setting.
"""

from typing import NamedTuple

from .controls import Controls, switch_of
from .events import Message, PreviewLevel, Priority, Sender, Source, Trust, Urgency, anyones_part
from .rules import Config, Decision, Effects, decide, urgency_asked

_MOST_PRIVATE_FIRST = (PreviewLevel.HIDDEN, PreviewLevel.SOURCE, PreviewLevel.TEXT)


class Grant(NamedTuple):
    message: Message
    decision: Decision  # what the rules decided, as amended by the source's switches
    preview: PreviewLevel
    undecided: bool  # its banner is private only because the owner has yet to choose
    breakthrough: bool
    persist: bool


def grant(sender: Sender, asked: Message, config: Config, controls: Controls) -> Grant:
    source = sender.source
    if source.trust is Trust.UNKNOWN:
        asked = anyones_part(asked)
    decision = decide(config.rules, sender, asked)
    if controls.unmuted or controls.sounds:
        decision = decision._replace(effects=_switched(decision.effects, source, controls))
    effects = decision.effects
    message = _ranked(asked, effects, verified=source.verified)

    breakthrough = switch_of(source, controls.breakthroughs)
    if breakthrough is None:
        breakthrough = effects.breakthrough
    if breakthrough is None:
        is_important = source.verified and message.priority >= Priority.IMPORTANT
        breakthrough = is_important and message.manner.breakthrough

    preview = _preview(source, message, decision, config, controls)
    keeping = message.keeping
    is_transient = keeping.transient or keeping.was_transient
    secret = is_transient or (message.private and not keeping.storable)
    persist = not secret and (config.persist if effects.persist is None else effects.persist)
    return Grant(
        message,
        decision,
        preview or PreviewLevel.HIDDEN,
        preview is None,
        breakthrough or message.ongoing,
        persist,
    )


def _ranked(asked: Message, effects: Effects, *, verified: bool) -> Message:
    """Return the message with the priority and urgency that the rules and its trust allow."""
    priority = asked.priority if effects.priority is None else effects.priority
    urgency = asked.urgency
    if priority is Priority.CRITICAL:
        urgency = Urgency.CRITICAL
    elif effects.priority is not None:  # a rule's priority also limits the sender's urgency
        urgency = min(urgency, Urgency.NORMAL) if not priority else max(urgency, Urgency.NORMAL)
    if not verified:
        priority = min(priority, Priority.IMPORTANT)
    ongoing = asked.ongoing and priority is Priority.CRITICAL
    if (priority, urgency, ongoing) == (asked.priority, asked.urgency, asked.ongoing):
        return asked
    first = None if effects.priority is None else urgency_asked(asked)
    return asked._replace(priority=priority, urgency=urgency, ongoing=ongoing, first_urgency=first)


def _preview(
    source: Source, message: Message, decision: Decision, config: Config, controls: Controls
) -> PreviewLevel | None:
    """Return how much the banner says, or None if nobody has chosen."""
    if message.private:
        return PreviewLevel.HIDDEN
    if switched := controls.preview_of(source):
        return switched
    by_rules = decision.effects.show_previews
    if message.manner.discreet:
        # Only a rule that names the source can show more; a general one can only hide more.
        named = decision.named_previews or PreviewLevel.HIDDEN
        return min(named, by_rules or named, key=_MOST_PRIVATE_FIRST.index)
    if by_rules:
        return by_rules
    if source.verified and message.private is False:
        return PreviewLevel.TEXT
    return controls.all_previews or config.show_previews


def _switched(effects: Effects, source: Source, controls: Controls) -> Effects:
    """Apply the source's unmute and sound switches to the rules' effects.

    Switching sound on only cancels a rule's `sound = false`. A message sent as silent stays silent.
    """
    if effects.mute and switch_of(source, controls.unmuted):
        effects = effects._replace(mute=None)
    sound = switch_of(source, controls.sounds)
    if sound is False:
        return effects._replace(sound=False)
    return effects._replace(sound=None) if sound and effects.sound is False else effects
