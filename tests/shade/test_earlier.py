"""The Earlier page, which lists past notifications, against the real broker."""

from tools.lab import wait_for
from tools.lab.shade import look


def miss(broker, count):
    for number in range(count):
        broker.emit(f"Lost {number}", f"Text {number}", ttl=0.01, quiet=True)
    wait_for(lambda: broker.state()["missed"] == count, "them to be missed")


def miss_one_more(broker):
    before = broker.state()["earlier"]
    broker.emit("Unseen", ttl=0.01, quiet=True)
    wait_for(lambda: broker.state()["earlier"] > before, "it to be missed")


def kept(broker):
    return sorted(entry["summary"] for entry in broker.request("earlier")["events"])


def test_a_missed_entry_shows_its_text_and_stays_once_it_is_read(broker, shade, person):
    body = "\n".join(f"Line {number}" for number in range(16))
    broker.emit("Report", body, link="https://example.org/report", ttl=0.01, quiet=True)
    shade.order("open")
    person.tap("1 missed")
    short = person.find("Report")
    assert short.description == body and "Today" in person.names()
    person.tap("Report")
    wait_for(lambda: person.find("Report").box[3] > 2 * short.box[3], "its whole text")
    wait_for(lambda: broker.state()["missed"] == 0, "it to be read")
    person.tap("example.org")
    person.find("Open")
    assert kept(broker) == ["Report"]


def test_a_card_that_was_just_swiped_away_is_found_and_put_back(broker, shade, person):
    broker.emit("Door code", "4711")
    shade.order("open")
    person.swipe("Door code")
    person.find("All caught up")
    person.tap("Earlier")
    person.find("Today")
    person.pointer.down(*person.aim("Door code"))
    person.find("Copy text")
    person.pointer.up()
    person.tap("Put back among the cards")
    person.find("Clear all")
    assert person.find("Door code").description == "4711"


def test_clear_erases_what_a_search_lists_and_spares_the_rest_and_the_cards(broker, shade, person):
    miss(broker, 3)
    broker.emit("Live card")
    shade.order("open")
    for name in ("Earlier", "Search"):
        person.tap(name)
    person.find("Done")
    person.type("text 1\n")
    person.wait_until_gone("Lost 2")
    for name in ("Clear 1", "Undo", "Clear 1"):
        person.tap(name)
    person.find("Nothing matches “text 1”")
    shade.order("close")
    wait_for(lambda: kept(broker) == ["Lost 0", "Lost 2"], "the entry to be erased")
    assert broker.summaries() == ["Live card"]


def test_a_long_list_comes_in_batches_and_can_be_cleared_whole(broker, shade, person):
    miss(broker, 60)
    shade.order("open")
    person.tap("Earlier")
    person.find("Lost 59")
    person.pointer.wheel(200)
    person.find("Show older")
    for name in ("Clear…", "All 60", "Undo"):
        person.tap(name)
    person.aim("Clear…")
    person.pointer.wheel(200)
    person.tap("Show older")
    person.wait_until_gone("Show older")
    person.pointer.wheel(200)
    person.find("Lost 0")
    person.tap("Clear 60")
    shade.order("close")
    wait_for(lambda: kept(broker) == [], "the list to be erased")


def test_clear_spares_an_entry_that_arrived_during_the_tap(broker, shade, person):
    miss(broker, 2)
    shade.order("open")
    person.tap("Earlier")
    person.aim("Lost 1")
    person.pointer.down(*person.aim("Clear 2"))
    miss_one_more(broker)
    person.find("Clear 3")  # the rows stay still during a touch, but the footer does not
    person.pointer.up()
    person.find("Undo")
    shade.order("close")
    wait_for(lambda: "Lost 1" not in kept(broker), "the entries to be erased")
    assert kept(broker) == ["Unseen"]


def test_all_spares_an_entry_that_arrived_after_the_menu_counted(lab, broker, shade, person):
    def behind_the_menu():
        """A screen reader is told only of the menu, but the list's top shows dimly above it."""
        return look(lab).rows(100, 400)

    miss(broker, 60)
    shade.order("open")
    person.tap("Earlier")
    person.aim("Lost 59")
    person.tap("Clear…")
    person.aim("All 60")
    before = wait_for(lambda: (now := behind_the_menu()) == behind_the_menu() and now, "the menu")
    miss_one_more(broker)
    wait_for(lambda: behind_the_menu() != before, "the shade to list it")
    person.tap("All 60")
    person.find("Undo")
    shade.order("close")
    wait_for(lambda: len(kept(broker)) < 2, "the entries to be erased")
    assert kept(broker) == ["Unseen"]


def test_all_spares_the_entries_outside_the_search(broker, shade, person):
    miss(broker, 60)
    miss_one_more(broker)
    shade.order("open")
    for name in ("Earlier", "Search"):
        person.tap(name)
    person.find("Done")
    person.type("lost\n")
    person.wait_until_gone("Unseen")
    for name in ("Clear…", "All 60"):
        person.tap(name)
    person.find("60 cleared")
    shade.order("close")
    wait_for(lambda: kept(broker) == ["Unseen"], "the entries to be erased")
