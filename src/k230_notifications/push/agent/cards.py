"""What the agent asks the broker to show or close, and which cards of a backlog may cue. No I/O."""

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

# With the links and the context, these fit the request of a durable card.
SUMMARY_BYTES = 400
BODY_BYTES = 8192
LABEL_BYTES = 2 * api.CHOICE_BYTES  # once JSON has escaped it
QUESTION_BYTES = 160

# How loud a card is, from least to most. The owner's `loudest` is one of these.
LOUDNESS = ("low", "ordinary", "important", "critical")

# A card that comes from the relay has this category, followed by its kind.
RELAY_CATEGORY = "push."


class Close(NamedTuple):
    """Ends the card with this tag. Its text can still be found in Earlier."""

    tag: str


Change: TypeAlias = "Emit | Close"


class CardContext(NamedTuple):
    """What the agent needs to act on a tap or an answer.

    The broker keeps it with the card and returns it with the owner's response, so the agent keeps
    nothing.
    """

    installation_id: str
    event_id: str
    cursor: int
    choices: Sequence[str] = ()
    question: str = ""  # its title, for a card about an answer that did not count

    def encode(self) -> str:
        choices = [as_field(each, LABEL_BYTES) for each in self.choices]
        question = as_field(self.question, QUESTION_BYTES)
        return to_json([self.installation_id, self.event_id, self.cursor, choices, question])

    @classmethod
    def decode(cls, text: str) -> Self:
        return cls(*json.loads(text))


def new_card(tag: str, summary: str, body: str, fields: "Emit") -> "Emit":
    """A durable card. Without a key in `fields`, it gets a random one."""
    return {
        "key": secrets.token_hex(16),
        **fields,
        "durable": True,
        "tag": tag,
        "summary": as_field(summary, SUMMARY_BYTES),
        "body": as_field(body, BODY_BYTES),
    }


def source_of(session_id: str) -> "Subsource":
    """A relay's session as a source under Push. The default session has Push's own name."""
    name = session_id[:LINE_BYTES]
    return {"id": name, "name": "" if session_id == api.DEFAULT_SESSION else name}


def links_of(addresses: Iterable[tuple[str, str]]) -> "list[AskedLink]":
    """From a sender's URLs and labels, those that a card may offer to open, each once."""
    links: dict[str, AskedLink] = {}
    for address, label in addresses:
        if url := urls.link(address):
            known = links.setdefault(url, {"url": url, "label": None})
            known["label"] = known["label"] or as_field(label.strip(), LABEL_BYTES) or None
    return list(links.values())[:LINKS]


class Backlog:
    """Chooses which cards may alert when many arrive at once, as after a night offline.

    One card alerts for each source, since only the broker knows which sources are muted. A card of
    a later batch alerts only if it is louder. Updates are judged apart from new cards: the broker
    keeps most updates silent, so choosing one could leave its source with no alert at all.
    """

    def __init__(self) -> None:
        self._loudest_cued: dict[tuple[str | None, bool], int] = {}  # by source, and if updates

    def hush(self, changes: Sequence[Change], *, has_more: bool = False) -> None:
        """Mark a batch's cards quiet, except the newest of each source's loudest."""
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
        # The rest of one source's flood would push an ordinary card and its banner out.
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
