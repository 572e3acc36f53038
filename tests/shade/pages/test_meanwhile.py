"""A reply or a dismissal applies to what the owner saw, even if the cards have since changed."""

from k230_notifications.shade.model.intents import Verb
from tests.shade.samples import event


def message(number, name):
    return event(number, summary=name, reply="")


def start_a_reply(pages):
    pages.hear(message(3, "Ana"))
    pages.perform(Verb.REPLY, 3)
    pages.stack.page.field.insert("Love you")


def test_a_reply_waits_if_its_card_now_names_somebody_else(pages):
    start_a_reply(pages)
    pages.hear(message(3, "The boss"))
    pages.stack.page.submit()
    assert pages.sent == [] and "may have changed" in pages.stack.toast.message
    pages.stack.page.submit()
    assert pages.sent == [("reply", {"id": 3, "text": "Love you"})]


def test_a_draft_waits_for_its_conversation_while_the_field_is_closed(pages):
    start_a_reply(pages)
    pages.stack.back()
    pages.hear(message(4, "Ana"), message(5, "Rui"))  # Ana's message 3 was replaced by 4
    pages.perform(Verb.REPLY, 5)
    assert pages.stack.page.field.text == ""
    pages.stack.back()
    pages.perform(Verb.REPLY, 4)
    assert pages.stack.page.field.text == "Love you"


def test_a_message_that_came_during_the_swipe_is_not_dismissed(pages):
    pages.hear(message(4, "Ana"), message(3, "Ana"))
    pages.perform(Verb.DISMISS, 3)  # the list froze during the swipe, so 4 was never shown
    pages.stack.show_toast(None)
    assert pages.sent == [("dismiss-all", {"ids": [3]})]
