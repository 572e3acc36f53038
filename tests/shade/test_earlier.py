"""The Earlier page, which lists past notifications, against the real broker."""

from tools.lab import wait_for


def miss(broker, count):
    for number in range(count):
        broker.emit(f"Lost {number}", f"Text {number}", ttl=0.01, quiet=True)
    wait_for(lambda: broker.state()["missed"] == count, "them to be missed")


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
    for name in ("Clear", "Undo", "Clear"):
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
    for name in ("Clear", "All 60", "Undo"):
        person.tap(name)
    person.aim("Clear")
    person.pointer.wheel(200)
    person.tap("Show older")
    person.wait_until_gone("Show older")
    person.pointer.wheel(200)
    person.find("Lost 0")
    person.tap("Clear")
    shade.order("close")
    wait_for(lambda: kept(broker) == [], "the list to be erased")
