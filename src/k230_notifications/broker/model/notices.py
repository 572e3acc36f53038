"""What a sender is told about its events."""

from typing import Any, NamedTuple, cast

from ...wire.messages import Notice
from .events import Event, Reason, Response


class Outcome(NamedTuple):
    """Something to report to an event's sender: a closing, a response, or that it was read."""

    event: Event
    what: Reason | Response | None  # why it closed, or the response; None if it was read
    receipt: int = 0  # the number by which the sender acknowledges a kept outcome; otherwise 0
    timestamp: int = 0

    def notice(self) -> Notice:
        """Return the outcome as the message that the socket's `listen` sends."""
        event, what = self.event, self.what
        fields: dict[str, Any]
        if what is None:
            fields = {"notice": "read"}
        elif isinstance(what, Reason):
            fields = {"notice": "closed", "reason": what.value}
        elif what.text is not None:
            fields = {"notice": "replied", "text": what.text}
        else:
            token = what.activation_token
            fields = {"notice": "invoked", "index": what.button, "activation_token": token}
        fields.update(id=event.id, tag=event.message.tag)
        if event.message.keeping.durable:
            fields.update(key=event.message.key, context=event.message.actions.context)
        if self.receipt:
            fields.update(receipt=self.receipt, timestamp=self.timestamp)
        return cast(Notice, fields)
