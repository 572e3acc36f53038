"""All that the open shade shows: a page, and any menu, text field or toast over it."""

from datetime import datetime

from ...base.language import _
from ...wire.messages import Event
from ...wire.reminders import Answer
from . import reminders, words
from .intents import Button, Intent, Verb
from .listing import Listing
from .menus import Menu
from .rows import Note, Row
from .text_field import TextField
from .undo import Toasts

REPLY_BYTES = 1900  # it fits a request even if JSON doubles it

Drafts = dict[int, TextField]


class Contents:
    def __init__(self, drafts: Drafts) -> None:
        """`drafts` outlasts the open shade."""
        self.listing = Listing()
        self.broker_away = False
        self.toasts = Toasts()
        self.menu: Menu | None = None
        self.field: TextField | None = None
        self.replying_to: int | None = None
        # The page of reminders lies over the cards: their list, or why there is none.
        self.reminders: Answer | str | None = None
        self.cancelled: set[int] = set()
        self.form: reminders.ReminderForm | None = None  # and this page lies over that
        self._drafts = drafts

    @property
    def shows_cards(self) -> bool:
        return self.reminders is None

    def start_reply(self, event: Event) -> None:
        for event_id in self._drafts.keys() - self.listing.events.keys():
            del self._drafts[event_id]
        blank = TextField(event["reply"] or _("Reply"), REPLY_BYTES)
        self.field, self.replying_to = self._drafts.setdefault(event["id"], blank), event["id"]

    def reply_sent(self, event_id: int) -> None:
        self._drafts.pop(event_id, None)
        if self.replying_to == event_id:
            self.stop_typing()

    def stop_typing(self) -> None:
        self.field = self.replying_to = None

    def back(self) -> bool:
        """Leave whatever is uppermost. Returns False if that is the shade itself."""
        if self.menu:
            self.menu = None
        elif self.field:
            self.stop_typing()
        elif self.form:
            self.form = None
        elif not self.shows_cards:
            self.reminders = None
        else:
            return False
        return True

    def rows(self, now: datetime, since_boot: float) -> list[Row]:
        if self.form:
            return self.form.rows(now)
        if self.reminders is None:
            return self.listing.rows(since_boot)
        if isinstance(self.reminders, str):
            return [Note("trouble", self.reminders)]
        return reminders.pending_rows(self.reminders, self.cancelled, now.date())

    def controls(self, now: datetime) -> tuple[Button, ...]:
        back = Button(_("Back"), Intent(Verb.BACK), "back")
        if self.form:
            when = words.day_and_time(self.form.when(now), now.date())
            label = _("Set for {time}").format(time=when)
            return back._replace(glyph_only=True), Button(label, Intent(Verb.ADD_REMINDER), "done")
        if not self.shows_cards:
            return back, Button(_("New reminder"), Intent(Verb.NEW_REMINDER), "plus")
        state = self.listing.state
        toggle = Intent(Verb.DND, "toggle") if state else None
        return (
            Button(_("Do Not Disturb"), toggle, "moon", bool(state and state["dnd"]["active"])),
            Button(_("Reminders"), Intent(Verb.SHOW_REMINDERS), "alarm", glyph_only=True),
            Button(_("Clear all"), Intent(Verb.CLEAR) if self.listing.dismissible() else None),
        )

    def submit_button(self) -> Button:
        if self.replying_to is None:
            return Button(_("Done"), Intent(Verb.SUBMIT), "done", glyph_only=True)
        has_text = self.field and self.field.text.strip()
        return Button(_("Send"), Intent(Verb.SUBMIT) if has_text else None, "send", glyph_only=True)

    def toast_button(self) -> Button | None:
        toast = self.toasts.current
        return (
            Button(_("Undo"), Intent(Verb.UNDO)) if toast and toast.undo else toast and toast.offer
        )
