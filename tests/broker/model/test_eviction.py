import pytest

from k230_notifications.broker.model.events import Priority, Urgency
from k230_notifications.wire.errors import Refused
from tests.broker.model.world import MAIL, REMINDER, ROOT, STRANGER, World, app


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


def test_what_is_read_goes_before_what_is_not(world):
    ids = [world.send(MAIL) for _ in range(63)]
    read = world.send(MAIL, priority=Priority.IMPORTANT)
    world.read(read)
    newest = world.send(MAIL)
    assert (set(world.ids()), world.missed()) == ({*ids, newest}, [])


def test_low_urgency_goes_before_normal_and_normal_before_important(world):
    important = [world.send(MAIL, priority=Priority.IMPORTANT) for _ in range(62)]
    normal, low = world.send(MAIL), world.send(app("News"), urgency=Urgency.LOW)
    for _ in range(3):
        world.send(MAIL, priority=Priority.IMPORTANT)
    assert world.missed() == [low, normal, important[0]]


@pytest.mark.parametrize("programs", [1, 200])
def test_low_urgency_under_many_names_pushes_out_nothing_important(world, programs):
    kept = [world.send(MAIL, priority=Priority.IMPORTANT) for _ in range(63)]
    kept.append(world.send(MAIL, **REMINDER))
    world.read(*kept)
    for number in range(200):
        world.send(app(f"App {number}", f"/bin/{number % programs}"), urgency=Urgency.LOW)
    assert (set(world.ids()), len(world.missed())) == (set(kept), 200)


def test_a_rung_reminder_outlasts_any_flood(world):
    reminder = world.send(MAIL, **REMINDER)
    for number in range(200):
        world.send(app(f"App {number}", f"/bin/{number}"), priority=Priority.CRITICAL)
    assert reminder in world.ids()


def test_without_a_flood_whoever_holds_most_makes_room(world):
    ids = []
    for sender in [app("Chat")] * 24 + [MAIL] * 40 + [app("Chat")]:
        ids.append(world.send(sender))
        world.wait(10)
    assert world.missed() == [ids[24]]


def test_each_topic_of_one_sender_has_its_own_share(world):
    def topic(name):
        return MAIL._replace(source=MAIL.source._replace(id=f"mail/{name}", parent=MAIL.source))

    bill = world.send(topic("bills"))
    for _ in range(150):
        world.send(topic("builds"))
    assert bill in world.ids()
