"""The cards that the agent has given to the broker, and which of a backlog may cue."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ....wire.framing import encode
from ....wire.limits import REQUEST_BYTES
from ....wire.text import as_field

if TYPE_CHECKING:
    from ....wire.messages import Emit

SUMMARY_BYTES = 400
_SPARE_BYTES = 128  # of a request, for its operation and for what is added when it is sent

# How loud a card is, from least to most. The owner's `loudest` is one of these.
LOUDNESS = ("low", "ordinary", "important", "critical")


@dataclass(frozen=True)
class Receipt:
    """What is kept of a relay's event: enough to follow a tap, send an answer or take it back."""

    event_id: str
    cursor: int
    kind: str
    session_id: str
    turn_id: str | None
    request_id: str | None
    expires_at: float
    choices: list[str] = field(default_factory=list)
    is_question: bool = False


@dataclass(repr=False)
class Card:
    """Held until the broker closes it, so that it can be sent again after a reboot."""

    tag: str
    content: "Emit | None"  # None once the owner has read it
    receipt: Receipt | None = None
    arrived_at: float = 0  # by the device's clock, and filled in when it is first held

    @property
    def is_question(self) -> bool:
        return bool(self.receipt and self.receipt.is_question)

    @property
    def loudness(self) -> int:
        if not self.content or self.content.get("urgency") == "low":
            return 0
        return LOUDNESS.index(self.content.get("priority") or "ordinary")

    def spell_out_link(self) -> bool:
        """Make it plain text, as the broker is stricter than a sender. False if there is none."""
        if not self.content or not (link := self.content.pop("link", None)):
            return False
        self.content["body"] = f"{self.content.get('body')}\n{link}".strip()
        return True


def new_card(
    tag: str, summary: str, body: str, fields: "Emit", receipt: Receipt | None = None
) -> Card:
    """The body gets whatever room the other fields leave in one request."""
    content: Emit = {**fields, "tag": tag, "summary": as_field(summary, SUMMARY_BYTES)}
    content["body"] = as_field(body, REQUEST_BYTES - _SPARE_BYTES - len(encode(content)))
    return Card(tag, content, receipt)


class Backlog:
    """What waited while the device was away. One card cues for the lot, unless a louder follows."""

    def __init__(self) -> None:
        self._loudest_cued = 0

    def hush(self, cards: list[Card], *, has_more: bool = False) -> None:
        """Make quiet all but the newest of the loudest."""
        loudest = max(reversed(cards), key=lambda card: card.loudness, default=None)
        # Later cards would push an ordinary one out of history, and its banner with it.
        least = max(self._loudest_cued, LOUDNESS.index("ordinary") if has_more else 0)
        for card in cards:
            if card is loudest and card.loudness > least:
                self._loudest_cued = card.loudness
            elif card.content:
                card.content["quiet"] = True
