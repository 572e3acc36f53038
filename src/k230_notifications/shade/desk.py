"""Carries out intents in the open shade: on the inbox, and through the broker."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ..base.language import _, ngettext
from ..wire.errors import BrokerError, Refused
from . import words
from .activation import activation_token
from .inbox import Event, Inbox
from .intents import Intent, Verb
from .link import Link
from .timer import Timer

TOAST_SECONDS = 6.0


class Toast(NamedTuple):
    message: str
    undo: Callable[[], None] | None = None


class Desk:
    """The broker cannot bring an event back, so it hears of a dismissal only when Undo has gone."""

    def __init__(self, link: Link, changed: Callable[[], None], close: Callable[[], None]) -> None:
        self.inbox = Inbox()
        self.toast: Toast | None = None
        self._link, self._changed, self._close = link, changed, close
        self._undoable: list[int] = []
        self._awaited: set[int] = set()
        self._toast_ends = Timer(partial(self._announce, None))

    def perform(self, intent: Intent) -> None:
        match intent.verb:
            case Verb.CLOSE:
                self._close()
            case Verb.UNDO if self.toast and self.toast.undo:
                self.toast.undo()
                self._announce(None)
            case Verb.DND:
                self._set("dnd", mode="toggle")
            case Verb.CLEAR:
                self._dismiss([each["id"] for each in self.inbox.listed() if each["dismissible"]])
            case Verb.UNMUTE:
                self._set("unmute", source_id=intent.subject)
            case Verb.UNFOLD:
                self.inbox.unfolded ^= {intent.subject}
                self._changed()
            case _ if event := self.inbox.events.get(intent.subject):
                self._perform_on(event, intent)

    def leave(self) -> list[int]:
        """End the offer to undo. Returns the events that the broker has yet to dismiss."""
        self._toast_ends.stop()
        due, self._undoable, self.toast = self._undoable, [], None
        return [event_id for event_id in due if self.inbox.is_set_aside(event_id)]

    def commit(self) -> None:
        for event_id in self.leave():
            self._link.request("dismiss", partial(self._dismissed, event_id), id=event_id)

    def _perform_on(self, event: Event, intent: Intent) -> None:
        event_id = event["id"]
        match intent.verb:
            case Verb.TAP if event["action_available"]:
                self._ask(intent, "action")
            case Verb.TAP | Verb.EXPAND:
                self.inbox.expanded ^= {event_id}
                self._changed()
            case Verb.PRESS if intent.button in list(enumerate(event.get("actions", ()))):
                self._ask(intent, "invoke", index=intent.button and intent.button[0])
            case Verb.PRESS:
                self._announce(Toast(words.trouble("no-such-action")))
            case Verb.RETRY:
                failure = self.inbox.failures.get(event_id)
                self.perform(failure[0] if failure else Intent(Verb.TAP, event_id))
            case Verb.DISMISS if event["dismissible"]:
                self._dismiss([event_id])
            case Verb.DISMISS:
                self._announce(Toast(words.trouble("critical-retained")))
            case Verb.MUTE:
                unmute = partial(self._set, "unmute", source_id=event["source_id"])
                toast = Toast(_("Muted {name}").format(name=words.source(event)), unmute)
                self._set("mute", toast, source_id=event["source_id"])

    def _ask(self, intent: Intent, operation: str, **fields: object) -> None:
        """Pass a tap or a button on to the sender, once, however impatient the finger."""
        event_id = intent.subject

        def done(error: BrokerError | None) -> None:
            self._awaited.discard(event_id)
            self.inbox.failures.pop(event_id, None)
            if error:
                self.inbox.failures[event_id] = intent, _code(error)
            self._changed()
            if not error and operation == "action":
                self._close()

        if event_id not in self._awaited:
            self._awaited.add(event_id)
            token = activation_token()
            self._link.request(operation, done, id=event_id, activation_token=token, **fields)

    def _set(self, operation: str, success: Toast | None = None, /, **fields: object) -> None:
        def done(error: BrokerError | None) -> None:
            if toast := Toast(words.trouble(_code(error))) if error else success:
                self._announce(toast)

        self._link.request(operation, done, **fields)

    def _dismiss(self, event_ids: list[int]) -> None:
        if count := len(event_ids):
            self.inbox.set_aside(event_ids)
            message = ngettext("{count} dismissed", "{count} dismissed", count).format(count=count)
            self._announce(Toast(message, partial(self.inbox.restore, event_ids)))
            self._undoable = event_ids

    def _dismissed(self, event_id: int, error: BrokerError | None) -> None:
        if error and _code(error) != "event-gone":
            self.inbox.restore([event_id])
            self._changed()

    def _announce(self, toast: Toast | None) -> None:
        self.commit()
        self.toast = toast
        if toast:
            self._toast_ends.start(TOAST_SECONDS)
        self._changed()


def _code(error: BrokerError) -> str:
    return error.code if isinstance(error, Refused) else "broker-away"
