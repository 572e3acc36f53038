import pytest

from k230_notifications.shade.model import gestures
from k230_notifications.shade.model.gestures import SLOP, Gesture, Recognizer, Touchable


class Hand(Touchable):
    """A fake window that records a `Recognizer`'s gestures, and is also its long-press timer."""

    def __init__(self, *, takes_long_press=True):
        self.heard, self.armed, self.takes_long_press = [], False, takes_long_press
        self.recognizer = Recognizer(self, self.timer)

    def timer(self, ring):
        self.ring = ring
        return self

    def start(self, seconds):
        self.armed = True

    def stop(self):
        self.armed = False

    def rest(self):
        if self.armed:
            self.ring()

    def tapped(self, gesture):
        self.heard.append(("tap", gesture.x))

    def swiped(self, gesture):
        self.heard.append(("swipe", gesture.distance))

    def held(self, gesture):
        self.heard += [("hold", gesture.x)] * self.takes_long_press
        return self.takes_long_press


def drag(*steps):
    """Return a finished gesture. Each step is x, y and the seconds taken to get there."""
    gesture, now = Gesture(0, 0, 0), 0
    for x, y, seconds in steps:
        now += seconds
        gesture.move(x, y, now)
    gesture.lift(now)
    return gesture


def test_a_thumb_may_wander_in_a_tap():
    hand = Hand()
    hand.recognizer.down(1, 100, 100, 0)
    hand.recognizer.move(1, 100 + SLOP, 100, 0.1)
    hand.recognizer.up(1, 0.2)
    assert hand.heard == [("tap", 100)]


def test_a_second_finger_is_ignored():
    hand = Hand()
    hand.recognizer.down(1, 100, 100, 0)
    hand.recognizer.down(2, 300, 100, 0)
    hand.recognizer.move(2, 500, 100, 0.1)
    hand.recognizer.up(2, 0.1)
    hand.recognizer.up(1, 0.2)
    assert hand.heard == [("tap", 100)]


def test_a_cancelled_touch_and_one_that_landed_elsewhere_do_nothing():
    hand = Hand()
    hand.recognizer.up(1, 0)
    hand.recognizer.down(1, 100, 100, 0)
    hand.recognizer.move(1, 400, 100, 0.1)
    hand.recognizer.up(1, None)
    hand.rest()
    assert hand.heard == []


@pytest.mark.parametrize(("taken", "heard"), [(True, "hold"), (False, "tap")])
def test_a_long_press_that_means_nothing_is_a_slow_tap(taken, heard):
    hand = Hand(takes_long_press=taken)
    hand.recognizer.down(1, 100, 100, 0)
    hand.rest()
    hand.recognizer.up(1, 1)
    assert hand.heard == [(heard, 100)]


def test_a_drag_is_never_a_long_press():
    hand = Hand()
    hand.recognizer.down(1, 100, 100, 0)
    hand.recognizer.move(1, 150, 100, 0.1)
    hand.rest()
    hand.recognizer.up(1, 1)
    assert hand.heard == [("swipe", 50)]


@pytest.mark.parametrize(
    ("steps", "dismisses"),
    [
        ([(200, 0, 1)], True),
        ([(-200, 0, 1)], True),
        ([(100, 0, 1)], False),
        ([(60, 0, 0.03)], True),  # a flick
        ([(25, 0, 0.01)], False),  # a twitch
        ([(400, 0, 1), (400, 0, 0.2), (250, 0, 0.11)], False),  # flicked back
    ],
)
def test_what_dismisses_a_card(steps, dismisses):
    assert gestures.dismisses_card(drag(*steps)) == dismisses


def test_an_ongoing_card_gives_only_a_little():
    far = drag((2000, 0, 1))
    assert gestures.card_offset(far, dismissible=True) == 2000
    assert 0 < gestures.card_offset(far, dismissible=False) <= gestures.RESISTANCE


@pytest.mark.parametrize(
    ("to", "in_feed", "at_end", "result"),
    [
        ((50, 10), True, False, "swipe"),
        ((0, -50), True, False, "scroll"),
        ((0, 50), True, True, "scroll"),
        ((0, -50), True, True, "close"),
        ((0, -50), False, False, "close"),
    ],
)
def test_what_a_drag_does_in_the_shade(to, in_feed, at_end, result):
    assert gestures.drag_in_shade(drag((*to, 1)), in_feed=in_feed, at_end=at_end) == result


@pytest.mark.parametrize(
    ("to", "hides", "opens"),
    [((150, 0), True, False), ((0, -40), True, False), ((0, 150), False, True), ((0, 60), 0, 0)],
)
def test_what_a_swipe_does_on_a_banner(to, hides, opens):
    gesture = drag((*to, 1))
    assert (gestures.hides_banner(gesture), gestures.opens_shade(gesture)) == (hides, opens)


def test_a_right_click_never_ends_as_a_tap():
    hand = Hand(takes_long_press=False)
    hand.recognizer.down("pointer", 100, 100, 0)
    hand.recognizer.right_click()
    hand.recognizer.up("pointer", 0.1)
    assert hand.heard == []


@pytest.mark.parametrize(
    ("steps", "completes"),
    [
        ([(200, 20, 0.2), (380, -30, 0.2)], True),
        ([(300, 0, 0.02)], False),  # a flick
        ([(400, 0, 0.2), (100, 0, 0.2)], False),  # there and back
        ([(200, 150, 0.2), (400, 0, 0.2)], False),  # by a detour
    ],
)
def test_a_slide_must_go_straight_to_the_end(steps, completes):
    assert gestures.completes_slide(drag(*steps), travel=400) == completes


@pytest.mark.parametrize(
    ("end", "leaves"), [((40, -250), True), ((0, -150), False), ((200, -250), False)]
)
def test_only_a_long_straight_swipe_leaves_the_glance(end, leaves):
    assert gestures.leaves_glance(drag((*end, 0.05))) == leaves


@pytest.mark.parametrize("other_lands", ["before", "meanwhile"])
def test_several_contacts_at_once_neither_slide_nor_leave(other_lands):
    hand, swipes = Hand(), []
    hand.swiped = swipes.append
    if other_lands == "before":
        hand.recognizer.down(0, 0, 0, 0)
        hand.recognizer.down(2, 300, 300, 0)
        hand.recognizer.up(0, 0)
    hand.recognizer.down(1, 0, 900, 0)
    if other_lands == "meanwhile":
        hand.recognizer.down(2, 300, 300, 0)
        hand.recognizer.up(2, 0)
    hand.recognizer.move(1, 0, 100, 0.3)
    hand.recognizer.up(1, 0.3)
    assert swipes[0].crowded and not gestures.leaves_glance(swipes[0])
