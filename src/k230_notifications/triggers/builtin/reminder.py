"""Rings what `k230-triggers remind` has set."""

from datetime import datetime, timedelta
from typing import ClassVar

from ...base.language import _, ngettext
from ...wire.text import one_line
from .. import Channel, Content, Context, NotificationType, Scheduled
from ..cards import BODY_BYTES
from ..clock import local
from ..reminders import SNOOZABLE_SECONDS, TYPE_ID, Reminders
from ..when import When

SEPARATE_CARDS = 8  # more at once would push each other out of history, so they share cards


class Reminder(NotificationType):
    id = TYPE_ID
    trigger = Scheduled()
    channel = Channel("important")
    image = "alarm"
    ttl = timedelta(seconds=SNOOZABLE_SECONDS)
    settings: ClassVar = {"snooze_minutes": 10.0}

    def next_time(self, context: Context, after: datetime) -> datetime | None:
        self._reminders = Reminders(context.memory)
        self._reminders.tidy(context.moment)
        self._pending = self._reminders.pending(context.moment)
        return local(self._pending[0][0]) if self._pending else None

    def content(self, context: Context) -> list[Content]:
        ringing = []
        for due, number, reminder in self._pending:
            if local(due) <= context.now:
                self._reminders.rang(number, context.moment)
                snooze = [_("Snooze")]
                ringing.append(Content(reminder.text, "", str(number), snooze, due=local(due)))
        return ringing if len(ringing) <= SEPARATE_CARDS else _gathered(ringing)

    def pressed(self, context: Context, subject: str, button: int) -> None:
        reminders = Reminders(context.memory)
        if reminder := reminders.get(int(subject)):
            later = When(seconds=60 * context.settings["snooze_minutes"])
            reminders.add(reminder.text, later, context.moment)


def _gathered(ringing: list[Content]) -> list[Content]:
    room = BODY_BYTES // 2 - 100  # quotes double on the way, and the note of lateness comes first
    batches: list[list[Content]] = [[]]
    for each in ringing:
        if sum(len(other.summary.encode()) + 1 for other in [*batches[-1], each]) > room:
            batches.append([])
        batches[-1].append(each)
    return [
        Content(
            ngettext("{count} reminder", "{count} reminders", len(batch)).format(count=len(batch)),
            "\n".join(one_line(each.summary) for each in batch),
            f"from {batch[0].subject}",
            due=batch[0].due,
        )
        for batch in batches
    ]
