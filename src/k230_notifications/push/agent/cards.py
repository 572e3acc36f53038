"""Building cards for the broker, and choosing which cards of a backlog may alert. No I/O."""

import json
import secrets
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple, Self, TypeAlias

from ...wire.framing import to_json
from ...wire.limits import LINE_BYTES, LINKS
from ...wire.text import as_field
from .. import api, urls

if TYPE_CHECKING:
    from ...wire.messages import AskedLink, Emit, Subsource

# Size limits for a card's text. The broker limits the size of the whole request, and these leave
# room in it for the card's links and its `CardContext`.
SUMMARY_BYTES = 400
BODY_BYTES = 8192
LABEL_BYTES = 2 * api.CHOICE_BYTES  # a button's or link's label, measured after JSON escaping
QUESTION_BYTES = 160

# How strongly a card alerts, from least to most. The setting `loudest` is one of these levels.
LOUDNESS = ("low", "ordinary", "important", "critical")

# A card from the relay has this prefix and the event's kind as its category, as in "push.input".
RELAY_CATEGORY = "push."


class Close(NamedTuple):
    """A request to close the card with this tag. Its text stays in the shade's Earlier list."""

    tag: str


Change: TypeAlias = "Emit | Close"


class CardContext(NamedTuple):
    """What the agent needs to act on a tap or an answer.

    The broker stores this context with the card and returns it with the owner's response, so the
    agent need not remember its cards.
    """

    installation_id: str
    event_id: str
    cursor: int
    choices: Sequence[str] = ()
    question: str = ""  # the question's title, shown if the relay does not accept the answer

    def encode(self) -> str:
        choices = [as_field(each, LABEL_BYTES) for each in self.choices]
        question = as_field(self.question, QUESTION_BYTES)
        return to_json([self.installation_id, self.event_id, self.cursor, choices, question])

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(*json.loads(text))


def new_card(tag: str, summary: str, body: str, fields: "Emit") -> "Emit":
    """Build a durable card, which the broker saves before accepting it.

    The card gets a random key unless `fields` has one.
    """
    return {
        "key": secrets.token_hex(16),
        **fields,
        "durable": True,
        "tag": tag,
        "summary": as_field(summary, SUMMARY_BYTES),
        "body": as_field(body, BODY_BYTES),
    }


def source_of(session_id: str) -> "Subsource":
    """Return the sender shown, under "Push", on the cards of a session (a topic on the relay).

    The default session has no name of its own, so its cards show just "Push".
    """
    name = session_id[:LINE_BYTES]
    return {"id": name, "name": "" if session_id == api.DEFAULT_SESSION else name}


def links_of(addresses: Iterable[tuple[str, str]]) -> "list[AskedLink]":
    """Return the links that a card may offer, without repeats, from (URL, label) pairs."""
    links: dict[str, AskedLink] = {}
    for address, label in addresses:
        if url := urls.link(address):
            known = links.setdefault(url, {"url": url, "label": None})
            known["label"] = known["label"] or as_field(label.strip(), LABEL_BYTES) or None
    return list(links.values())[:LINKS]


class Backlog:
    """Chooses which cards may alert when many arrive at once, as after a night offline.

    One card alerts for each source (a relay's session or an ntfy topic). A single alert for all of
    them might fall on a source that is muted, which only the broker knows. In later batches, a card
    alerts only if it is louder than its source's last alert. Updates are chosen apart from new
    cards: the broker keeps most updates silent, so an update must not take a new card's turn.
    """

    def __init__(self) -> None:
        # The highest loudness that has alerted so far, by (source, whether the card is an update).
        self._loudest_cued: dict[tuple[str | None, bool], int] = {}

    def hush(self, changes: Sequence[Change], *, has_more: bool = False) -> None:
        """Mark a batch's cards quiet, except each source's loudest (the newest, in a tie)."""
        cards = [each for each in changes if not isinstance(each, Close)]
        ended = {each.tag for each in changes if isinstance(each, Close)}
        firsts: dict[str | None, Emit] = {}
        for card in cards:
            card["quiet"] = True
            if card["tag"] not in ended and not card.get("resolved"):
                firsts.setdefault(card["tag"], card)
        groups: dict[tuple[str | None, bool], list[Emit]] = {}
        for card in firsts.values():
            groups.setdefault((_source(card), bool(card.get("update"))), []).append(card)
        # If one source fills the batch and more is coming, an ordinary card does not alert yet. The
        # later cards would evict it from the broker's history, and its banner would go with it.
        is_flood = has_more and len({source for source, _ in groups}) == 1
        least = LOUDNESS.index("ordinary" if is_flood else "low")
        for group, rivals in groups.items():
            loudest = max(reversed(rivals), key=_loudness)
            if _loudness(loudest) > max(self._loudest_cued.get(group, 0), least):
                self._loudest_cued[group] = _loudness(loudest)
                del loudest["quiet"]


def _source(card: "Emit") -> str | None:
    return subsource["id"] if (subsource := card.get("subsource")) else card.get("on_behalf_of")


def _loudness(card: "Emit") -> int:
    return 0 if card.get("urgency") == "low" else LOUDNESS.index(card.get("priority") or "ordinary")
