"""Timeouts, urgency, and telling a level from progress."""

import pytest

from tools.lab import wait_for

TAG = {"x-dunst-stack-tag": ("s", "osd")}

LEVELS = {
    "stack tag": {"hints": {"x-dunst-stack-tag": ("s", "volume")}},
    "notify-osd's tag, and low": {"hints": {"synchronous": ("s", "x"), "urgency": ("y", 0)}},
    "transient": {"hints": {"transient": ("b", True)}},
    "only an icon": {"icon": "audio-volume-high"},
    "invented id": {"replaces": 2593, "icon": "/icons/display-brightness.png"},
}
DOUBTFUL = {"only a stack tag": {"hints": TAG}, "only a timeout": {"timeout": 5000}}
WORK = {
    "plain": {},
    "with a timeout": {"timeout": 60_000},
    "category": {"hints": TAG | {"category": ("s", "transfer")}},
    "tag": {"hints": {"x-dunst-stack-tag": ("s", "download-1")}},
    "button": {"hints": TAG, "actions": ["cancel", "Cancel"]},
}


def step(app, value, hints=None, **options):
    return app.notify(f"{value}%", hints={"value": ("i", value), **(hints or {})}, **options)


def missed(broker):
    return [event["summary"] for event in broker.request("missed")["events"]]


def banner(broker):
    return broker.state()["preview"]


@pytest.mark.parametrize("name", LEVELS | DOUBTFUL)
def test_a_level_shows_each_step_and_only_a_doubtful_one_leaves_its_last(broker, app, name):
    how = (LEVELS | DOUBTFUL)[name]
    for value in (40, 45, 35, 35):
        event_id = step(app, value, **how)
        assert banner(broker)["id"] == event_id
        broker.request("hide")
    broker.request("dnd", mode="on")
    for value in range(10):
        step(app, value, **how)
    assert len(broker.events()) <= 1
    for value in (50, 55):
        step(app, value, **how | {"timeout": 1})
        wait_for(lambda: not broker.events(), "the timeout")
    assert missed(broker) == (["55%"] if name in DOUBTFUL else [])


@pytest.mark.parametrize("how", WORK.values(), ids=WORK)
@pytest.mark.parametrize("invented", [0, 500])
def test_work_alerts_once_and_is_kept_to_read(broker, app, how, invented):
    event_id = step(app, 0, **how, replaces=invented)
    broker.request("hide")
    for value in (10, 50, 250):
        step(app, value, **how, replaces=invented or event_id)
    [event] = broker.events()
    assert (event["progress"], event["unread"], banner(broker)) == (100, True, None)


def test_no_warning_with_a_bar_is_lost_or_replaced_by_another(broker, app):
    broker.request("dnd", mode="on")
    warnings = {
        "Battery low": {"synchronous": ("s", "battery")},
        "Volume sda1 is almost full": {},
        "Volume sda2 is almost full": {},
        "Build broke": TAG,
        "Quota": {},
        "Volume": {"urgency": ("y", 2)},
    }
    for summary, hints in warnings.items():
        app.notify(summary, timeout=100, hints=hints | {"value": ("i", 97)})
    wait_for(lambda: not broker.events(), "the timeouts")
    assert sorted(missed(broker)) == sorted(warnings)


def test_progress_that_ends_in_failure_alerts_again(broker, app):
    event_id = app.notify("Downloading", value=("i", 40))
    broker.request("hide")
    app.notify("Download failed", replaces=event_id, value=("i", 40))
    assert banner(broker)["id"] == event_id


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
    assert missed(broker) == ["Hot"]
