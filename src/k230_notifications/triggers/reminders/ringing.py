"""Ringing reminders: the built-in alert that shows a card for each reminder that is due."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import ClassVar

from ...base.language import _, ngettext
from ...wire.framing import to_json
from ...wire.text import one_line
from ..api import Channel, Content, Context, NotificationType, Scheduled
from ..clock import CLOCK_PATIENCE_SECONDS, IMPLAUSIBLE_SECONDS, Moment, local
from ..engine.cards import BODY_BYTES
from .book import TYPE_ID, UNSET_BEFORE, Book, Pending, Reminder
from .schedule import Schedule

SEPARATE_CARDS = 8  # if more reminders ring at once, they share cards, to avoid flooding history
_SNOOZE = 0  # the button's index


class ReminderType(NotificationType):
    id = TYPE_ID
    source_name = _("Reminder")
    trigger = Scheduled(keeps_track=True)
    channel = Channel("important")
    image = "alarm"
    public_buttons = True
    settings: ClassVar = {"snooze_minutes": 10.0}
    ranges: ClassVar = {"snooze_minutes": (0.01, timedelta(weeks=1) / timedelta(minutes=1))}

    def next_time(self, context: Context, after: datetime) -> datetime | None:
        self._book, now = Book(context.memory), context.moment
        self._book.tidy(now)
        return min((_ring_time(each, now) for each in self._active(now)), default=None)

    def content(self, context: Context) -> list[Content]:
        pending, now = self._active(context.moment), context.now
        ringing = sorted(each for each in pending if _ring_time(each, context.moment) <= now)
        batches = _shared(ringing) if len(ringing) > SEPARATE_CARDS else [[one] for one in ringing]
        return [self._ring(batch, context.moment) for batch in batches]

    def pressed(self, context: Context, subject: str, button: int) -> None:
        """Handle Snooze or Stop. Snooze adds a timer for each reminder on the card."""
        book, later = Book(context.memory), Schedule(60 * context.settings["snooze_minutes"])
        for number, reminder in book.all():
            if reminder.card != subject:
                continue
            # Only a finished reminder forgets its card. A repeating one may have rung again since
            # the press, and the new card's Snooze must still find it.
            if reminder.due(context.moment) is None:
                book.put(number, reminder._replace(card=None))
            if button == _SNOOZE:
                book.add(Reminder.new(reminder.text, later, context.moment, public=reminder.public))

    def _active(self, now: Moment) -> Iterator[Pending]:
        return (each for each in self._book.pending(now) if not each.reminder.paused)

    def _ring(self, batch: list[Pending], now: Moment) -> Content:
        subject, summary, body = str(batch[0].number), batch[0].reminder.text, ""
        if len(batch) > 1:
            subject = f"{subject} and others at {now.wall:.0f}"
            summary = ngettext("{count} reminder", "{count} reminders", len(batch))
            summary = summary.format(count=len(batch))
            body = "\n".join(one_line(each.reminder.text) for each in batch)
        for each in batch:
            self._book.put(each.number, each.reminder.rung(now, subject))
        private = not all(each.reminder.public for each in batch)
        buttons = [_("Snooze"), _("Stop")]
        return Content(summary, body, subject, buttons, due=local(batch[0].due), private=private)


def _ring_time(pending: Pending, now: Moment) -> datetime:
    """Return when to ring: the due time, or an hour after boot if that time is ten years past.

    So late a reminder suggests a wrong clock, and the hour leaves time to correct the clock.
    """
    if now.wall - pending.due > IMPLAUSIBLE_SECONDS and pending.due > UNSET_BEFORE:
        return local(now.booted + CLOCK_PATIENCE_SECONDS)
    return local(pending.due)


def _shared(ringing: list[Pending]) -> list[list[Pending]]:
    """Divide the reminders into batches whose texts fit one card."""
    whole_card = BODY_BYTES - 100  # leaves room for the line that says it is late
    batches: list[list[Pending]] = []
    room = 0
    for each in ringing:
        size = len(to_json(one_line(each.reminder.text)).encode())
        if size > room:
            batches.append([])
            room = whole_card
        batches[-1].append(each)
        room -= size
    return batches
