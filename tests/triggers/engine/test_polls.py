"""Polled alerts on a fake clock: how often they run, what they wait for, and their unsent cards."""

from datetime import timedelta
from types import SimpleNamespace

import pytest

from k230_notifications.triggers import (
    Account,
    Channel,
    Content,
    Device,
    Ids,
    NotificationType,
    Poll,
)
from tests.triggers.world import DAY, HOUR, MINUTE, World

pytestmark = pytest.mark.usefixtures("zone")
START = "2027-01-04 00:00"


def polled(fires=lambda context: True, **members):
    class Polled(NotificationType):
        id = "polled"
        trigger = Poll(timedelta(hours=12))

        def should_fire(self, context):
            assert not vars(self), "an instance was used twice"
            self.session = context.session
            checks.append(context.now.strftime("%d %H:%M"))
            return fires(context)

        def content(self, context):
            return Content("News", str(self.session))

    checks = Polled.checks = []
    return type("Polled", (Polled,), members)


def test_the_throttle_limits_checks_and_survives_restarts():
    kind = polled(lambda context: False)
    world = World(START, kind)
    world.run(HOUR)
    world.restart()
    world.run(HOUR)
    world.reboot(off_for=HOUR)
    world.run(DAY)
    assert kind.checks == ["04 00:00", "04 12:00", "05 00:00"]
    assert world.cards == []


def test_a_failed_check_advances_the_throttle_and_keeps_no_memory():
    def fail(context):
        context.memory["half"] = "done"
        raise SystemExit("no luck")

    world = World(START, kind := polled(fail))
    world.run(HOUR)
    world.restart()
    world.run(12 * HOUR)
    assert kind.checks == ["04 00:00", "04 12:00"]
    record = world.state.of("polled")
    assert (record.result, record.recall()) == ("failed: SystemExit: no luck", {})


def test_a_throttle_ignores_the_clock_and_distrusts_a_record_from_the_future():
    world = World(START, kind := polled())
    world.run(HOUR)
    world.set_clock("2098-01-01 00:00")
    world.run(11 * HOUR)
    world.set_clock("2027-01-04 12:00")
    world.reboot(off_for=MINUTE)
    world.run()
    assert kind.checks == ["04 00:00", "01 11:00", "04 12:01"]


def test_a_check_that_is_not_stored_changes_no_state():
    world = World(START, kind := polled(lambda _: False, trigger=Poll(timedelta(minutes=1), False)))
    before = world.state.copy()
    world.run(DAY)
    assert len(kind.checks) == 1441
    assert world.state.copy() == before


@pytest.mark.parametrize(("ids", "cards"), [(Ids.REPLACE, 1), (Ids.STACK, 3)])
def test_a_type_replaces_or_stacks_also_while_the_broker_is_away(ids, cards):
    world = World(START, polled(ids=ids))
    world.broker_is_up = False
    world.run(DAY)
    world.reboot(off_for=MINUTE)
    world.broker_is_up = True
    world.run()
    assert len(set(world.field("tag"))) == len(world.cards) == cards


def test_a_ttl_counts_from_the_firing_and_not_from_the_delivery():
    world = World(START, polled(ttl=timedelta(hours=1)))
    for away in (20 * MINUTE, 2 * HOUR):
        world.broker_is_up = False
        world.run(away)
        world.broker_is_up = True
        world.run(12 * HOUR - away - 1)
        world.sleep(1)
    assert world.field("ttl") == [40 * MINUTE]


def test_an_ongoing_card_is_checked_afresh_after_a_reboot_whatever_the_throttle():
    world = World(START, polled(channel=Channel("critical", ongoing=True)))
    world.run()
    world.reboot(off_for=MINUTE)
    world.run()
    assert world.times("%H:%M") == ["00:00", "00:01"]


def test_types_may_share_a_toggle_that_starts_off():
    kinds = [polled(id=name, toggle="pair", enabled_by_default=False) for name in "ab"]
    world = World(START, *kinds)
    world.run(HOUR)
    world.state.toggles["pair"] = True
    world.run()
    assert [kind.checks for kind in kinds] == [["04 01:00"]] * 2


def test_a_type_waits_for_the_network_while_the_others_run():
    needy, other = polled(id="needy", needs_network=True), polled()
    world = World(START, needy, other)
    world.online = False
    world.run(13 * HOUR)
    assert world.jobs["needy"].waits_for == "the network"
    world.online = True
    world.run()
    assert (needy.checks, other.checks) == (["04 13:00"], ["04 00:00", "04 12:00"])


def test_an_account_is_refreshed_before_each_use_and_awaited_without_using_up_the_throttle():
    sessions = iter([None, OSError("timed out"), "first", "second"])

    class Login(Account):
        def refresh(self):
            if isinstance(session := next(sessions), Exception):
                raise session
            return session

    world = World(START, kind := polled(account=Login()))
    world.run()
    assert world.jobs["polled"].waits_for == "a sign-in"
    world.run(13 * HOUR)
    assert kind.checks == ["04 00:10", "04 12:10"]
    assert world.field("body") == ["first", "second"]


def test_device_events_are_debounced_but_an_endless_run_still_gets_checks():
    batches = []
    trigger = Device("power_supply", debounce=timedelta(seconds=2))
    world = World(START, polled(lambda c: batches.append(len(c.devices)), trigger=trigger))
    world.run()
    for count in (5, 60):
        for _ in range(count):
            world.jobs["polled"].hear(SimpleNamespace(subsystem="power_supply"), world.now)
            world.jobs["polled"].hear(SimpleNamespace(subsystem="block"), world.now)
            world.run(0.5)
        world.run(DAY)
    assert batches == [0, 5, 40, 20]


def test_the_words_of_an_error_do_not_raise_the_cannot_run_card():
    def fires(context):
        raise RuntimeError("backup failed: cannot run: rsync")

    world = World(START, polled(fires))
    world.run(HOUR)
    assert "cannot run: rsync" in world.jobs["polled"].result and world.cards == []
