import pytest

from k230_notifications.broker.model.events import Priority
from k230_notifications.wire.errors import Refused
from tests.broker.model.world import MAIL, ROOT, STRANGER, World, app


@pytest.fixture
def world():
    return World()


def test_a_flood_evicts_its_own_events(world):
    others = [world.send(sender) for sender in [MAIL] * 30 + [app("Chat")] * 10]
    flood = [world.send(STRANGER) for _ in range(500)]
    assert set(world.ids()) == {*others, *flood[-24:]}


def test_a_newcomer_takes_room_from_the_flood(world):
    first = world.send(MAIL)
    flood = [world.send(STRANGER) for _ in range(100)]
    second = world.send(MAIL)
    assert set(world.ids()) == {first, second, *flood[-62:]}


def test_a_flood_under_ever_new_names_is_still_one_flood(world):
    chat = world.send(app("Chat", "/bin/chat"))
    for number in range(200):
        world.send(app(f"App {number}"))
    assert chat in world.ids()


def test_one_app_behind_a_shared_tool_spares_the_others(world):
    backup = world.send(app("Backup", "/bin/notify-send"))
    for _ in range(200):
        world.send(app("Noisy", "/bin/notify-send"))
    assert backup in world.ids()


def test_a_flood_from_ever_new_programs_spares_alarms(world):
    alarms = [world.send(ROOT, priority=Priority.IMPORTANT) for _ in range(5)]
    for number in range(200):
        world.send(app("App", f"/tmp/{number}"))
    assert set(alarms) < set(world.ids())


def test_within_one_sender_the_least_urgent_goes_first(world):
    urgent = world.send(MAIL, priority=Priority.CRITICAL)
    rest = [world.send(MAIL) for _ in range(64)]
    assert set(world.ids()) == {urgent, *rest[1:]}


def test_a_history_of_ongoing_events_refuses_all_but_their_updates(world):
    ids = [
        world.send(ROOT, tag=str(n), priority=Priority.CRITICAL, ongoing=True) for n in range(64)
    ]
    with pytest.raises(Refused, match="history-full"):
        world.send(ROOT, priority=Priority.CRITICAL)
    assert world.send(ROOT, "resolved", tag="7") == ids[7]
    world.send(MAIL)
    assert set(ids) - set(world.ids()) == {ids[7]}
