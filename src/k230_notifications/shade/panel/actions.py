"""Carries out intents in the open shade: on its contents, and through the broker."""

import time
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol

from ...base.language import _, ngettext
from ...wire import operations
from ...wire.errors import BrokerError, Refused
from ...wire.messages import Event, MissedPage
from ..clients.broker import BrokerLink, response_call
from ..model import links, menus, words
from ..model.contents import Contents
from ..model.intents import Button, Intent, Verb
from ..model.undo import Toast

if TYPE_CHECKING:
    from ...wire.operations import Call


class Host(Protocol):
    def changed(self) -> None: ...

    def announce(self, toast: Toast | None) -> None: ...

    def close(self) -> None: ...

    def activation_token(self, then: Callable[[str | None], None]) -> None: ...


class Actions:
    """A sender is told of a dismissal for good, so the broker hears only when Undo has gone."""

    def __init__(self, contents: Contents, broker: BrokerLink, host: Host) -> None:
        self._contents, self._listing = contents, contents.listing
        self._broker, self._host = broker, host
        self._awaited: set[object] = set()  # asked for once, however impatient the finger

    def perform(self, intent: Intent) -> None:
        listing, missed, subject = self._listing, self._listing.missed, intent.subject
        match intent.verb:
            case Verb.DND:
                self._set_dnd(subject, intent.detail)
            case Verb.DND_MENU if listing.state:
                self._contents.menu = menus.for_dnd(listing.state["dnd"])
            case Verb.CLEAR | Verb.CLEAR_GROUP:
                self._dismiss(listing.dismissible(subject))
            case Verb.UNMUTE:
                self._set(operations.UNMUTE({"source_id": subject}))
            case Verb.UNFOLD:
                listing.unfolded ^= {subject}
            case Verb.SHOW_MISSED if missed.last_page:
                missed.shut()
            case Verb.SHOW_MISSED | Verb.MORE_MISSED:
                self._fetch_missed()
            case Verb.EXPAND_MISSED:
                missed.expanded ^= {subject}
                self._broker.request(operations.READ({"ids": [subject]}))
            case Verb.CLEAR_MISSED:
                self._clear_missed()
            case Verb.SUBMIT:
                self._send_reply()
            case _ if event := listing.events.get(subject):
                self._perform_on(event, intent)

    def _perform_on(self, event: Event, intent: Intent) -> None:
        event_id, detail = event["id"], intent.detail
        match intent.verb:
            case Verb.TAP if event["action_available"]:
                self._respond(intent)
            case Verb.TAP | Verb.EXPAND:
                self._listing.expanded ^= {event_id}
            case Verb.PRESS if detail in enumerate(event["actions"]):
                self._respond(intent)
            case Verb.PRESS:
                self._complain(Refused("no-such-action"))
            case Verb.RETRY:
                failure = self._listing.failures.get(event_id)
                self.perform(failure[0] if failure else Intent(Verb.TAP, event_id))
            case Verb.DISMISS if event["dismissible"]:
                self._dismiss([event_id])
            case Verb.DISMISS:
                self._complain(Refused("critical-retained"))
            case Verb.MENU:
                self._contents.menu = menus.for_card(event)
            case Verb.REPLY:
                self._contents.start_reply(event)
            case Verb.LINK if address := links.address(detail):
                self._contents.menu = menus.for_link(address)
            case Verb.MUTE:
                self._mute(event, detail)
            case Verb.PREVIEWS:
                self._set_previews(event, detail)
            case Verb.SNOOZE:
                until = words.time_of_day(time.time() + detail)
                toast = Toast(_("Snoozed until {time}").format(time=until))
                self._set(operations.SNOOZE({"id": event_id, "seconds": detail}), toast)

    def _respond(self, intent: Intent) -> None:
        """Pass a tap or a button on to the sender."""
        event_id, failures = intent.subject, self._listing.failures

        def done(_: object) -> None:
            self._awaited.discard(event_id)
            failures.pop(event_id, None)
            (self._host.close if intent.verb == Verb.TAP else self._host.changed)()

        def failed(error: BrokerError) -> None:
            self._awaited.discard(event_id)
            failures[event_id] = intent, words.trouble(error)
            self._host.changed()

        if self._begin(event_id):
            self._host.activation_token(
                lambda token: self._broker.request(response_call(intent, token), done, failed)
            )

    def _send_reply(self) -> None:
        """The draft stays until the sender has it."""
        event_id, field = self._contents.replying_to, self._contents.field
        if event_id is None or not field:
            self._contents.stop_typing()
            return

        def done(_reply: object) -> None:
            self._contents.reply_sent(event_id)
            self._host.announce(Toast(_("Reply sent")))

        if text := field.text.strip():
            self._ask_once("reply", operations.REPLY({"id": event_id, "text": text}), done)

    def _dismiss(self, event_ids: list[int]) -> None:
        def failed(event_id: int, error: BrokerError) -> None:
            if not isinstance(error, Refused) or error.code != "event-gone":
                self._listing.restore([event_id])
                self._host.changed()

        def commit() -> None:
            for each in filter(self._listing.is_set_aside, event_ids):
                self._broker.request(operations.DISMISS({"id": each}), failed=partial(failed, each))

        if count := len(event_ids):
            self._host.announce(None)  # an earlier dismissal must not take these with it
            self._listing.set_aside(event_ids)
            message = ngettext("{count} dismissed", "{count} dismissed", count).format(count=count)
            self._host.announce(Toast(message, partial(self._listing.restore, event_ids), commit))

    def _mute(self, event: Event, seconds: float | None) -> None:
        source_id = event["source_id"]
        undo = partial(self._set, operations.UNMUTE({"source_id": source_id}))
        toast = Toast(_("Muted {name}").format(name=event["source"]), undo)
        self._set(operations.MUTE({"source_id": source_id, "seconds": seconds}), toast)

    def _set_previews(self, event: Event, level: Any) -> None:
        source_id, state = event["source_id"], self._listing.state
        before = state["previews"].get(source_id) if state else None
        undo = partial(self._set, operations.PREVIEWS({"source_id": source_id, "level": before}))
        message = _("Banners show its text") if level == "text" else _("Banners hide its text")
        call = operations.PREVIEWS({"source_id": source_id, "level": level})
        self._set(call, Toast(message, undo))

    def _set_dnd(self, mode: Any, seconds: float | None) -> None:
        state = self._listing.state
        turns_on = mode == "toggle" and state and not state["dnd"]["active"]
        toast = Toast(_("Do Not Disturb is on"), offer=Button(_("Until…"), Intent(Verb.DND_MENU)))
        if (shown := self._contents.toasts.current) and shown.offer:
            self._host.announce(None)
        self._set(operations.DND({"mode": mode, "seconds": seconds}), toast if turns_on else None)

    def _fetch_missed(self) -> None:
        missed = self._listing.missed
        last_page = missed.last_page

        def done(page: MissedPage) -> None:
            if missed.last_page is last_page:
                missed.add(page)
                self._host.changed()

        if missed.clearing:
            self._host.announce(None)
        after = last_page["next"] if last_page else None
        self._ask_once("missed", operations.MISSED({"after": after}), done)

    def _clear_missed(self) -> None:
        missed = self._listing.missed
        call = operations.CLEAR_MISSED({"through": missed.newest})

        def ended(_: object = None) -> None:
            missed.clearing = 0
            self._host.changed()

        missed.shut()
        missed.clearing = missed.count
        commit = partial(self._broker.request, call, ended, ended)
        self._host.announce(Toast(_("Missed list cleared"), ended, commit))

    def _begin(self, matter: object) -> bool:
        is_new = matter not in self._awaited
        self._awaited.add(matter)
        return is_new

    def _ask_once(self, matter: str, call: "Call[Any]", done: Callable[[Any], None]) -> None:
        def end(tell: Callable[[Any], None], outcome: object) -> None:
            self._awaited.discard(matter)
            tell(outcome)

        if self._begin(matter):
            self._broker.request(call, partial(end, done), partial(end, self._complain))

    def _set(self, call: "Call[Any]", success: Toast | None = None) -> None:
        def done(_: object) -> None:
            if success:
                self._host.announce(success)

        self._broker.request(call, done, self._complain)

    def _complain(self, error: BrokerError) -> None:
        self._host.announce(Toast(words.trouble(error)))
