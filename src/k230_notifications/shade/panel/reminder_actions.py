"""Carries out intents on the pages of reminders, through the trigger manager."""

from datetime import date, datetime
from functools import partial

from ...base.language import _
from ...wire.reminders import Answer
from ..clients.triggers import Triggers
from ..model import reminders
from ..model.contents import Contents
from ..model.intents import Intent, Verb
from ..model.undo import Toast
from .actions import Host

LISTED = 100


class ReminderActions:
    def __init__(self, contents: Contents, host: Host) -> None:
        self._contents, self._host = contents, host
        self._triggers = Triggers()
        self._adding = False

    def perform(self, intent: Intent) -> None:
        contents, form = self._contents, self._contents.form
        match intent.verb:
            case Verb.SHOW_REMINDERS:
                contents.reminders = ""
                self._fetch()
            case Verb.NEW_REMINDER:
                contents.form = reminders.ReminderForm(datetime.now())
            case Verb.CANCEL_REMINDER:
                self._cancel(intent.subject)
            case Verb.NAME_REMINDER if form:
                contents.field = form.name
            case Verb.STEP if form:
                form.step(intent.subject, intent.detail, datetime.now())
            case Verb.REPEAT if form:
                form.repeat = intent.subject
            case Verb.ADD_REMINDER if form and not self._adding:
                self._adding = True
                command = form.command(intent.subject, datetime.now())
                self._triggers.ask(command, self._added, self._not_added)

    def _fetch(self) -> None:
        self._triggers.ask({"command": "list-reminders", "limit": LISTED}, self._show, self._show)

    def _show(self, answer: Answer | str) -> None:
        if not self._contents.shows_cards:
            self._contents.reminders = answer
            self._host.changed()

    def _added(self, answer: Answer) -> None:
        self._adding = False
        if self._contents.form:
            self._contents.form = None
            self._contents.stop_typing()
        when = reminders.due(answer["reminders"][0], date.today())
        self._host.announce(Toast(_("Reminder set for {time}").format(time=when)))
        self._fetch()

    def _not_added(self, reason: str) -> None:
        self._adding = False
        self._host.announce(Toast(reason))

    def _cancel(self, reminder_id: int) -> None:
        cancelled = self._contents.cancelled

        def failed(reason: str) -> None:
            cancelled.discard(reminder_id)
            self._host.announce(Toast(reason))
            self._fetch()

        def commit() -> None:
            ids = [reminder_id]
            self._triggers.ask({"command": "cancel-reminders", "ids": ids}, lambda _: None, failed)

        cancelled.add(reminder_id)
        undo = partial(cancelled.discard, reminder_id)
        self._host.announce(Toast(_("Reminder cancelled"), undo, commit))
