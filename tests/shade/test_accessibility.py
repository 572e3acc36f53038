"""The shade starts without a toolkit, and speaks to a screen reader that comes later."""

import re
from pathlib import Path

from tools.lab import wait_for
from tools.lab.shade import Shade, drawn

# A screen reader on libatspi, as Orca is. It speaks what appears, and presses "Clear all".
READER = """
import gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi

def children(node):
    return map(node.get_child_at_index, range(node.get_child_count()))

def speak(node):
    states = sorted(state.value_nick for state in node.get_state_set().get_states())
    app = node.get_application().get_name()
    print(app, node.get_role().value_nick, node.get_name(), *states, sep="|", flush=True)

def appeared(event):
    if event.detail1 and event.source.get_name():
        speak(event.source)
        if event.source.get_name() == "Clear all":
            event.source.get_action_iface().do_action(0)

listener = Atspi.EventListener.new(appeared)
listener.register("object:state-changed:showing")
for app in children(Atspi.get_desktop(0)):
    for window in children(app):
        for node in children(window):
            speak(node)
print("listening", flush=True)
Atspi.event_main()
"""


def set_reader(lab, is_on):
    """Announce that a screen reader is on or off, as the Orca screen reader does."""
    where = "--dest=org.a11y.Bus", "/org/a11y/bus", "org.freedesktop.DBus.Properties.Set"
    value = "string:org.a11y.Status", "string:IsEnabled", f"variant:boolean:{str(is_on).lower()}"
    lab.run("dbus-send", "--print-reply", *where, *value)


def applications(lab):
    count = "import gi; gi.require_version('Atspi', '2.0'); from gi.repository import Atspi;"
    return int(
        lab.run("python", "-c", f"{count} print(Atspi.get_desktop(0).get_child_count())").stdout
    )


def test_no_gtk_or_image_library_is_loaded(lab, broker, shade, person):
    broker.emit("With an icon")
    shade.order("open")
    person.find("With an icon")
    mapped = Path(f"/proc/{shade.process.pid}/maps").read_text()
    assert "libpango" in mapped
    assert re.findall(r"(?i)/(?:lib)?(?:gtk|gdk|atk|atspi|rsvg)\S*", mapped) == []


def test_the_bridge_is_loaded_only_while_a_screen_reader_is_on(lab, sway, bus, broker):
    Shade(lab, env={"PYTHONPROFILEIMPORTTIME": "1"})
    lab.spawn("/usr/libexec/at-spi-bus-launcher", env={"GSETTINGS_BACKEND": "memory"})
    wait_for(lambda: bus.has_owner("org.a11y.Bus"), "the accessibility service")
    broker.emit("Before", private=False)
    drawn(lab)
    assert "display.atspi" not in lab.log("shade")

    set_reader(lab, True)
    wait_for(lambda: applications(lab) == 1, "the shade to make itself known")
    assert "display.atspi" in lab.log("shade")
    lab.spawn("python", "-c", READER, log="reader")
    showing = r"k230-shade\|notification\|.*Before.*\|showing\|visible"
    wait_for(lambda: re.search(showing, lab.log("reader")), "the reader to find the banner")
    broker.emit("After", private=False)
    wait_for(lambda: re.search(r"notification\|.*After", lab.log("reader")), "it to be spoken")
    lab.run("k230-shade", "open")
    wait_for(lambda: broker.request("history")["count"] == 0, "the reader's press")
    pressed = r"button\|Clear all\|(busy\|)?enabled\|focusable\|"
    wait_for(lambda: re.search(pressed, lab.log("reader")), "the reader to tell of the button")

    set_reader(lab, False)
    wait_for(lambda: applications(lab) == 0, "the shade to leave")
    set_reader(lab, True)
    wait_for(lambda: applications(lab) == 1, "the shade to return")
    assert not re.search("Traceback|CRITICAL", lab.log("shade"))
