"""What the broker is told, and when, as the person acts on cards and changes their mind."""

import pytest

from k230_notifications.shade.model.intents import Verb
from k230_notifications.shade.model.rows import CardRow
from k230_notifications.wire.errors import Refused
from tests.shade.samples import event


@pytest.fixture(autouse=True)
def two_cards(pages):
    pages.hear(event(1, reply=""), event(2, actions=["Yes"]))


def listed(pages):
    return [each["id"] for each in pages.home.cards.listed()]


def chat(*ids, **fields):
    return [event(n, summary="Ana", body=f"Line {n}", **({"reply": ""} | fields)) for n in ids]


def test_an_undone_dismissal_never_reaches_the_broker(pages):
    pages.tap("Clear all")
    assert listed(pages) == []
    pages.stack.undo()
    pages.stack.show_toast(None)
    assert listed(pages) == [1, 2] and pages.sent == []


def test_only_the_last_dismissal_can_be_undone(pages):
    pages.perform(Verb.DISMISS, 1)
    pages.perform(Verb.DISMISS, 2)
    pages.stack.undo()
    assert listed(pages) == [2] and pages.sent == [("dismiss-all", {"ids": [1]})]


def test_a_card_that_got_news_is_not_dismissed(pages):
    pages.tap("Clear all")
    pages.hear(event(1, body="Wait!"), event(2))
    pages.stack.show_toast(None)
    assert pages.sent == [("dismiss-all", {"ids": [2]})]


def test_a_card_that_could_not_be_dismissed_comes_back(pages):
    pages.perform(Verb.DISMISS, 1)
    pages.stack.show_toast(None)
    pages.refuse(Refused("busy"))
    assert listed(pages) == [1, 2]


def test_a_button_is_pressed_once_and_only_if_it_is_what_was_seen(pages):
    pages.perform(Verb.PRESS, 2, (0, "No"))
    assert pages.stack.toast.message == "That button has gone"
    pages.perform(Verb.PRESS, 2, (0, "Yes"))
    pages.perform(Verb.PRESS, 2, (0, "Yes"))
    assert pages.sent == [("invoke", {"id": 2, "index": 0})]


def test_a_conversation_is_copied_snoozed_and_dismissed_as_one(pages):
    pages.hear(*chat(4, 3))
    pages.perform(Verb.MENU, 4)
    pages.tap("Copy text")
    assert pages.copied == "Ana\nLine 3\nLine 4"
    pages.perform(Verb.MENU, 4)
    pages.tap("Snooze for an hour")
    pages.answer()
    pages.stack.undo()
    sent = [(name, fields["id"]) for name, fields in pages.sent]
    assert sent == [("snooze", 3), ("snooze", 4), ("unsnooze", 3), ("unsnooze", 4)]
    pages.perform(Verb.DISMISS, 4)
    assert listed(pages) == []


@pytest.mark.parametrize(
    ("reply", "after"),
    [("", [("dismiss-all", {"ids": [3]})]), (None, [])],
    ids=["chat", "question"],
)
def test_a_button_settles_a_whole_chat_but_only_the_newest_question(pages, reply, after):
    pages.hear(*chat(4, 3, actions=["OK"], reply=reply))
    pages.perform(Verb.PRESS, 4, (0, "OK"))
    pages.answer()
    assert pages.sent == [("invoke", {"id": 4, "index": 0}), *after]


def test_a_reply_that_fails_keeps_its_draft(pages):
    pages.perform(Verb.REPLY, 1)
    pages.stack.page.field.insert("On my way")
    pages.stack.page.submit()
    pages.refuse(Refused("app-unavailable"))
    pages.stack.back()
    pages.perform(Verb.REPLY, 1)
    assert pages.sent == [("reply", {"id": 1, "text": "On my way"})]
    assert pages.stack.page.field.text == "On my way"


def test_a_look_alike_that_arrives_does_not_get_the_reply(pages):
    pages.hear(*chat(3))
    pages.perform(Verb.REPLY, 3)
    pages.stack.page.field.insert("Yes")
    pages.hear(*chat(4, 3))
    pages.stack.page.submit()
    assert pages.sent == [("reply", {"id": 3, "text": "Yes"})]


def test_a_draft_follows_its_conversation_and_goes_to_the_newest_message(pages):
    pages.hear(*chat(3))
    pages.perform(Verb.REPLY, 3)
    pages.stack.page.field.insert("Yes")
    # Ana's message has closed, and one from Rui has come
    pages.hear(event(5, summary="Rui", reply=""))
    assert pages.stack.page.field_label == "Reply to Ana"
    assert [row.newest["id"] for row in pages.rows(CardRow)] == [3]
    pages.hear(*chat(6), event(5, summary="Rui", reply=""))
    pages.stack.back()
    pages.perform(Verb.REPLY, 6)
    pages.stack.page.submit()
    pages.answer()
    assert pages.sent == [("reply", {"id": 6, "text": "Yes"})]
    pages.perform(Verb.REPLY, 6)
    assert pages.stack.page.field.text == ""
