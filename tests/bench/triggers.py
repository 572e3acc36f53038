"""The manager's memory and idleness, with one reminder and with a thousand."""

import time

from k230_notifications.triggers import system_clock
from k230_notifications.triggers.reminders import TYPE_ID, Reminders
from k230_notifications.triggers.store import Store
from k230_notifications.triggers.when import When
from tests.lab import Broker, Lab
from tests.lab.triggers import SENSORS, Triggers

from .figures import IDLE_SECONDS, idle_wakeups, report
from .probes import private_mb


def measure(count):
    with Lab() as lab:
        Broker(lab)
        triggers = Triggers(lab, sensors=SENSORS, start=False)
        with Store(triggers.folder).edit() as state:
            reminders = Reminders(memory := {})
            for number in range(count):
                reminders.add(f"Task {number}", When(seconds=3600 + number), system_clock.now())
            state.record(TYPE_ID).remember(memory)
        triggers.start()
        time.sleep(3)
        pid = triggers.process.pid
        return count, idle_wakeups(pid), f"{private_mb(pid):.1f}"


def main():
    headings = ("Reminders", f"Wake-ups in {IDLE_SECONDS} s", "Private MB")
    report(
        "The triggers, between two readings of the sensors.", [headings, measure(1), measure(1000)]
    )


if __name__ == "__main__":
    main()
