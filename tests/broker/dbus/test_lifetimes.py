"""Timeouts, urgency, and telling a level from progress."""

import pytest

from tests.lab import wait_for

TAG = {"x-dunst-stack-tag": ("s", "osd")}

LEVELS = {
    "stack tag": {"hints": TAG},
    "notify-osd's tag, and low": {"hints": {"synchronous": ("s", "x"), "urgency": ("y", 0)}},
    "transient": {"hints": {"transient": ("b", True)}},
    "only a timeout": {"timeout": 5000},
    "only an icon": {"icon": "audio-volume-high"},
    "invented id": {"replaces": 2593, "icon": "/icons/display-brightness.png"},
}
WORK = {
    "plain": {},
    "with a timeout": {"timeout": 60_000},
    "category": {"hints": TAG | {"category": ("s", "transfer")}},
    "tag": {"hints": {"x-dunst-stack-tag": ("s", "download-1")}},
    "button": {"hints": TAG, "actions": ["cancel", "Cancel"]},
}


def step(app, value, hints=None, **options):
    return app.notify(f"{value}%", hints={"value": ("i", value), **(hints or {})}, **options)


def banner(broker):
    return broker.state()["preview"]


@pytest.mark.parametrize("how", LEVELS.values(), ids=LEVELS)
def test_a_level_shows_each_step_and_leaves_nothing_to_read(broker, app, how):
    for value in (40, 45, 35, 35):
        event_id = step(app, value, **how)
        assert banner(broker)["id"] == event_id
        broker.request("hide")
    broker.request("dnd", mode="on")
    for value in range(10):
        step(app, value, **how)
    assert len(broker.events()) <= 1
    step(app, 50, **how | {"timeout": 1})
    wait_for(lambda: not broker.events(), "the timeout")
    assert (broker.state()["unread"], broker.state()["missed"]) == (0, 0)


@pytest.mark.parametrize("how", WORK.values(), ids=WORK)
@pytest.mark.parametrize("invented", [0, 500])
def test_work_alerts_once_and_is_kept_to_read(broker, app, how, invented):
    event_id = step(app, 0, **how, replaces=invented)
    broker.request("hide")
    for value in (10, 50, 250):
        step(app, value, **how, replaces=invented or event_id)
    [event] = broker.events()
    assert (event["progress"], event["unread"], banner(broker)) == (100, True, None)


def test_a_warning_with_a_bar_is_no_level(broker, app):
    app.notify("Battery low", timeout=1, hints=TAG | {"value": ("i", 9)})
    wait_for(lambda: broker.state()["missed"] == 1, "the first")
    app.notify("Disk", timeout=1, hints=TAG | {"value": ("i", 99), "urgency": ("y", 2)})
    wait_for(lambda: broker.state()["missed"] == 2, "the second")


def test_muting_is_a_level_without_a_bar(broker, app):
    app.notify("Muted", icon="audio-volume-muted", timeout=1, hints=TAG)
    wait_for(app.signals, "the timeout")
    assert broker.state()["missed"] == 0


def test_a_timeout_sets_the_banners_time_within_a_bound(broker, app):
    for timeout, seconds in {-1: 5, 10_000: 10, 3_600_000: 30, 0: 30}.items():
        app.notify("Timed", timeout=timeout)
        assert banner(broker)["seconds"] == seconds


def test_low_urgency_gets_no_banner(lab, broker):
    lab.run("notify-send", "-u", "low", "Now playing")
    assert (broker.events()[0]["urgency"], banner(broker)) == ("low", None)


def test_a_critical_ones_own_timeout_closes_it_to_the_missed_list(broker, app):
    event_id = app.notify("Hot", urgency=("y", 2), timeout=1)
    assert wait_for(app.signals, "the timeout") == [("NotificationClosed", event_id, 1)]
    assert [event["summary"] for event in broker.request("missed")["events"]] == ["Hot"]
