from k230_notifications.shade.model.listing import Listing
from k230_notifications.shade.model.rows import Card
from tests.shade.samples import event, state


def listing_of(*events, **fields):
    listing = Listing()
    listing.update(state(*events, **fields))
    return listing


def keys(listing):
    return [row.key for row in listing.rows(0)]


def cards(listing):
    return [row for row in listing.rows(0) if isinstance(row, Card)]


def test_a_group_takes_the_place_of_its_first_card():
    listing = listing_of(event(4), event(3, "Chat"), event(2), event(1, group="Chat"))
    assert keys(listing) == ["source mail", "card 4", "card 2", "card 3", "group Chat", "card 1"]


def test_an_impostor_does_not_join_the_app_that_it_names():
    impostor = event(1) | {"source": "Mail (unverified)"}
    assert keys(listing_of(event(2), impostor)) == ["card 2", "card 1"]


def test_a_fold_hides_at_least_two_cards_and_no_critical_one():
    assert len(cards(listing_of(*map(event, range(4))))) == 4
    listing = listing_of(*map(event, range(5)))
    assert len(cards(listing)) == 3
    listing.unfolded.add("source mail")
    assert len(cards(listing)) == 5
    critical = [event(number, priority="critical") for number in range(5)]
    assert len(cards(listing_of(*critical, event(8), event(9)))) == 5


def test_clearing_a_group_spares_ongoing_cards_and_other_groups():
    listing = listing_of(event(1), event(2, dismissible=False), event(3), event(4, "Chat"))
    assert listing.dismissible("source mail") == [1, 3]
    assert listing.dismissible() == [1, 3, 4]


def test_a_card_looks_unread_until_the_shade_closes():
    listing = listing_of(event(1, unread=True), event(2))
    listing.update(state(event(1), event(2)))
    assert [card.unread for card in cards(listing)] == [True, False]


def test_a_dismissed_card_comes_back_for_news_but_not_for_progress():
    listing = listing_of(event(1), event(2, progress=1))
    listing.set_aside([1, 2])
    listing.update(state(event(1, body="More"), event(2, body="More", progress=2)))
    assert keys(listing) == ["card 1"]


def test_the_last_missed_entry_stays_while_it_is_being_read():
    listing = listing_of(missed=1)
    listing.missed.add({"events": [event(7)], "newest": 1, "next": None, "dropped": 2})
    listing.update(state(missed=0))
    assert keys(listing) == ["missed", "missed 7", "missed dropped"]
    listing.missed.shut()
    assert keys(listing) == []
