"""How events become cards, conversations and groups."""

import pytest

from k230_notifications.shade.model.intents import Verb
from k230_notifications.shade.model.rows import CardRow, Heading
from tests.shade.samples import event, preview


def cards(pages):
    return [[message["id"] for message in row.messages] for row in pages.rows(CardRow)]


def test_a_group_takes_the_place_of_its_first_card(pages):
    pages.hear(event(4), event(3, "Chat"), event(2), event(1, group="Chat"))
    wanted = ["source mail", "card 4", "card 2", "card 3", "group Chat", "card 1"]
    assert pages.keys(CardRow | Heading) == wanted


def test_an_impostor_joins_neither_the_group_nor_a_conversation_of_the_app_that_it_names(pages):
    impostor = event(1, summary="Ana") | {"source": "Mail (unverified)"}
    pages.hear(event(2, summary="Ana"), impostor)
    assert pages.keys(CardRow | Heading) == ["card 2", "card 1"]


def test_messages_with_one_summary_share_a_card_with_the_oldest_first(pages):
    pages.hear(*(event(n, summary=name) for n, name in [(4, "Ana"), (3, "Rui"), (1, "Ana")]))
    assert cards(pages) == [[1, 4], [3]]


@pytest.mark.parametrize(
    "difference",
    [{"source": "Chat"}, {"progress": 5}, {"actions": ["Delete"]}, {"priority": "critical"}],
)
def test_other_events_with_that_summary_stay_apart(pages, difference):
    pages.hear(event(2, summary="Ana", **difference), event(1, summary="Ana"))
    assert cards(pages) == [[2], [1]]


def test_a_conversation_stays_expanded_as_it_grows(pages):
    pages.hear(event(1, summary="Ana"))
    pages.perform(Verb.EXPAND, 1)
    pages.hear(event(2, summary="Ana"), event(1, summary="Ana"))
    assert [(row.key, row.expanded) for row in pages.rows(CardRow)] == [("card 1", True)]


def test_a_fold_hides_at_least_two_cards_and_no_critical_one(pages):
    pages.hear(*map(event, range(4)))
    assert len(cards(pages)) == 4
    critical = [event(number, priority="critical") for number in range(5)]
    pages.hear(*critical, event(8), event(9))
    assert len(cards(pages)) == 5
    pages.hear(*map(event, range(5)))
    assert len(cards(pages)) == 3
    pages.tap("Show 2 more")
    assert len(cards(pages)) == 5


def test_clearing_a_group_spares_ongoing_cards_and_other_groups(pages):
    pages.hear(event(1), event(2, dismissible=False), event(3), event(4, "Chat"))
    assert pages.home.cards.dismissible("source mail") == [1, 3]
    assert pages.home.cards.dismissible() == [1, 3, 4]


def test_a_card_looks_unread_until_the_shade_closes(pages):
    pages.hear(event(1, unread=True), event(2))
    pages.hear(event(1), event(2))
    assert [row.looks_unread for row in pages.rows(CardRow)] == [True, False]


def test_a_dismissed_card_comes_back_for_news_but_not_for_progress(pages):
    pages.hear(event(1), event(2, progress=1))
    pages.tap("Clear all")
    pages.hear(event(1, body="More"), event(2, body="More", progress=2))
    assert cards(pages) == [[1]]


def test_a_ring_is_listed_apart_and_stays_there_once_a_touch_has_silenced_it(pages):
    for ringing in (True, False):
        pages.hear(event(2), event(1), banners=[preview(1, ringing=ringing)])
        assert [row.key for row in pages.home.cards.ringing_rows()] == ["ring 1 1"]
        assert cards(pages) == [[2]]
