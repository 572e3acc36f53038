"""What the Earlier page asks for, lists and erases."""

from datetime import datetime

from k230_notifications.shade.model.rows import EarlierRow, Heading
from k230_notifications.wire.errors import Refused
from tests.shade.samples import event


def batch(*ids, more=None, day=31):
    noon = datetime(2026, 12, day, 12).timestamp()
    entries = [event(number, timestamp=noon + number) for number in ids]
    return {"events": entries, "count": 500, "newest": 900, "next": more, "dropped": 0}


def listed(pages):
    return [row.entry["id"] for row in pages.rows(EarlierRow)]


def test_entries_are_grouped_by_the_day_on_which_they_came(pages):
    pages.tap("Earlier")
    pages.answer(batch(7, day=30, more=7))
    for older in (batch(8, 9, more=8), batch(1, day=25)):
        pages.tap("Show older")
        pages.answer(older)
    assert [row.title for row in pages.rows(Heading)] == ["Today", "Yesterday", "Fri 25 Dec"]
    assert listed(pages) == [9, 8, 7, 1]


def test_the_last_search_is_the_one_that_shows(pages):
    pages.tap("Earlier")
    pages.answer(batch(1, 2, 3))
    pages.tap("Search")
    for letter in "bus":
        pages.stack.page.field.insert(letter)
        pages.stack.page.typed()
    pages.answer(batch(1, 2))
    pages.answer(batch(2))
    assert [fields for _, fields in pages.sent] == [{}, {"words": "b"}, {"words": "bus"}]
    assert listed(pages) == [2]


def test_clear_erases_what_is_listed_and_only_once_undo_has_gone(pages):
    pages.hear(event(50))
    pages.tap("Earlier")
    pages.answer(batch(1, 2))
    pages.tap("Clear 2")
    assert listed(pages) == []
    pages.stack.undo()
    assert listed(pages) == [2, 1]
    pages.tap("Clear 2")
    pages.stack.show_toast(None)
    assert pages.sent[1:] == [("clear-earlier", {"ids": (2, 1), "through": 900})]
    pages.refuse(Refused("busy"))
    assert listed(pages) == [2, 1]


def test_what_is_not_listed_is_erased_only_when_the_person_says_so(pages):
    pages.tap("Earlier")
    pages.answer(batch(1, 2, more=1))
    pages.tap("Clear…")
    assert [option.label for option in pages.stack.menu.options] == ["Only the 2 listed", "All 500"]
    pages.tap("All 500")
    pages.stack.show_toast(None)
    assert pages.sent[-1] == ("clear-earlier", {"all": True, "through": 900})


def test_missed_entries_stay_listed_after_they_are_read(pages):
    pages.hear(missed=1, earlier=1)
    pages.tap("1 missed")
    pages.answer(batch(1))
    pages.hear(missed=0, earlier=2)
    assert pages.sent == [("earlier", {"unread": True})] and listed(pages) == [1]


def test_the_count_of_all_entries_leaves_out_those_already_cleared(pages):
    pages.tap("Earlier")
    pages.answer(batch(1, 2, more=1))
    open_menu = pages.rows(EarlierRow)[0].held
    open_menu.subject(*open_menu.detail)
    for label in ("Clear this one", "Clear…"):
        pages.tap(label)
    assert [option.label for option in pages.stack.menu.options] == ["Only the 1 listed", "All 499"]


def test_clear_is_disabled_while_the_list_is_not_the_answer_to_the_search(pages):
    pages.tap("Earlier")
    pages.answer(batch(1, 2))
    pages.tap("Search")
    page = pages.stack.page
    page.field.insert("bus")
    page.typed()
    page.submit()
    pages.refuse(Refused("busy"))
    assert listed(pages) == [2, 1] and page.buttons(pages.now)[-1].intent is None
