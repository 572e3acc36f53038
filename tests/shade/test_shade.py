"""The open shade, used by pointer and keyboard, and read as a screen reader would."""

import time

import pytest

from k230_notifications.shade import control
from tools.lab import wait_for
from tools.lab.pointer import RIGHT
from tools.lab.shade import BLACK, CARD, UNREAD_MARK, drawn, gone, look, png


def summaries(person):
    return [card.name.partition(": ")[2] for card in person.cards()]


def shows(person, *wanted):
    wait_for(lambda: summaries(person) == list(wanted), f"the cards {wanted}")


def open_empty(shade, person):
    """The footer may show before the broker's state comes, but until then it does nothing."""
    shade.order("open")
    person.find("All caught up")


def await_changes_under_a_finger(broker, person):
    """The rows stay still during a touch, but the footer does not, so change a switch there."""
    broker.request("dnd", mode="on")
    wait_for(lambda: person.find("Do Not Disturb").checked, "the switch")


def fill(broker, count):
    for number in range(count):
        broker.emit(f"Card {number}", group=f"Group {number}")


def test_it_is_pulled_down_and_pushed_up(lab, broker, shade, person):
    broker.emit("Unseen", quiet=True)
    wait_for(lambda: look(lab).count(UNREAD_MARK) > 50, "the edge, which carries the mark")
    person.pointer.swipe(284, 5, 0, 500)
    person.find("Unseen")
    wait_for(lambda: look(lab).count(BLACK) > 0.8 * 568 * 1232, "true black")
    person.pointer.swipe(284, 900, 0, -400)
    person.wait_until_gone("Unseen")


def test_escape_gives_the_keyboard_back(lab, sway, broker, shade, person):
    typed = lab.write("typed", "")
    sway.open_window("editor", "sh", "-c", f"stty -icanon; echo >{typed}.ready; cat >{typed}")
    wait_for((lab.root / "typed.ready").exists, "the terminal")
    shade.order("toggle")
    person.find("All caught up")
    person.await_keyboard()
    person.press("a", "Escape")
    person.wait_until_gone("All caught up")
    wait_for(lambda: person.press("b") or typed.read_text(), "a key")
    assert set(typed.read_text()) == {"b"}


def test_a_card_has_all_its_parts_and_every_target_fits_a_thumb(lab, broker, shade, person):
    lab.run("notify-send", "-a", "Chat", "<b>Not bold</b>", "&lt;i&gt;nor this")
    body = "First line\nSecond line\nThird line"
    broker.emit("Copying", body, progress=40, actions=["Stop", "Pause"], image="folder")
    shade.order("open")
    card = person.find("Copying")
    assert (card.name, card.description) == ("Mail: Copying", body)
    assert person.find("Chat (unverified): <b>Not bold</b>").description == "<i>nor this"
    assert {"40%", "Stop", "Pause", "Expand"} <= set(person.names())
    buttons = [item for item in person.reader.items() if item.role.endswith("button")]
    assert len(buttons) >= 10 and all(min(item.box[2:]) >= 99 for item in buttons)
    person.tap("Expand")
    person.find("Collapse")
    assert person.find("Copying").box[3] > card.box[3]


def test_a_button_that_fails_offers_a_retry(broker, shade, person):
    broker.emit("Question", actions=["No", "Yes"])
    shade.order("open")
    person.tap("Yes")
    person.find("The app is not running")
    notices = broker.listen()
    person.tap("Retry")
    notice = next(notices)
    assert notice["index"] == 1 and notice["activation_token"]
    person.find("All caught up")


def test_a_tap_on_a_card_focuses_its_window_and_closes_the_shade(sway, broker, shade, person):
    window = sway.open_window("mail")
    sway.open_window("other")
    broker.emit("Look", target=window)
    shade.order("open")
    person.tap("Look")
    person.wait_until_gone("Clear all")
    assert sway.focused() == window


def test_a_swipe_dismisses_and_can_be_undone(broker, shade, person):
    for summary in ("Keep", "Drop"):
        broker.emit(summary)
    shade.order("open")
    person.swipe("Keep")
    shows(person, "Drop")
    person.tap("Undo")
    shows(person, "Drop", "Keep")
    person.swipe("Drop", dx=60)
    person.swipe("Drop", dx=-240)
    shows(person, "Keep")
    assert broker.summaries() == ["Drop", "Keep"]
    shade.order("close")
    wait_for(lambda: broker.summaries() == ["Keep"], "the dismissal")


def test_an_ongoing_card_resists_a_swipe_and_clear_all(broker, shade, person):
    broker.emit("Hot", priority="critical", ongoing=True)
    broker.emit("Passing")
    shade.order("open")
    person.swipe("Hot")
    person.find("This stays until it is resolved")
    person.tap("Clear all")
    shows(person, "Hot")
    broker.emit("After")
    wait_for(lambda: broker.summaries() == ["Hot", "After"], "the offer to undo to end")


def test_a_long_press_offers_to_mute_a_source_and_the_shade_unmutes_it(broker, shade, person):
    def muted():
        return [(each["name"], "until" in each) for each in broker.history(full=True)["muted"]]

    broker.emit("Chatter")
    shade.order("open")
    person.hold("Chatter")
    assert muted() == []
    person.tap("Mute for an hour")
    wait_for(lambda: muted() == [("Mail", True)], "the mute")
    person.tap("Undo")
    wait_for(lambda: muted() == [], "the undo")
    person.wait_until_gone("Unmute")
    person.pointer.click(*person.aim("Chatter"), RIGHT)
    person.tap("Mute for good")
    wait_for(lambda: muted() == [("Mail", False)], "the second mute")
    person.tap("Unmute")
    wait_for(lambda: muted() == [], "the unmute")


def test_the_menu_shows_and_hides_previews_and_snoozes(broker, shade, person):
    def levels():
        return list(broker.history(full=True)["previews"].values())

    broker.emit("Chatter")
    shade.order("open")
    for option, level in (("Show its previews", "text"), ("Hide its previews", "hidden")):
        person.hold("Chatter")
        person.tap(option)
        wait_for(lambda level=level: levels() == [level], level)
    person.hold("Chatter")
    person.pointer.click(284, 200)  # beside the menu
    person.hold("Chatter")
    person.tap("Snooze for an hour")
    person.find("All caught up")


def test_a_snoozed_card_is_listed_and_comes_back_by_undo_or_at_a_tap(broker, shade, person):
    broker.emit("Chatter", actions=["Yes"])
    shade.order("open")
    for way_back in ("Undo", "Show now"):
        person.hold("Mail: Chatter")
        person.tap("Snooze for an hour")
        assert person.find("Show now").description == "Chatter" and broker.summaries() == []
        person.tap(way_back)
        person.find("Yes")
        person.wait_until_gone("Show now")


def test_the_first_private_card_offers_text_on_banners(broker, shade, person):
    broker.emit("Chatter")
    shade.order("open")
    for button, level in (("Show text on banners", "text"), ("Undo", "hidden")):
        person.tap(button)
        wait_for(lambda level=level: broker.request("switches")["previews"] == level, level)


def test_a_right_click_on_a_button_opens_the_menu_and_presses_nothing(broker, shade, person):
    broker.emit("Question", actions=["Yes"])
    broker.listen()
    shade.order("open")
    person.pointer.click(*person.aim("Yes"), RIGHT)
    person.find("Copy text")
    assert broker.summaries() == ["Question"]


@pytest.mark.parametrize("page", ["cards", "Settings"])
def test_what_rings_comes_into_view_on_any_page(broker, shade, person, page):
    for number in range(12):
        broker.emit(f"Fire {number}", priority="critical")
    notices = broker.listen()
    shade.order("open")
    person.pointer.move(*person.aim("Fire 11"))
    person.pointer.wheel(200)
    person.tap(page) if page == "Settings" else person.find("Fire 0")
    alarm = broker.emit("Wake up", category="alarm", actions=["Snooze", "Stop"])
    person.tap("Stop")
    pressed = next(each for each in notices if each["notice"] == "invoked")
    assert (pressed["id"], pressed["index"]) == (alarm, 1)


def test_do_not_disturb_for_an_hour_or_until_morning(broker, shade, person):
    def until():
        return broker.history(full=True)["dnd"]["until"]

    open_empty(shade, person)
    person.hold("Do Not Disturb")
    person.tap("For an hour")
    assert wait_for(until, "the end") == pytest.approx(time.time() + 3600, abs=120)
    person.tap("Do Not Disturb")
    wait_for(lambda: not person.find("Do Not Disturb").checked, "the switch")
    person.tap("Do Not Disturb")
    person.tap("Until…")
    person.tap("Until morning")
    assert time.localtime(wait_for(until, "the end")).tm_hour in range(5, 10)


def test_do_not_disturb_toggles_for_a_screen_reader_too(broker, shade, person):
    open_empty(shade, person)
    person.tap("Do Not Disturb")
    wait_for(lambda: person.find("Do Not Disturb").checked, "the switch")
    assert broker.history(full=True)["dnd"]["active"]
    person.reader.activate(person.find("Do Not Disturb"))
    wait_for(lambda: not broker.history(full=True)["dnd"]["active"], "the switch")


def test_each_topic_is_a_group_whose_cards_have_pictures_and_labelled_links(
    lab, broker, shade, person
):
    green, labels = (10, 200, 30), ["Live view", "Open gate", "History"]
    picture = lab.write("door.png", png(640, 480, lambda _: bytes(green) * 640))
    links = [{"url": f"https://door.example/{n}", "label": each} for n, each in enumerate(labels)]
    for number in range(2):
        broker.emit(f"Build {number}", subsource={"id": "builds", "name": "builds"})
    home = {"id": "home", "name": "home"}
    broker.emit("Doorbell", image=str(picture), links=links, subsource=home)
    shade.order("open")
    assert person.find("builds").description == "2"
    assert [name for name in person.names() if name in labels] == labels
    drawn(lab, green)
    person.tap("Expand")
    wait_for(lambda: look(lab).count(green) > 100_000, "the larger picture")
    person.tap("Open gate")
    assert person.find("door.example").description == "https://door.example/1"


def test_a_talkative_source_is_folded(broker, shade, person):
    for number in range(6):
        broker.emit(str(number))
    shade.order("open")
    shows(person, "5", "4", "3")
    person.tap("Show 3 more")
    shows(person, "5", "4", "3", "2", "1", "0")


def test_it_scrolls_by_drag_fling_and_wheel_and_builds_only_what_is_in_view(broker, shade, person):
    def top():
        person.aim(summaries(person)[1])
        return int(summaries(person)[0].split()[1])

    fill(broker, 64)
    shade.order("open")
    person.find("Card 63")
    assert len(person.cards()) < 10
    person.pointer.swipe(284, 900, 0, -500, speed=50)
    person.wait_until_gone("Card 63")
    dragged = top()
    person.pointer.swipe(284, 900, 0, -500, speed=6000)
    wait_for(lambda: (cards := summaries(person)) and int(cards[0][5:]) < dragged - 8, "coasting")
    person.pointer.wheel(200)
    person.find("Card 0")


def test_an_arrival_moves_nothing_under_a_finger(lab, broker, shade, person):
    broker.emit("Aimed at", actions=["Yes"])
    notices = broker.listen()
    shade.order("open")
    x, y = person.aim("Aimed at")
    person.pointer.grab(x, y - 40, 30, 0)
    held = wait_for(lambda: (now := look(lab).rows(220, 600)) == look(lab).rows(220, 600) and now)
    broker.emit("Newcomer", priority="important", actions=["Delete all"], group="Other")
    await_changes_under_a_finger(broker, person)
    assert look(lab).rows(220, 600) == held
    person.pointer.up()
    shows(person, "Newcomer", "Aimed at")
    person.tap("Yes")
    assert next(notices)["id"] == 1


def test_the_keyboard_does_it_all(broker, shade, person):
    broker.emit("Question", actions=["Yes"])
    broker.emit("Junk")
    notices = broker.listen()
    shade.order("open")
    person.find("Junk")
    person.await_keyboard()
    person.press("Down", "Delete")
    shows(person, "Question")
    wait_for(lambda: person.find("Question").focused, "the focus")
    person.press("m")
    person.find("Unmute")
    person.press("Menu")
    person.find("Snooze for an hour")
    person.press("Escape")
    person.press("Tab", "Return")
    assert next(each for each in notices if each["notice"] == "invoked")["index"] == 0


def test_a_group_is_cleared_alone(broker, shade, person):
    for summary, group in (("A", "Work"), ("B", "Work"), ("C", "Home")):
        broker.emit(summary, group=group)
    shade.order("open")
    person.tap("Clear")
    shows(person, "C")
    shade.order("close")
    wait_for(lambda: broker.summaries() == ["C"], "the dismissal")


@pytest.mark.parametrize("button", ["Clear", "Clear all"])
def test_clear_spares_what_arrived_or_was_reworded_during_the_tap(broker, shade, person, button):
    for summary in ("Seen", "Draft"):
        broker.emit(summary, tag=summary)
    shade.order("open")
    person.aim("Seen")
    person.pointer.down(*person.aim(button))
    broker.emit("Final", tag="Draft")
    broker.emit("Unseen")
    await_changes_under_a_finger(broker, person)
    person.pointer.up()
    person.find("Undo")
    assert "1 dismissed" in person.names()
    shade.order("close")
    wait_for(lambda: sorted(broker.summaries()) == ["Final", "Unseen"], "the dismissal")


def test_a_screen_reader_can_dismiss_a_card(broker, shade, person):
    broker.emit("Junk")
    shade.order("open")
    person.reader.activate(person.find("Junk"), action=2)
    person.find("1 dismissed")


def test_it_closes_even_under_a_dragging_finger(lab, broker, shade, person):
    broker.emit("Card")
    shade.order("open")
    person.pointer.down(*person.aim("Clear all"))
    person.pointer.drag(0, -60)
    control.send("close", lab.socket)
    person.pointer.drag(0, 30)
    person.pointer.up()
    gone(lab, CARD)
