"""A real `k230-triggers run` on a state file that is old, damaged or inaccessible."""

import pytest

from tools.lab.triggers import Triggers

ALERT = '[check.alert]\ncommand = ["true"]\nthrottle = "12h"\nsummary = "Alert"\n'
DAMAGED = "triggers.sqlite3 was damaged"


def test_version_1_goes_on_where_it_stopped(lab, broker):
    config = '[check.backup]\ncommand = ["false"]\nthrottle = "12h"\nsummary = "backup"\n'
    triggers = Triggers(lab, config, start=False)
    triggers.add_sample(1)
    assert {each["text"] for each in triggers.remind("--list")} == {"Stand up", "Chá", "Passport"}
    triggers.start()
    assert triggers.row("memory")["state"] != "disabled"
    assert broker.await_event("backup")["body"] == "undelivered"
    assert DAMAGED not in broker.summaries()


@pytest.mark.parametrize("content", [b"", b"\xa1", b"not SQLite"])
def test_alerts_go_on_and_one_card_tells_of_the_damage(lab, broker, content):
    triggers = Triggers(lab, ALERT, start=False)
    lab.write(triggers.folder / "triggers.sqlite3", content)
    assert DAMAGED in triggers.run("remind", "--list").stderr
    triggers.start()
    triggers.settle()
    assert sorted(broker.summaries()) == ["Alert", DAMAGED]
    assert (triggers.folder / "triggers.sqlite3.damaged").read_bytes() == content
    broker.dismiss_all()
    triggers.restart()
    triggers.settle()
    assert broker.events() == []


def test_one_damaged_reminder_does_not_silence_the_others(lab, broker):
    triggers = Triggers(lab, start=False)
    for text in ("First", "Second", "Third"):
        triggers.remind("--in", "0.1s", text)
    path = triggers.folder / "triggers.sqlite3"
    path.write_bytes(path.read_bytes().replace(b"Second", b"Seconb"))
    triggers.start()
    broker.await_event("Third")
    assert sorted(broker.summaries()) == ["First", "Third", DAMAGED]


def test_alerts_and_reminders_go_on_in_a_read_only_folder(lab, broker):
    triggers = Triggers(lab, ALERT, start=False)
    triggers.remind("--in", "0.1s", "Tea")
    for path in triggers.folder.iterdir():
        path.chmod(0o400)
    triggers.folder.chmod(0o500)
    lab.spawn("k230-triggers", "run", log="triggers")
    broker.await_event("Alert")
    broker.await_event("Tea")
    assert "triggers.sqlite3" in broker.await_event("Reminders cannot be saved")["body"]
    assert triggers.log().count("going on from memory") == 1
    assert "cannot write" in triggers.run("remind", "--in", "1h", "Lost", check=False).stderr
    triggers.folder.chmod(0o700)
