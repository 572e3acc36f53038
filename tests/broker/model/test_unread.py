"""What counts as read, when the owner counts as away, and what goes to the missed list."""

import pytest

from k230_notifications.broker.model.events import Urgency
from k230_notifications.broker.model.rules import Config, Effects, Rule
from k230_notifications.wire.errors import Refused
from tests.broker.model.world import MAIL, ROOT, STRANGER, World, app

HOUR, DAY = 3600, 86400

ABSENCES = {
    "dark": (lambda world: world.set_dark(True), lambda world: world.set_dark(False)),
    "dnd": (World.silence, World.unsilence),
    "locked": (
        lambda world: world.reading.leave("locked", DAY, world.now),
        lambda world: world.reading.come_back("locked"),
    ),
}


@pytest.fixture
def world():
    return World()


@pytest.mark.parametrize("reason", ABSENCES)
def test_the_hour_counts_only_while_the_owner_is_present(world, reason):
    leave, come_back = ABSENCES[reason]
    event_id = world.send(MAIL)
    world.wait(HOUR - 10)
    leave(world)
    world.wait(8 * HOUR)
    assert (world.ids(), world.state()["away"]) == ([event_id], [reason])
    come_back(world)
    world.wait(9)
    assert world.ids() == [event_id]
    world.wait(1)
    assert (world.ids(), world.missed()) == ([], [event_id])


def test_an_away_that_nobody_ends_lapses(world):
    world.reading.leave("idle", 12 * HOUR, world.now)
    world.wait(12 * HOUR - 1)
    assert world.state()["away"] == ["idle"]
    world.wait(1)
    assert world.state()["away"] == []


@pytest.mark.parametrize(("reason", "is_read"), [("dark", False), ("locked", False), ("dnd", True)])
def test_a_card_in_view_is_read_only_if_somebody_can_see_it(world, reason, is_read):
    event_id = world.send(MAIL)
    ABSENCES[reason][0](world)
    world.read(event_id)
    assert world.state()["unread"] == (not is_read)


def test_only_an_update_that_alerts_makes_it_unread_again(world):
    event_id = world.send(MAIL, tag="t", progress=1)
    world.read(event_id)
    world.send(MAIL, tag="t", progress=2, quietly=True)
    assert world.unread() == []
    world.send(MAIL, "done", tag="t")
    assert world.unread() == [event_id]


@pytest.mark.parametrize("fields", [{}, {"ttl": 3}, {"transient": True}])
def test_whatever_runs_out_unread_is_missed_and_nothing_else(world, fields):
    read, unread = world.send(app("Chat"), **fields), world.send(app("Chat"), **fields)
    world.read(read)
    world.wait(HOUR)
    assert (world.ids(), world.missed()) == ([], [unread])


def test_what_is_withdrawn_blocked_or_replaced_is_not_missed():
    world = World(Config(rules=(Rule(Effects(block=True), category="spam"),)))
    world.send(MAIL, category="spam")
    assert world.model.withdraw("mail", world.send(MAIL), world.now)
    world.send(MAIL, "first", tag="t")
    replaced = world.send(MAIL, "second", tag="t")
    world.wait(HOUR)
    assert world.missed() == [replaced]


def test_a_sender_can_withdraw_only_its_own_from_the_missed_list(world):
    first, second = world.send(MAIL, tag="t", ttl=1), world.send(MAIL, ttl=1)
    world.wait(1)
    assert not any(world.model.withdraw("other", each, world.now) for each in ("t", first))
    assert all(world.model.withdraw("mail", each, world.now) for each in ("t", second))
    assert world.missed() == []


def test_volume_steps_never_pile_up(world):
    world.silence()
    for value in range(10):
        world.send(app("Volume"), progress=value, ttl=2, level=True)
        world.wait(3)
    assert (world.ids(), world.missed()) == ([], [])


def test_a_tag_replaces_on_the_missed_list_too(world):
    other = world.send(ROOT, "Disk full", tag="disk", ttl=1)
    for percent in (97, 98, 99):
        latest = world.send(MAIL, f"Disk at {percent}%", tag="disk", ttl=1)
        world.wait(1)
    assert world.missed() == [other, latest]


@pytest.mark.parametrize(
    "flooder",
    [
        lambda n: STRANGER,
        lambda n: app(f"App {n}", "/bin/notify-send"),
        lambda n: app("Noisy", "/bin/notify-send"),
        lambda n: app("App", f"/tmp/{n}"),
    ],
)
def test_a_flood_pushes_only_its_own_off_the_missed_list(world, flooder, monkeypatch):
    monkeypatch.setattr("k230_notifications.broker.model.earlier.EARLIER", 1000)
    others = []
    for sender in [MAIL] * 600 + [app("Backup", "/bin/notify-send")] * 5:
        others.append(world.send(sender, ttl=1))
        world.wait(30)
    for number in range(1500):
        world.send(flooder(number), ttl=1)
    world.wait(HOUR)
    assert set(others) < set(world.missed())
    assert (world.state()["missed"], world.state()["dropped"]) == (1000, 605 + 1500 - 1000)


def test_the_missed_list_keeps_seven_days_and_says_what_it_dropped(world):
    world.send(MAIL, ttl=1)
    world.wait(7 * DAY)
    assert world.state()["missed"] == 1
    world.wait(1)
    assert (world.state()["missed"], world.state()["dropped"]) == (0, 1)
    world.reading.reset_dropped()
    assert world.state()["dropped"] == 0


def test_coming_back_shows_for_a_moment_how_many_arrived(world):
    world.send(MAIL)
    world.set_dark(True)
    for ttl in (None, None, 5):
        world.send(MAIL, ttl=ttl)
    world.wait(HOUR)
    assert world.state()["meanwhile"] == 0
    world.set_dark(False)
    assert (world.state()["meanwhile"], world.next_change()) == (3, 5)
    world.wait(5)
    assert world.state()["meanwhile"] == 0


def test_restore_goes_back_through_what_was_dismissed(world):
    first, second = world.send(MAIL, "first"), world.send(MAIL, "second")
    world.reading.dismiss_all(world.now)
    assert [world.reading.restore(world.now) for _ in range(2)] == [second, first]
    assert (set(world.ids()), world.unread()) == ({first, second}, [])
    with pytest.raises(Refused, match="event-gone"):
        world.reading.restore(world.now)


def test_a_snoozed_card_is_out_of_sight_until_it_alerts_again(world):
    event_id = world.send(MAIL)
    world.reading.snooze(event_id, 2 * HOUR, world.now)
    with pytest.raises(Refused, match="snoozed"):
        world.reading.opened(event_id, world.now)
    world.wait(2 * HOUR - 1)
    assert (world.ids(), world.missed(), len(world.cues())) == ([], [], 1)
    world.wait(1)
    assert (world.preview()["id"], world.unread(), len(world.cues())) == (event_id, [event_id], 1)


def test_a_banner_stays_under_the_pointer(world):
    event_id = world.send(MAIL)
    world.reading.hold(event_id, True, world.now)
    world.wait(60)
    assert world.preview()["id"] == event_id
    world.reading.hold(event_id, False, world.now)
    world.wait(2)
    assert world.preview() is None


def test_only_the_first_private_banners_card_offers_to_show_previews(world):
    world.send(MAIL, urgency=Urgency.LOW)
    first, _ = world.send(MAIL), world.send(MAIL)
    assert [event["id"] for event in world.state()["events"] if event["offer"]] == [first]
