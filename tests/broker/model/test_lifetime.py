import math

import pytest

from k230_notifications.broker.model.events import BusName, Button, Priority, Reason, Urgency
from k230_notifications.broker.model.rules import Config, Effects, Rule
from k230_notifications.broker.model.windows import Windows
from tests.broker.model.world import MAIL, ROOT, World, app
from tools.lab.shell import checked_history

ONGOING = {"priority": Priority.CRITICAL, "ongoing": True}
OVER_DBUS = {"connection": BusName("bus", ":1.5")}


@pytest.fixture
def world():
    return World()


def test_a_preview_lasts_five_seconds_and_history_an_hour(world):
    event_id = world.send(MAIL)
    world.wait(4.9)
    assert world.preview()["id"] == event_id
    world.wait(0.2)
    assert (world.preview(), world.ids()) == (None, [event_id])
    world.wait(3594)
    assert world.ids() == [event_id]
    world.wait(1)
    assert world.ids() == []


def test_sleep_uses_up_a_senders_limit_but_neither_the_hour_nor_the_banner(world):
    lasting, brief = world.send(MAIL), world.send(MAIL, ttl=60)
    world.wait(7200, asleep=True)
    assert (world.preview()["id"], world.missed()) == (lasting, [brief])


@pytest.mark.parametrize("sender", [ROOT, app("Backup")])
def test_critical_urgency_never_expires_by_default(world, sender):
    event_id = world.send(sender, urgency=Urgency.CRITICAL)
    world.wait(30 * 86400)
    assert world.ids() == [event_id]


def test_a_senders_timeout_sets_its_banners_time_within_a_bound(world):
    world.send(app("Chat"), banner_seconds=10)
    world.wait(9)
    assert world.preview()["seconds"] == 10
    world.send(app("Chat"), banner_seconds=9999)
    world.wait(30)
    assert world.preview() is None


@pytest.mark.parametrize("jump", [-1e9, 2e9])
def test_a_clock_change_expires_and_reorders_nothing(world, jump):
    first = world.send(MAIL)
    world.now = world.now._replace(wall=world.now.wall + jump)
    second = world.send(MAIL)
    world.wait(1)
    assert world.ids() == [second, first]


def test_an_ongoing_event_keeps_its_preview_and_names_the_one_behind(world):
    alarm = world.send(ROOT, **ONGOING)
    world.wait(86400)
    mail = world.send(MAIL)
    assert (world.preview()["id"], world.state()["behind"]["id"]) == (alarm, mail)


def test_progress_alerts_once_unless_its_priority_rises(world):
    def update(**fields):
        world.send(MAIL, "copy", tag="t", quietly=True, **fields)

    update(progress=1)
    alert = world.preview()["alert"]
    update(progress=2)
    assert world.preview()["alert"] == alert
    world.wait(6)
    update(progress=3)
    assert world.preview() is None
    update(progress=4, priority=Priority.IMPORTANT)
    assert world.preview()["alert"] > alert


def test_it_sleeps_until_the_next_change_and_no_longer(world):
    assert world.model.seconds_to_next_change(world.now) == math.inf
    world.send(ROOT, **ONGOING)
    assert world.model.seconds_to_next_change(world.now) == math.inf
    world.send(MAIL, ttl=60)
    assert world.model.seconds_to_next_change(world.now) == 5
    world.wait(5)
    assert world.model.seconds_to_next_change(world.now) == 55


def test_the_keep_rule_leaves_a_copy_of_what_an_app_withdraws():
    world = World(Config(rules=(Rule(Effects(keep=True), app="chat"),)))
    event_id = world.send(app("Chat"), tag="t", **OVER_DBUS)
    world.model.close(world.model.history.get(event_id), Reason.WITHDRAWN, world.now)
    assert (world.ids(), world.preview()) == ([event_id], None)
    assert world.send(app("Chat"), tag="t", **OVER_DBUS) != event_id


@pytest.mark.parametrize("filler", ['"', "\\", "界"])
def test_the_fullest_history_fits_the_reply(world, filler):
    text = filler * 1000
    source = MAIL.source._replace(name='"' * 160, icon='"' * 160)
    for _ in range(64):
        event_id = world.send(
            MAIL._replace(source=source),
            text,
            body=text,
            private=False,
            buttons=(Button(text),) * 8,
        )
        world.model.update(event_id, error="target-unavailable")
    reply = checked_history(world.views.history(Windows(), world.now))
    assert reply["count"] == 64
    assert reply["events"][0]["body"].endswith(filler + "…")
