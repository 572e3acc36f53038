"""What an id means: one that was invented, is on the missed list, or is from before a boot."""

import pytest
from jeepney import DBusErrorResponse

from tools.lab import wait_for
from tools.lab.app import App, gdbus


def missed(broker):
    return [event["summary"] for event in broker.request("missed")["events"]]


def miss(broker, app, summary, **options):
    event_id = app.notify(summary, timeout=1, **options)
    wait_for(lambda: summary in missed(broker), "the timeout")
    return event_id


@pytest.mark.parametrize("hints", ["{}", "{'x-dunst-stack-tag': <'x'>}"])
def test_closing_an_invented_id_closes_that_card_and_no_other(lab, broker, hints):
    for n in range(1, 5):
        lab.run("notify-send", f"Other {n}")
    others = broker.summaries()
    gdbus(lab, "Notify", "", 3, "", "x", "", "[]", hints, -1)
    assert broker.summaries() == ["x", *others]
    for _ in range(2):
        gdbus(lab, "CloseNotification", 3)
        assert broker.summaries() == others


def test_an_invented_id_does_not_take_over_the_card_that_is_later_given_it(lab, broker):
    gdbus(lab, "CloseNotification", lab.run("notify-send", "-pr", 2, "Volume").stdout.strip())
    assert lab.run("notify-send", "-p", "Backup failed").stdout == "2\n"
    lab.run("notify-send", "-r", 2, "Volume")
    assert broker.summaries() == ["Volume", "Backup failed"]


def test_an_apps_stale_id_does_not_hide_the_real_one(broker, app):
    app.close(app.notify("From the last server's time", replaces=2))
    assert app.notify("New") == 2
    assert app.notify("Edited", replaces=2) == 2
    app.close(2)
    assert broker.events() == []


def test_a_close_takes_back_a_missed_one_unless_it_only_echoes_the_expiry(lab, broker, app):
    given = miss(broker, app, "Given")
    app.close(given)
    miss(broker, app, "Invented", replaces=500)
    app.close(500)
    assert missed(broker) == ["Invented", "Given"]
    gdbus(lab, "CloseNotification", given)
    assert missed(broker) == ["Invented", "Given"]

    def is_taken_back():
        app.close(given)
        app.close(500)
        return not missed(broker)

    wait_for(is_taken_back, "the echo's time to pass")
    assert broker.earlier()["count"] == 2


@pytest.mark.parametrize("invented", [0, 500])
def test_a_replacement_takes_the_place_of_a_missed_one(lab, broker, app, invented):
    given = miss(broker, app, "Connecting", replaces=invented)
    lab.run("notify-send", "-a", "App", "-r", invented or given, "Another program's")
    assert missed(broker) == ["Connecting"]
    for summary in ("Connected", "Connected again"):
        app.notify(summary, replaces=invented or given)
    assert (broker.summaries(), missed(broker)) == (["Connected again", "Another program's"], [])


def test_slow_progress_leaves_only_its_last_step_on_the_missed_list(broker, app):
    for percent in (10, 50):
        tagged = {"value": ("i", percent), "x-dunst-stack-tag": ("s", "download")}
        miss(broker, app, f"{percent}%", hints=tagged)
    assert missed(broker) == ["50%"]


def test_a_card_from_before_a_reboot_is_text_that_its_app_can_renew(lab, bus, broker):
    with App(bus) as app:
        plain = app.notify("Updates", actions=["default", "", "go", "Install", "inline-reply", ""])
        app.notify("2 unread", x_dunst_stack_tag=("s", "inbox"))
        app.notify("Syncing", replaces=500)
        kept = app.notify("Ana: lunch?")
        broker.reboot()
    bus.wait_for_server()
    offers = [
        (e["unread"], e["actions"], e["action_available"], e["reply"]) for e in broker.events()
    ]
    assert offers == [(True, [], False, None)] * 4
    with App(bus) as app:
        assert app.notify("Updates", actions=["go", "Install"]) != plain
        app.notify("3 unread", x_dunst_stack_tag=("s", "inbox"))
        app.close(500)
        app.close(kept)  # nothing that runs now was given this id
        assert broker.summaries() == ["3 unread", "Updates", "Ana: lunch?", "Updates"]
        broker.dismiss(kept)
        assert app.signals() == []


def test_another_programs_invented_id_cannot_be_closed(lab, broker, app):
    lab.run("notify-send", "-a", "Theirs", "-r", 500, "Kept")
    with pytest.raises(DBusErrorResponse, match="AccessDenied"):
        app.close(500)
    assert broker.summaries() == ["Kept"]


def test_the_same_text_three_times_is_missed_three_times(broker, app):
    for count in (1, 2, 3):
        app.notify("Backup failed", timeout=1)
        wait_for(lambda: len(missed(broker)) == count, "the timeout")  # noqa: B023


def test_what_an_app_closes_or_replaces_can_be_found_and_is_not_missed(broker, app):
    app.close(app.notify("Ana: lunch at one?", replaces=app.notify("Ana: lunch?")))
    entries = [(each["summary"], each["ending"]) for each in broker.earlier()["events"]]
    assert entries == [("Ana: lunch at one?", "withdrawn"), ("Ana: lunch?", "replaced")]
    assert missed(broker) == []
