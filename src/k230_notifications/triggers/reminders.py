"""The owner's reminders, as kept in their type's memory. No I/O."""

from typing import Any, NamedTuple

from .clock import DAY_SECONDS, Moment
from .when import When

TYPE_ID = "reminder"
TEXT_BYTES = 500
MOST = 5000
SNOOZABLE_SECONDS = 7 * DAY_SECONDS  # as long as its card lasts
_CORRECTION_SECONDS = 60


class Reminder(NamedTuple):
    text: str
    when: When | None  # None once it has rung for good, and is kept only for its Snooze button
    since: Moment


class Reminders:
    def __init__(self, memory: dict[str, Any]) -> None:
        self._memory = memory
        self._rows: dict[int, Any] = memory.get("reminders", {})

    def get(self, number: int) -> Reminder | None:
        if number not in self._rows:
            return None
        text, when, since = self._rows[number]
        return Reminder(text, when and When(*when), Moment(*since))

    def add(self, text: str, when: When, now: Moment) -> int:
        number: int = self._memory.get("last_number", 0) + 1
        self._memory |= {"last_number": number, "reminders": self._rows}
        self._rows[number] = Reminder(text, when, now)
        return number

    def cancel(self, number: int) -> None:
        del self._rows[number]

    def pending(self, now: Moment) -> list[tuple[float, int, Reminder]]:
        """When each is due, and its number; the soonest first."""
        return sorted(
            (reminder.when.due(reminder.since, now), number, reminder)
            for number in self._rows
            if (reminder := self.get(number)) and reminder.when
        )

    def rang(self, number: int, now: Moment) -> None:
        if reminder := self.get(number):
            again = reminder.when if reminder.when and reminder.when.repeats else None
            self._rows[number] = Reminder(reminder.text, again, now)

    def tidy(self, now: Moment) -> None:
        """Forget what is over, and save any correction of the clock for the next boot."""
        for number in list(self._rows):
            reminder = self.get(number)
            assert reminder
            since, when = reminder.since, reminder.when
            if not when:
                if now.since(since) > SNOOZABLE_SECONDS:
                    self.cancel(number)
            elif since.boot_id == now.boot_id:
                wall = now.place(since) if when.seconds is None else now.wall - now.since(since)
                if abs(wall - since.wall) > _CORRECTION_SECONDS:
                    self._rows[number] = reminder._replace(since=since._replace(wall=wall))
