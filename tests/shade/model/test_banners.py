import pytest

from k230_notifications.shade.model.banners import BannerQueue, BannerReading, TapGuard


def preview(event_id, **fields):
    words = {"name": "Mail", "summary": "Hello", "body": "", "kind_label": "New notification"}
    flags = dict.fromkeys(("private", "public", "ongoing", "ringing"), False)
    rest = {"kind": "notification", "seconds": 5.0, "progress": None}
    buttons = {"actions": [], "ring_actions": []}
    return {"id": event_id, "alert": event_id, **words, **flags, **rest, **buttons, **fields}


def shown(queue):
    return [each.preview["id"] for each in queue.shown]


def test_a_newcomer_passes_an_ongoing_banner_but_not_one_that_rings():
    queue, ongoing, call = BannerQueue(), preview(1, ongoing=True), preview(3, ringing=True)
    queue.update([ongoing])
    queue.update([ongoing, preview(2)])
    assert shown(queue) == [2, 1]
    queue.update([call, ongoing])
    queue.update([call, ongoing, preview(4)])
    assert shown(queue) == [3, 4, 1]


def test_a_hidden_banner_returns_only_when_it_alerts_again():
    queue = BannerQueue()
    queue.update([preview(1)])
    queue.hide(preview(1))
    queue.update([preview(1, summary="Reworded")])
    assert shown(queue) == []
    queue.update([preview(1, alert=2)])
    assert shown(queue) == [1]


def test_what_came_meanwhile_is_counted_and_says_no_more():
    queue = BannerQueue()
    queue.update([], meanwhile=3)
    [(count, _)] = queue.shown
    assert (count["summary"], count["private"]) == ("3 new notifications", True)


def test_a_call_and_a_critical_banner_outlast_the_passing_ones():
    queue = BannerQueue()
    call, rung = (preview(id, kind=kind, seconds=None) for id, kind in ((1, "call"), (2, "alarm")))
    queue.update([call, rung, preview(3, seconds=None), preview(4)], meanwhile=1)
    queue.hide_passing()
    assert sorted(shown(queue)) == [1, 3]


@pytest.mark.parametrize(
    ("change", "summary"),
    [({"ringing": False}, "Secret"), ({"alert": 9}, "Hello"), ({"name": "Notification"}, "Hello")],
)
def test_revealed_text_lasts_until_the_broker_words_the_banner_anew(change, summary):
    queue, private = BannerQueue(), preview(1, private=True, ringing=True)
    queue.update([private])
    queue.expand(preview(1, summary="Secret"))
    queue.update([private | change])
    assert queue.shown[0].preview["summary"] == summary


def test_the_count_does_not_cover_an_alarm_that_was_just_silenced():
    queue = BannerQueue()
    queue.update([preview(1, ringing=True, actions=["Snooze"])])
    queue.update([preview(1, actions=["Snooze"])], meanwhile=1)
    assert shown(queue)[0] == 1


def test_only_what_has_been_still_takes_a_tap():
    guard = TapGuard()
    guard.place(["old"], 0)
    guard.place(["old", "new"], 1)
    assert guard.allows("old", 1.1) and not guard.allows("new", 1.1)
    assert guard.allows("new", 1.5) and not guard.allows("absent", 9)


@pytest.mark.parametrize(
    ("fields", "frames", "read"),
    [
        ({}, [0.1, 4.6, 4.9], [1]),
        ({}, [0.1, 3], []),  # the screen went off
        ({}, [4.6], []),  # the screen came on only at the end
        ({"private": True}, [0.1, 4.6], []),
        ({"seconds": None}, [0.1, 600], []),
    ],
)
def test_a_public_banner_is_read_once_if_it_was_shown_early_and_late(fields, frames, read):
    reading = BannerReading()
    reading.place([preview(1, **fields)], 0)
    assert [each for now in frames for each in reading.frame_shown(now)] == read


def test_a_banner_that_was_covered_starts_its_time_again():
    reading = BannerReading()
    for now, on_top in ((0, 1), (1, 2), (2, 1)):
        reading.place([preview(on_top)], now)
        reading.frame_shown(now)
    assert reading.frame_shown(4.6) == [] and reading.next_check == 6.5
