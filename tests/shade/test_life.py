"""How the shade copes when other programs stop or outputs change, and how it is configured."""

import os
import signal
from pathlib import Path

import pytest

from k230_notifications.shade.config import load_config
from tools.lab import wait_for
from tools.lab.docs import blocks
from tools.lab.pointer import Pointer
from tools.lab.probes import descriptors
from tools.lab.shade import CARD, CRITICAL_BANNER, Shade, drawn, gone, look

AMBER, OWNERS = (0xFF, 0xC8, 0x61), (0x10, 0x2A, 0x43)
OWNERS_STYLE = "card { background-color: #102a43; }"
ONGOING = {"priority": "critical", "ongoing": True, "private": False, "tag": "hot"}


def test_it_shows_that_the_broker_is_away_and_recovers(lab, broker, shade, person):
    broker.emit("Kept")
    shade.order("open")
    person.find("Kept")
    broker.kill()
    person.find("Notifications are unavailable")
    shade.order("close")
    wait_for(lambda: look(lab).count(AMBER) > 500, "the amber line")
    broker.start()
    gone(lab, AMBER)
    shade.order("open")
    person.find("Kept")


def test_a_frozen_broker_does_not_keep_the_shade_open(broker, shade, person):
    broker.process.send_signal(signal.SIGSTOP)
    shade.order("open")
    person.find("Clear all")
    # Keep pressing: the shade takes the keyboard only after it stops waiting for the paused broker.
    wait_for(lambda: person.press("Escape") or "Clear all" not in person.names(), "it to close")


@pytest.mark.parametrize("change", ["transform 90", "scale 2", "scale 1.5", "resolution 1280x800"])
def test_it_follows_the_output(lab, sway, broker, shade, person, change):
    for number in range(20):
        broker.emit(f"Card {number}", group=str(number))
    shade.order("open")
    person.find("Card 19")  # "Clear all" shows without the broker's state, but does nothing
    before = person.find("Clear all").box
    sway.command(f"output * {change}")
    wait_for(lambda: person.find("Clear all").box != before, "the new layout")
    person.pointer.measure()
    x, y, width, height = person.find("Clear all").box
    assert x + width <= person.pointer.size[0]
    assert 0.9 * person.pointer.size[1] < y + height <= person.pointer.size[1]
    person.tap("Clear all")
    person.find("All caught up")
    shade.order("close")
    broker.emit("Hot", **ONGOING)
    drawn(lab, CRITICAL_BANNER)


def test_it_outlives_the_session_bus(lab, sway, bus, broker):
    shade = Shade(lab)
    broker.emit("Kept")
    shade.order("open")
    drawn(lab, CARD)
    bus.restart()
    bus.wait_for_server()
    shade.order("close")
    broker.emit("Hot", **ONGOING)
    drawn(lab, CRITICAL_BANNER)
    assert shade.process.poll() is None


def test_a_dismissal_is_not_forgotten_when_it_is_stopped(lab, broker, person):
    shade = Shade(lab)
    for number in range(64):
        broker.emit(str(number))
    shade.order("open")
    person.find("63")
    person.tap("Clear all")
    person.find("Undo")
    assert len(broker.events()) == 64
    shade.process.terminate()
    assert shade.process.wait(30) == 0
    assert broker.events() == []


def test_every_script_has_its_glyphs_and_emoji_their_colours(lab, sway, broker):
    Shade(lab)

    def banner(text):
        broker.emit(text, **ONGOING)
        drawn(lab, CRITICAL_BANNER)
        screen = look(lab)
        broker.withdraw(tag="hot")
        gone(lab, CRITICAL_BANNER)
        return screen

    latin = banner("Hello").count(CRITICAL_BANNER)
    for text in ("你好世界", "שלום", "مرحبا", "done 😊 42"):
        assert banner(text).count(CRITICAL_BANNER) == pytest.approx(latin, rel=0.15)
    rgb = banner("😊").rgb
    assert (
        sum(r > 230 and g > 170 and b < 90 for r, g, b in zip(*[iter(rgb)] * 3, strict=True)) > 200
    )

    check = """if True:
        from k230_notifications.shade.display.stylesheet import Style, load_stylesheets
        style = Style("banner", load_stylesheets(None))
        for text in ("你好 こんにちは 안녕 שלום مرحبا Привет Γειά 😊", chr(0x10FFFD)):
            print(style.text(text, None).missing_glyphs)"""
    assert lab.run("python", "-c", check).stdout == "0\n1\n"


def test_the_manuals_settings_a_stylesheet_and_another_language(lab, broker, person):
    lab.write(".config/k230-notifications/shade.css", OWNERS_STYLE)
    shade = Shade(lab, config=blocks("docs/banners.md", "toml")[0], env={"LANGUAGE": "pt"})
    broker.emit("Olá")
    shade.order("open")
    person.find("Limpar tudo")
    drawn(lab, OWNERS)


def test_sighup_reloads_and_a_mistake_changes_nothing(lab, broker, shade, person):
    stylesheet = ".config/k230-notifications/shade.css"
    broker.emit("Kept")
    shade.order("open")
    drawn(lab, CARD)
    lab.write(stylesheet, OWNERS_STYLE)
    shade.reload()
    drawn(lab, OWNERS)
    lab.write(stylesheet, "")
    lab.write("shade.toml", "zoom = 9")
    shade.reload()
    assert "the old settings stay" in lab.log("shade")
    person.swipe("Kept")
    person.tap("Undo")
    drawn(lab, OWNERS)
    lab.write("shade.toml", "")
    broker.request("reload")
    drawn(lab, CARD)


def test_use_leaves_no_file_open(lab, sway, broker):
    shade = Shade(lab, env={"NO_AT_BRIDGE": "1"})

    def use():
        broker.emit("Again", private=False)
        drawn(lab)
        shade.order("open")
        drawn(lab, CARD)
        shade.order("close")
        gone(lab, CARD)

    use()
    use()
    before = descriptors(shade.process.pid)
    for _ in range(4):
        use()
    # The banner and the edge each make a second buffer when they first need one. A leak would add
    # a descriptor in each round.
    wait_for(lambda: descriptors(shade.process.pid) <= before + 2, "its files to be closed")


def test_requests_share_one_connection(lab, sway, broker):
    def sockets():
        files = Path(f"/proc/{shade.process.pid}/fd").iterdir()
        links = (os.path.basename(os.path.realpath(each)) for each in files)  # it may close one
        return {link for link in links if link.startswith("socket:")}

    def close_a_banner():
        broker.emit("Hello", private=False)
        drawn(lab)
        pointer.swipe(150, 80, 300, 0)
        wait_for(lambda: not broker.state()["banners"], "the request")
        gone(lab)
        return sockets()

    pointer, shade = Pointer(sway), Shade(lab, env={"NO_AT_BRIDGE": "1"})
    at_first, kept = sockets(), close_a_banner()
    assert kept - at_first and kept == close_a_banner()


def test_a_second_shade_is_refused(lab, shade):
    assert "another shade is running" in lab.run("k230-shade", "run", check=False).stderr


def test_it_ends_with_its_compositor(lab, sway, broker):
    shade = Shade(lab)
    sway.kill()
    assert shade.process.wait(30) != 0


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("shade.toml", "zoom = 9", "zoom must be from"),
        ("shade.toml", 'position = "left"', "position must be one of top-left"),
        ("shade.toml", 'idle_after = "9d"', "idle_after must be from"),
        ("shade.toml", "animation = false", "unknown key 'animation'"),
        ("shade.toml", "text_size = 1.5", "text_size must be a percentage from 100 to 200"),
        ("shade.toml", 'theme = "blue"', "theme must be one of dark, light"),
        ("shade.toml", 'stylesheet = "gone.css"', "does not exist"),
        ("shade.css", "card {\n colour: red }", "the property colour is not supported"),
    ],
)
def test_a_mistake_is_named_with_no_display(lab, name, content, reason):
    lab.write(f".config/k230-notifications/{name}", content)
    assert reason in lab.run("k230-shade", "check-config", check=False).stderr


def test_no_choice_depends_on_case(lab):
    path = lab.write("shade.toml", 'position = "Bottom-Right"\ntheme = "LIGHT"\ntext_size = "150%"')
    config = load_config(str(path))
    assert (config.position, config.theme, config.text_size) == ("bottom-right", "light", 1.5)


def test_it_says_what_is_missing(lab):
    assert "start Sway" in lab.run("k230-shade", "run", check=False).stderr
    assert "k230-shade run" in lab.run("k230-shade", "open", check=False).stderr
