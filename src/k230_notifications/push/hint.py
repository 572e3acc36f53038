"""The hint: an encrypted message, with no event's text, that tells a device to fetch its events."""

import json
from dataclasses import dataclass, field
from typing import Self

from . import api

MESSAGE = "message"
TURN_DONE = "turn_done"
TURN_ERROR = "turn_error"
INPUT = "input"
INPUT_RESOLVED = "input_resolved"
CHALLENGE = "challenge"

# The event kinds that every client of the API knows. `message` is this project's addition, so the
# relay sends that kind only to a client that asks for it.
FROZEN_KINDS = (TURN_DONE, TURN_ERROR, INPUT, INPUT_RESOLVED)
EVENT_KINDS = (*FROZEN_KINDS, MESSAGE)


@dataclass(frozen=True)
class Hint:
    event_id: str
    kind: str
    generation: int
    registration_nonce: str = field(repr=False)
    expires_at: float  # Unix seconds, by the relay's clock
    challenge: str | None = field(default=None, repr=False)

    def encode(self) -> bytes:
        fields = {name: value for name, value in vars(self).items() if value is not None}
        return json.dumps({"schema": api.SCHEMA, **fields}, separators=(",", ":")).encode()

    @classmethod
    def decode(cls, plaintext: bytes) -> Self:
        """Parse a decrypted hint. Bad input raises a ValueError that never quotes the input."""
        try:
            fields = json.loads(plaintext)
            schema = fields.pop("schema")
            hint = cls(**fields)
            if type(schema) is int and schema == api.SCHEMA and hint._is_well_formed():
                return hint
        except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
            pass
        raise ValueError("not a hint")

    def _is_well_formed(self) -> bool:
        if self.kind == CHALLENGE:
            fits_kind = bool(api.NONCE.fullmatch(self.challenge or ""))
        else:
            fits_kind = self.kind in EVENT_KINDS and self.challenge is None
        return (
            fits_kind
            and bool(api.IDENTIFIER.fullmatch(self.event_id))
            and bool(api.NONCE.fullmatch(self.registration_nonce))
            and type(self.generation) is int
            and 1 <= self.generation <= api.LARGEST_NUMBER
            and type(self.expires_at) in (int, float)
            and 0 < self.expires_at <= api.LARGEST_NUMBER
        )
