"""The input method and the clipboard, between a real Sway and a window that only reports them."""

import json
import subprocess

import pytest

from tools.lab import wait_for
from tools.lab.input_method import InputMethod

# A test window's program. It runs each line of its stdin, and prints the input that it receives.
WINDOW = """
import json, sys
from gi.repository import GLib
from k230_notifications.shade.display.connection import WaylandClient
from k230_notifications.shade.display.loop import Reader
from k230_notifications.shade.display.surface import Place, Surface

def say(*what):
    print(json.dumps(what), flush=True)

class Typist:
    def __getattr__(self, name):
        return lambda *values: say(name, *values)

def obey():
    exec(input(), globals())
    connection.after_roundtrip(lambda: say("done"))

connection = WaylandClient(lambda: None, sys.exit)
keyboard, clipboard = connection.seat.keyboard, connection.clipboard
[output] = connection.outputs.usable()
place = Place(connection, output, output.screen(None), False, lambda: None)
surface = Surface(place, "test", lambda canvas: None, anchor=1, size=(9, 9))
surface.show()
surface.take_keyboard(True)
keyboard.send_to(Typist())
keyboard.focus_watchers[surface.proxy] = lambda has_keyboard: say("focus", has_keyboard)
Reader(0, obey)
GLib.MainLoop().run()
"""


class Window:
    def __init__(self, lab):
        self._lab = lab
        self._process = lab.spawn("python", "-c", WINDOW, stdin=subprocess.PIPE, log="window")

    def heard(self, *kinds):
        lines = self._lab.log("window").split("\n")[:-1]
        assert all(line.startswith("[") for line in lines), lines
        return [each for each in map(json.loads, lines) if each[0] in kinds]

    def run(self, code):
        before = len(self.heard("done"))
        self._process.stdin.write(code.encode() + b"\n")
        self._process.stdin.flush()
        wait_for(lambda: len(self.heard("done")) > before, code)

    def await_focus(self, has_it):
        wait_for(lambda: self.heard("focus")[-1:] == [["focus", has_it]], "the focus to move")


@pytest.fixture
def window(lab, sway):
    lab.spawn("wtype", "-k", "Shift_L", "-s", "2000000", log="keyboard")
    wait_for(lambda: sway.query("get_inputs"), "the keyboard")
    window = Window(lab)
    window.await_focus(True)
    return window


def test_an_input_method_composes_corrects_and_returns_with_the_focus(sway, window):
    method = InputMethod(sway)
    window.run("keyboard.want_text(True); keyboard.surround('não é😊!', 5)")
    wait_for(lambda: method.surrounding() == ("não é", "😊!"), "the field's text")
    method.compose("にほ")
    method.commit("日本", delete_before=len(" é".encode()), delete_after=len("😊".encode()))
    method.compose("ご")
    wait_for(lambda: ["compose", "ご"] in window.heard("compose"), "the edits")
    window.run("surface.take_keyboard(False)")
    sway.open_window("other")
    window.await_focus(False)
    window.run("surface.take_keyboard(True)")
    window.await_focus(True)
    method.commit("back")
    wait_for(lambda: ["text", "back"] in window.heard("text"), "text after the return")
    assert window.heard("compose", "text", "delete") == [
        ["compose", "にほ"],
        ["delete", 2, 1],
        ["text", "日本"],
        ["compose", ""],
        ["compose", "ご"],
        ["compose", ""],
        ["text", "back"],
    ]
    window.run("keyboard.want_text(False)")
    assert not method.is_active()


def test_text_is_pasted_and_copied_and_a_picture_is_not(lab, window):
    def paste():
        window.run("clipboard.paste(lambda text: say('pasted', text[:20], len(text)))")

    def offer(kind, content):
        with lab.write("content", content).open() as file:
            lab.spawn("wl-copy", "--foreground", "--type", kind, stdin=file)
        wait_for(lambda: lab.run("wl-paste", "-n", check=False).stdout == content, "wl-copy")
        window.run("")

    paste()
    offer("image/png", "not text")
    paste()
    offer("text/plain", "olá 😊")
    paste()
    assert wait_for(lambda: window.heard("pasted"), "the paste") == [["pasted", "olá 😊", 5]]

    offer("text/plain", "x" * 5_000_000)
    paste()
    assert wait_for(lambda: window.heard("pasted")[1:], "the long paste")[0][2] < 200_000

    lab.run("wtype", "c")
    wait_for(lambda: window.heard("key"), "the key that asks for a copy")
    window.run("clipboard.copy('é' * 100_000)")
    assert lab.run("wl-paste", "-n").stdout == "é" * 100_000
