"""The page that the shade opens on: the cards, and buttons that lead to the other pages."""

import time
from collections.abc import Iterator
from datetime import date, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from ...base.language import _, ngettext
from ...wire import operations, switches
from ...wire.errors import BrokerError, Refused
from ...wire.messages import Card, PreviewLevel, State
from ..clients.broker import response_call
from ..model import grouping, words
from ..model.intents import Button, Intent, Menu, Verb, call
from ..model.rows import Buttons, Heading, Item, MediaRow, Placeholder, Row, Track
from .card_list import CardList
from .earlier import EarlierPage
from .reminders import ReminderForm
from .reply import ReplyPage
from .settings import SettingsPage
from .stack import Page, PageStack, Toast

if TYPE_CHECKING:
    from ...wire.operations import Call

HOUR = 3600
SHORT_SNOOZE_SECONDS = 15 * 60


class HomePage(Page):
    def __init__(self, stack: PageStack) -> None:
        super().__init__(stack)
        self.cards = CardList()
        self.track: Track | None = None
        self.broker_away = False
        # Ids of events whose tap the broker has yet to answer, so that a double tap is sent only
        # once.
        self._responding: set[int] = set()

    def heard(self, state: State | None) -> None:
        self.broker_away = state is None
        if state:
            self.cards.update(state)

    def rows_shown(self) -> None:
        self.cards.note_shown()

    # What the page shows

    def rows(self, now: datetime) -> list[Row]:
        rows: list[Row] = [MediaRow("media", self.track)] if self.track else []
        if not (state := self.stack.state):
            return [*rows, Placeholder("empty", True, not rows)] if self.broker_away else rows
        offer = Button(_("Show text on banners"), call(self._show_text_on_banners))
        rows += self.cards.rows(self._clear, offer)
        below = [*self._snoozed_rows(state, now.date()), *self._muted_rows(state, now.date())]
        if not self.cards.listed():
            rows.append(Placeholder("empty", False, roomy=not rows and not below))
        return [*rows, *self._links_to_pages(state), *below]

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        state = self.stack.state
        toggle = call(self._toggle_dnd) if state else None
        quiet = bool(state and state["dnd"]["active"])
        return (
            Button(_("Do Not Disturb"), toggle, "moon", quiet, held=call(self._open_dnd_menu)),
            Button(_("Reminders"), call(self._open_reminders), "alarm", glyph_only=True),
            Button(
                _("Clear all"), call(self._clear) if state and self.cards.dismissible() else None
            ),
        )

    def _links_to_pages(self, state: State) -> Iterator[Row]:
        if count := state["missed"]:
            label = ngettext("{count} missed", "{count} missed", count).format(count=count)
            yield Buttons("missed", (Button(label, call(self._open_earlier, True)),))
        earlier = Button(_("Earlier"), call(self._open_earlier, False), "history")
        settings = Button(_("Settings"), call(self._open_settings), "sliders")
        yield Buttons("pages", (earlier, settings), plain=True)

    def _snoozed_rows(self, state: State, today: date) -> Iterator[Row]:
        if snoozed := grouping.conversations(state["snoozed"]):
            yield Heading("snoozed", _("Snoozed"), len(snoozed))
        for messages in snoozed:
            card, until = messages[0], min(message["until"] for message in messages)
            detail = f"{card['source']} · {words.until(until, today)}"
            button = Button(
                _("Show now"), call(self._unsnooze, tuple(message["id"] for message in messages))
            )
            yield Item(f"snoozed {card['id']}", "clock", card["summary"], detail, button=button)

    def _muted_rows(self, state: State, today: date) -> Iterator[Row]:
        if muted := state["muted"]:
            yield Heading("muted", _("Muted"), len(muted))
        for source in muted:
            source_id, end = source["source_id"], source.get("until")
            detail = words.until(end, today) if end else ""
            button = Button(_("Unmute"), call(self._unmute, source_id))
            yield Item(f"muted {source_id}", "silenced", source["name"], detail, button=button)

    def _open_earlier(self, only_missed: bool) -> None:
        # Ending the Undo toast carries out its dismissal, so the new page lists those cards too.
        self.stack.show_toast(None)
        self.stack.open(EarlierPage(self.stack, only_missed=only_missed))

    def _open_settings(self) -> None:
        self.stack.open(SettingsPage(self.stack))

    def _open_reminders(self) -> None:
        self.stack.open(ReminderForm(self.stack, datetime.now()))

    # Actions on a card

    def perform(self, intent: Intent) -> None:
        """Carry out an action on a card. Other pages use this too, as they show ringing cards."""
        if not (event := self.cards.events.get(intent.subject)):
            return
        match intent.verb:
            case Verb.TAP if event["action_available"]:
                self._respond(event, intent)
            case Verb.TAP | Verb.EXPAND:
                self.wanted_in_view = self.cards.toggle_expanded(event)
            case Verb.PRESS if intent.detail in enumerate(event["actions"]):
                self._respond(event, intent)
            case Verb.PRESS:
                self.stack.complain(Refused("no-such-action"))
            case Verb.RETRY:
                failure = self.cards.failures.get(event["id"])
                self.perform(failure[0] if failure else Intent(Verb.TAP, event["id"]))
            case Verb.DISMISS if event["dismissible"]:
                # Dismiss the conversation only up to this message. The list does not update during
                # a swipe, so the person has not seen any later message.
                ids = [message["id"] for message in self.cards.conversation(event)]
                self._dismiss(ids[: ids.index(event["id"]) + 1] if event["id"] in ids else [])
            case Verb.DISMISS:
                self.stack.complain(Refused("critical-retained"))
            case Verb.MENU:
                self.stack.menu = self._card_menu(event)
            case Verb.MUTE:
                self._mute(event["source_id"], event["source"], None)
            case Verb.REPLY if event["reply"] is not None:
                self.stack.open(ReplyPage(self.stack, self.cards, event))

    def _respond(self, event: Card, intent: Intent) -> None:
        """Pass a tap or a press of a button on to the sender."""
        event_id, older = event["id"], self.cards.conversation(event)[:-1]
        # In a chat, a response to the newest message also dismisses the older messages. Outside a
        # chat, events with buttons are questions, and each needs its own answer.
        is_chat = event["reply"] is not None or (event["category"] or "").startswith("im")

        def done(_reply: object) -> None:
            self._responding.discard(event_id)
            self.cards.failures.pop(event_id, None)
            if older and (is_chat or not event["actions"]):
                self.stack.ask(operations.DISMISS_ALL({"ids": [each["id"] for each in older]}))
            if intent.verb == Verb.TAP:
                self.stack.host.close()

        def failed(error: BrokerError) -> None:
            self._responding.discard(event_id)
            self.cards.failures[event_id] = intent, words.trouble(error)

        if event_id not in self._responding:
            self._responding.add(event_id)
            self.stack.host.activation_token(
                lambda token: self.stack.ask(response_call(intent, token), done, failed)
            )

    def _clear(self, group: str | None = None) -> None:
        """Dismiss a group's cards, or all cards, except any that the window has yet to show."""
        self._dismiss(list(filter(self.cards.was_shown, self.cards.dismissible(group))))

    def _dismiss(self, event_ids: list[int]) -> None:
        """Hide cards at once, and ask the broker to dismiss them only when the Undo toast ends.

        The broker tells each app of a dismissal, and Undo could not take that back.
        """

        def commit() -> None:
            if ids := list(filter(self.cards.is_hidden, event_ids)):
                self.stack.ask(operations.DISMISS_ALL({"ids": ids}), failed=bring_back)

        def bring_back(_error: object = None) -> None:
            self.cards.unhide(event_ids)

        if count := len(event_ids):
            self.stack.show_toast(None)  # commit any earlier dismissal before hiding more
            self.cards.hide(event_ids)
            message = ngettext("{count} dismissed", "{count} dismissed", count).format(count=count)
            self.stack.show_toast(Toast(message, bring_back, commit))

    # A card's menu

    def _card_menu(self, event: Card) -> Menu:
        messages, source_id = self.cards.conversation(event), event["source_id"]
        ids = tuple(message["id"] for message in messages)
        text = words.copied(event["summary"], *(message["body"] for message in messages))
        snoozes = (
            Button(
                _("Snooze for 15 minutes"), call(self._snooze, ids, SHORT_SNOOZE_SECONDS), "clock"
            ),
            Button(_("Snooze for an hour"), call(self._snooze, ids, HOUR), "clock"),
        )
        options = (
            *(snoozes if event["dismissible"] else ()),
            Button(_("Copy text"), call(self.stack.copy, text), "copy"),
            Button(
                _("Mute for an hour"),
                call(self._mute, source_id, event["source"], HOUR),
                "silenced",
            ),
            Button(
                _("Mute for good"), call(self._mute, source_id, event["source"], None), "silenced"
            ),
            Button(_("Hide its previews"), call(self._set_previews, source_id, "hidden"), "bell")
            if event["preview_level"] == "text"
            else Button(
                _("Show its previews"), call(self._set_previews, source_id, "text"), "bell"
            ),
        )
        return Menu(event["source"], "", options)

    def _snooze(self, event_ids: tuple[int, ...], seconds: float) -> None:
        until = words.time_of_day(time.time() + seconds)
        message = _("Snoozed until {time}").format(time=until)
        toast = Toast(message, partial(self._unsnooze, event_ids))
        for event_id in event_ids:
            self._change(operations.SNOOZE({"id": event_id, "seconds": seconds}), toast)

    def _unsnooze(self, event_ids: tuple[int, ...]) -> None:
        for event_id in event_ids:
            self.stack.ask(operations.UNSNOOZE({"id": event_id}))

    def _mute(self, source_id: str, name: str, seconds: float | None) -> None:
        toast = Toast(_("Muted {name}").format(name=name), partial(self._unmute, source_id))
        self._change(operations.MUTE({"source_id": source_id, "seconds": seconds}), toast)

    def _unmute(self, source_id: str) -> None:
        self.stack.ask(operations.UNMUTE({"source_id": source_id}))

    def _set_previews(self, source_id: str, level: PreviewLevel) -> None:
        before = self.stack.state["previews"].get(source_id) if self.stack.state else None
        undo = partial(
            self.stack.ask, operations.PREVIEWS({"source_id": source_id, "level": before})
        )
        message = _("Banners show its text") if level == "text" else _("Banners hide its text")
        change = operations.PREVIEWS({"source_id": source_id, "level": level})
        self._change(change, Toast(message, undo))

    def _show_text_on_banners(self) -> None:
        undo = partial(self.stack.ask, switches.ALL_PREVIEWS({"level": None}))
        self._change(switches.ALL_PREVIEWS({"level": "text"}), Toast(_("Banners show text"), undo))

    # Do Not Disturb

    def _toggle_dnd(self) -> None:
        toggle, state = operations.DND({"mode": "toggle"}), self.stack.state
        if state and not state["dnd"]["active"]:
            offer = Button(_("Until…"), call(self._open_dnd_menu))
            self._change(toggle, Toast(_("Do Not Disturb is on"), offer=offer))
        else:
            self._set_dnd("toggle", None)

    def _open_dnd_menu(self) -> None:
        if not (state := self.stack.state):
            return
        options = (
            Button(_("For an hour"), call(self._set_dnd, "on", HOUR), "clock"),
            Button(_("Until morning"), call(self._set_dnd, "morning", None), "moon"),
            Button(_("Turn off"), call(self._set_dnd, "off", None), "bell")
            if state["dnd"]["active"]
            else Button(_("Until I turn it off"), call(self._set_dnd, "on", None), "silenced"),
        )
        self.stack.menu = Menu(_("Do Not Disturb"), words.quiet(state["dnd"]), options)

    def _set_dnd(
        self, mode: Literal["on", "off", "toggle", "morning"], seconds: float | None
    ) -> None:
        if self.stack.toast and self.stack.toast.offer:  # the toast that offered "Until…"
            self.stack.show_toast(None)
        self.stack.ask(operations.DND({"mode": mode, "seconds": seconds}))

    def _change(self, request: "Call[Any]", success: Toast) -> None:
        """Send a request, and show the toast once the broker has carried it out."""
        self.stack.ask(request, lambda _reply: self.stack.show_toast(success))
