"""Timeouts, urgency, and telling a volume display from a progress bar."""

import pytest

from tools.lab import Broker, wait_for
from tools.lab.app import App

TAG = {"x-dunst-stack-tag": ("s", "osd")}

LEVELS = {
    "synchronous, and low": {
        "hints": {"x-canonical-private-synchronous": ("s", "x"), "urgency": ("y", 0)}
    },
    "transient": {"hints": {"transient": ("b", True)}},
}
UNMARKED = {"only a stack tag": {"hints": TAG}, "only a timeout": {"timeout": 2000, "replaces": 9}}
WORK = {"plain": {}, "with a timeout": {"timeout": 60_000}, "button": {"actions": ["x", "Cancel"]}}


def step(app, value, hints=None, **options):
    return app.notify(f"{value}%", hints={"value": ("i", value), **(hints or {})}, **options)


def missed(broker):
    return [event["summary"] for event in broker.request("missed")["events"]]


def banner(broker):
    return broker.state()["preview"]


@pytest.mark.parametrize("how", WORK.values(), ids=WORK)
@pytest.mark.parametrize("invented", [0, 500])
def test_work_alerts_once_and_is_kept_to_read(broker, app, how, invented):
    event_id = step(app, 0, **how, replaces=invented)
    broker.request("hide")
    for value in (10, 50, 250):
        step(app, value, **how, replaces=invented or event_id)
    [event] = broker.events()
    assert (event["progress"], event["unread"], banner(broker)) == (100, True, None)


def test_a_timeout_sets_the_banners_time_within_a_bound(lab, bus):
    broker = Broker(lab, pins={}, dbus=True)
    bus.wait_for_server()
    with App(bus) as app:
        for timeout, seconds in {-1: 5, 10_000: 10, 3_600_000: 30, 0: 30}.items():
            app.notify("Timed", timeout=timeout)
            assert banner(broker)["seconds"] == seconds
    assert "Traceback" not in lab.log("broker")


def test_low_urgency_gets_no_banner(lab, broker):
    lab.run("notify-send", "-u", "low", "Now playing")
    assert (broker.events()[0]["urgency"], banner(broker)) == ("low", None)


def test_a_critical_ones_own_timeout_closes_it_to_the_missed_list(broker, app):
    event_id = app.notify("Hot", urgency=("y", 2), timeout=1)
    assert wait_for(app.signals, "the timeout") == [("NotificationClosed", event_id, 1)]
    assert missed(broker) == ["Hot"]


@pytest.mark.parametrize("name", LEVELS | UNMARKED)
def test_a_volume_script_gets_a_banner_at_each_step_and_leaves_only_its_last(broker, app, name):
    how = (LEVELS | UNMARKED)[name]
    for value in (40, 45, 35, 35):
        event_id = step(app, value, **how)
        assert (banner(broker)["id"], banner(broker)["progress"]) == (event_id, value)
        broker.request("hide")
    for value in (50, 55):
        step(app, value, **how | {"timeout": 1})
        wait_for(lambda: not broker.events(), "the timeout")
    assert [each["summary"] for each in broker.earlier()["events"]] == ["55%"]
    assert missed(broker) == (["55%"] if name in UNMARKED else [])


def test_a_level_is_a_bar_with_no_words_and_leaves_no_card(lab, bus):
    broker = Broker(lab, dbus=True, config='banner_duration = "2s"')
    states = broker.watch()
    next(states)
    hint = "string:x-canonical-private-synchronous:volume"
    lab.run("notify-send", "-h", "int:value:40", "-h", hint, "Volume")
    shown = next(state["preview"] for state in states if state["preview"])
    assert (shown["kind"], shown["summary"], shown["progress"]) == ("level", "", 40)
    assert next(state for state in states if not state["count"])["missed"] == 0


def test_two_warnings_with_a_bar_are_two_unread_cards(broker, app):
    app.notify("Volume /data is at 97%", value=("i", 97))
    app.notify("Volume /home is at 99%", value=("i", 99))
    assert [event["unread"] for event in broker.events()] == [True, True]


def test_new_words_on_a_bar_that_stands_still_alert_and_are_unread(broker, app):
    event_id = app.notify("Backup", "10%", value=("i", 10))
    broker.request("read", ids=[event_id])
    broker.request("hide")
    app.notify("Backup", "FAILED: disk full", replaces=event_id, value=("i", 10), timeout=60_000)
    assert (banner(broker)["id"], broker.state()["unread"]) == (event_id, 1)


def test_a_call_has_its_buttons_and_is_missed_if_it_ends_unanswered(broker, app):
    call = {"category": ("s", "call.incoming"), "actions": ["y", "Answer", "n", "Decline"]}
    event_id = app.notify("Ana", **call)
    shown = banner(broker)
    assert (shown["summary"], shown["actions"]) == ("Incoming call", ["Answer", "Decline"])
    assert broker.history()["preview"]["summary"] == "New notification"
    app.close(event_id)
    broker.invoke(app.notify("Rui", **call), 1)
    assert missed(broker) == ["Ana"]


def test_a_theme_icon_in_image_path_reaches_the_revealed_banner(broker, app):
    event_id = app.notify("Muted", image_path=("s", "audio-volume-muted"))
    assert banner(broker)["image"] is None
    assert broker.request("reveal", id=event_id)["preview"]["image"] == "audio-volume-muted"
