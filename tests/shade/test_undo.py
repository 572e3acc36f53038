"""What the broker is told, and when, as the person acts and changes their mind."""

import pytest

from k230_notifications.shade.model.contents import Contents
from k230_notifications.shade.model.intents import Intent, Verb
from k230_notifications.shade.panel.actions import Actions
from k230_notifications.wire.errors import Refused
from tests.shade.samples import event, state


class Surroundings:
    """The broker and the window, to the actions."""

    def __init__(self):
        self.contents, self.calls, self.answers = Contents({}), [], []
        self.actions = Actions(self.contents, self, self)
        self.announce = self.contents.toasts.show

    def request(self, call, done=None, failed=None):
        self.calls.append((call[0], *call[1].values()))
        self.answers.append((done, failed))

    def activation_token(self, then):
        then("token")

    def changed(self):
        pass

    def perform(self, *intent):
        self.actions.perform(Intent(*intent))

    def listed(self):
        return [each["id"] for each in self.contents.listing.listed()]


@pytest.fixture
def shade():
    shade = Surroundings()
    shade.contents.listing.update(state(event(1, reply=""), event(2, actions=["Yes"]), missed=2))
    return shade


def test_an_undone_dismissal_never_reaches_the_broker(shade):
    shade.perform(Verb.CLEAR)
    assert shade.listed() == []
    shade.contents.toasts.undo()
    shade.announce(None)
    assert shade.listed() == [1, 2] and shade.calls == []


def test_only_the_last_dismissal_can_be_undone(shade):
    shade.perform(Verb.DISMISS, 1)
    shade.perform(Verb.DISMISS, 2)
    shade.contents.toasts.undo()
    assert shade.listed() == [2] and shade.calls == [("dismiss", 1)]


def test_a_card_that_got_news_is_not_dismissed(shade):
    shade.perform(Verb.CLEAR)
    shade.contents.listing.update(state(event(1, body="Wait!"), event(2)))
    shade.announce(None)
    assert shade.calls == [("dismiss", 2)]


def test_a_card_that_could_not_be_dismissed_comes_back(shade):
    shade.perform(Verb.DISMISS, 1)
    shade.announce(None)
    shade.answers[0][1](Refused("busy"))
    assert shade.listed() == [1, 2]


def test_a_button_is_pressed_once_and_only_if_it_is_what_was_seen(shade):
    shade.perform(Verb.PRESS, 2, (0, "No"))
    assert shade.contents.toasts.current.message == "That button has gone"
    shade.perform(Verb.PRESS, 2, (0, "Yes"))
    shade.perform(Verb.PRESS, 2, (0, "Yes"))
    assert shade.calls == [("invoke", 2, 0, "token")]


def test_clearing_the_missed_list_spares_what_came_since_it_opened(shade):
    shade.contents.listing.missed.add({"events": [], "newest": 41, "next": None, "dropped": 0})
    shade.perform(Verb.CLEAR_MISSED)
    assert shade.calls == []
    shade.announce(None)
    assert shade.calls == [("clear-missed", 41)]


def test_a_reply_that_fails_keeps_its_draft(shade):
    shade.perform(Verb.REPLY, 1)
    shade.contents.field.insert("On my way")
    shade.perform(Verb.SUBMIT)
    shade.answers[0][1](Refused("app-unavailable"))
    shade.contents.back()
    shade.perform(Verb.REPLY, 1)
    assert shade.calls == [("reply", 1, "On my way")] and shade.contents.field.text == "On my way"
