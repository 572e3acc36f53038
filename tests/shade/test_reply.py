"""Conversations, typed replies, the clipboard and links."""

from pathlib import Path

import pytest

from tools.lab import wait_for
from tools.lab.input_method import InputMethod
from tools.lab.pointer import RIGHT


def entry(person):
    return wait_for(lambda: [i for i in person.reader.items() if i.role == "entry"], "the field")[0]


def holds(person, text):
    wait_for(lambda: entry(person).description == text, f"the field to hold {text!r}")


def test_a_draft_survives_an_update_a_failure_and_the_shade_closing(broker, shade, person):
    broker.emit("Lunch?", reply=True, placeholder="To Ana", tag="ana")
    shade.order("open")
    person.tap("Reply")
    assert entry(person).name == "Reply to Lunch?"
    person.await_keyboard()
    person.type("Olá, já vou")
    holds(person, "Olá, já vou")
    broker.emit("Lunch? Or dinner?", reply=True, placeholder="To Ana", tag="ana")
    person.find("Lunch? Or dinner?")
    person.press("BackSpace", "BackSpace", "BackSpace")
    person.type("fui")
    holds(person, "Olá, já fui")
    person.tap("Send")
    person.find("The recipient may have changed. Check, and send again")
    person.tap("Send")
    person.find("The app is not running")
    person.press("Escape", "Escape")
    person.wait_until_gone("Lunch? Or dinner?")
    notices = broker.listen()
    shade.order("open")
    person.tap("Reply")
    holds(person, "Olá, já fui")
    person.await_keyboard()
    person.press("Return")
    assert next(notices)["text"] == "Olá, já fui"
    person.find("Reply sent")


def test_a_conversation_is_one_card_and_a_reply_answers_its_newest_message(broker, shade, person):
    notices = broker.listen()
    for summary, body in (("Ana", "One"), ("Rui", "Hello"), ("Ana", "Two"), ("Ana", "Three")):
        newest = broker.emit(summary, body, reply=True)
    shade.order("open")
    assert person.find("Ana").description == "One\nTwo\nThree"
    assert person.names().count("Reply") == 2 and "3 messages" in person.names()
    person.tap("Reply")
    assert entry(person).name == "Reply to Ana"
    person.await_keyboard()
    person.type("Yes\n")
    replied = next(each for each in notices if each["notice"] == "replied")
    assert (replied["id"], replied["text"]) == (newest, "Yes")
    wait_for(lambda: broker.summaries() == ["Rui"], "the conversation to go")


def test_the_recipient_stays_in_view_whatever_arrives(broker, shade, person):
    broker.emit("Ana", "Lunch?", reply=True)
    shade.order("open")
    person.tap("Reply")
    entry(person)
    for number in range(12):
        broker.emit(f"Rui {number}", reply=True, priority="important", group=str(number))
    broker.emit("Ana", "Or dinner?", reply=True)
    wait_for(lambda: person.find("Ana").description == "Lunch?\nOr dinner?", "her next message")
    assert [card.name for card in person.cards()] == []
    assert not any("Rui" in name for name in person.names())
    assert entry(person).name == "Reply to Ana"


def test_copied_text_is_pasted_into_a_field_that_grows(broker, shade, person):
    broker.emit("Ana", "Gate 🇵🇹", reply=True)
    shade.order("open")
    person.pointer.click(*person.aim("Reply"), RIGHT)
    person.tap("Copy text")
    person.find("Copied")
    person.tap("Reply")
    one_line = entry(person).box[3]
    person.pointer.click(*person.aim("Reply to Ana"), RIGHT)
    person.tap("Paste")
    holds(person, "Ana\nGate 🇵🇹")
    assert entry(person).box[3] > one_line
    person.press("BackSpace")
    holds(person, "Ana\nGate ")
    person.lab.run("wtype", "-M", "ctrl", "v", "-m", "ctrl")
    holds(person, "Ana\nGate Ana\nGate 🇵🇹")
    left, top, width, _ = entry(person).box
    person.pointer.click(left + width - 40, top + 48)  # after the first line
    person.type("!")
    holds(person, "Ana!\nGate Ana\nGate 🇵🇹")


def test_an_input_method_composes_and_corrects_a_reply(sway, broker, shade, person):
    method, notices = InputMethod(sway), broker.listen()
    broker.emit("Ana", reply=True)
    shade.order("open")
    person.tap("Reply")
    person.await_keyboard()
    method.compose("にほ")
    holds(person, "にほ")
    method.commit("日本語")
    wait_for(lambda: method.surrounding() == ("日本語", ""), "the field to tell its text")
    method.commit("へ", delete_before=len("語".encode()))
    holds(person, "日本へ")
    method.compose("いく")
    holds(person, "日本へいく")
    person.tap("Send")
    assert next(notices)["text"] == "日本へいく"
    wait_for(lambda: not method.is_active(), "the input method to be sent away")


@pytest.mark.parametrize(("size", "height"), [("568x1232", 400), ("1232x568", 240)])
def test_wvkbd_comes_types_a_reply_and_goes(lab, sway, broker, shade, person, size, height):
    def free_height():
        return sway.query("get_workspaces")[0]["rect"]["height"]

    sway.command(f"output * resolution {size}")
    person.pointer.measure()
    width, top = person.pointer.size[0], person.pointer.size[1] - height
    keyboard = lab.spawn("wvkbd-mobintl", "--hidden", "-H", height, "-L", height)
    wait_for(lambda: blocks_signals(keyboard.pid), "wvkbd to await its signals")
    notices = broker.listen()
    broker.emit("Lunch?", reply=True)
    shade.order("open")
    person.tap("Reply")
    wait_for(lambda: sum(entry(person).box[1::2]) <= top == free_height(), "room for the field")
    person.find("Lunch?")
    person.aim("Send")
    # The on-screen keyboard learns where the pointer is only from a motion after it appears.
    person.pointer.move(9, top + 9)
    for count, across in enumerate((0.3, 0.5, 0.7), 1):
        person.pointer.click(across * width, top + 0.55 * height)
        wait_for(lambda count=count: len(entry(person).description) == count, "a letter")
    typed = entry(person).description
    person.tap("Send")
    assert next(notices)["text"] == typed and typed.isalpha()
    wait_for(lambda: free_height() > top, "wvkbd to go")


def blocks_signals(pid):
    return "SigBlk:\t0000000000000000" not in Path(f"/proc/{pid}/status").read_text()


@pytest.mark.parametrize("env", [{}, {"SWAYSOCK": ""}], ids=["through Sway", "directly"])
def test_a_link_shows_its_host_and_then_opens_in_the_browser(lab, broker, shade, person, env):
    url, opened = "https://bank.example@evil.example/a,b;c?d='$HOME'&e=`id`", lab.root / "opened"
    broker.emit("Verify", link=url)
    shade.order("open")
    person.tap("evil.example")
    person.tap("Open")
    person.find("No browser could be started")

    browser = lab.write(
        "a browser", f'#!/bin/sh\nprintf "%s\\n" "$@" >{opened}.new; mv {opened}.new {opened}'
    )
    browser.chmod(0o755)
    entry = f'Type=Application\nName=Web\nExec="{browser}" --new-tab %u %i\n'
    lab.write(".local/share/applications/web.desktop", f"[Desktop Entry]\n{entry}")
    lab.write(".config/mimeapps.list", "[Default Applications]\nx-scheme-handler/https=web.desktop")
    shade.env = env
    shade.restart()
    shade.order("open")
    person.tap("evil.example")
    person.find("Open")
    assert "evil.example" in person.names() and not opened.exists()
    person.tap("Open")
    wait_for(opened.exists, "the browser")
    cleaned = "https://evil.example/a,b;c?d=%27%24HOME%27&e=%60id%60"
    assert opened.read_text().split("\n") == ["--new-tab", cleaned, ""]
