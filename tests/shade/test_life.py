"""What the shade lives through, and how it is configured."""

import signal

import pytest

from tests.lab import wait_for
from tests.lab.docs import blocks
from tests.lab.shade import CRITICAL_BANNER, Shade, look

ONGOING = {"priority": "critical", "ongoing": True, "private": False, "tag": "hot"}


def has_banner(lab):
    wait_for(lambda: look(lab).count(CRITICAL_BANNER) > 5000, "the banner")


def test_it_shows_that_the_broker_is_away_and_recovers(broker, shade, person):
    broker.emit("Kept")
    shade.order("open")
    person.find("Kept")
    broker.kill()
    person.find("Notifications are unavailable")
    broker.start()
    person.find("Kept")


def test_a_frozen_broker_does_not_keep_the_shade_open(broker, shade, person):
    broker.process.send_signal(signal.SIGSTOP)
    shade.order("open")
    person.find("Clear all")
    person.press("Escape")
    person.wait_until_gone("Clear all")


@pytest.mark.parametrize("change", ["transform 90", "scale 2", "scale 1.5", "resolution 1280x800"])
def test_it_follows_the_output(lab, sway, broker, shade, person, change):
    for number in range(20):
        broker.emit(f"Card {number}", group=str(number))
    shade.order("open")
    before = person.find("Clear all").box
    sway.command(f"output * {change}")
    wait_for(lambda: person.find("Clear all").box != before, "the new layout")
    person.pointer.measure()
    x, y, width, height = person.find("Clear all").box
    assert x + width <= person.pointer.size[0] and y + height <= person.pointer.size[1]
    person.tap("Clear all")
    person.find("All caught up")
    shade.order("close")
    broker.emit("Hot", **ONGOING)
    has_banner(lab)


def test_it_outlives_the_session_bus(lab, sway, bus, broker):
    Shade(lab)
    bus.restart()
    bus.wait_for_server()
    broker.emit("Hot", **ONGOING)
    has_banner(lab)


def test_a_dismissal_is_not_forgotten_when_it_is_stopped(lab, broker, person):
    shade = Shade(lab)
    broker.emit("Drop")
    shade.order("open")
    person.swipe("Drop")
    person.find("Undo")
    shade.process.terminate()
    assert shade.process.wait(30) == 0
    assert broker.events() == []


def test_every_script_has_its_glyphs_and_emoji_their_colours(lab, sway, broker):
    Shade(lab)

    def banner(text):
        broker.emit(text, **ONGOING)
        has_banner(lab)
        screen = look(lab)
        broker.withdraw(tag="hot")
        wait_for(lambda: look(lab).count(CRITICAL_BANNER) < 100, "the banner to go")
        return screen

    latin = banner("Hello").count(CRITICAL_BANNER)
    for text in ("你好世界", "שלום", "مرحبا", "done 😊 42"):
        assert banner(text).count(CRITICAL_BANNER) == pytest.approx(latin, rel=0.15)
    rgb = banner("😊").rgb
    assert (
        sum(r > 230 and g > 170 and b < 90 for r, g, b in zip(*[iter(rgb)] * 3, strict=True)) > 200
    )

    check = """if True:
        from k230_notifications.shade.theme import Style, install_stylesheets
        install_stylesheets(None)
        text = Style("banner").text("你好 こんにちは 안녕 שלום مرحبا Привет Γειά 😊", 2000)
        print(text._layout.get_unknown_glyphs_count())"""
    assert lab.run("python", "-c", check).stdout == "0\n"


def test_the_manuals_settings_and_stylesheet_and_another_language(lab, broker, person):
    lab.write(".config/k230-notifications/shade.css", blocks("docs/shade.md", "css")[0])
    shade = Shade(lab, config=blocks("docs/shade.md", "toml")[0], env={"LANGUAGE": "pt"})
    broker.emit("Olá")
    shade.order("open")
    person.find("Limpar tudo")
    wait_for(lambda: look(lab).count((0x10, 0x2A, 0x43)) > 10_000, "the owner's colour")


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("shade.toml", "zoom = 9", "zoom must be from"),
        ("shade.toml", "animation = false", "unknown key 'animation'"),
        ("shade.toml", 'stylesheet = "gone.css"', "cannot read"),
        ("shade.css", "card {\n colour: red }", "not valid GTK CSS at 2:"),
    ],
)
def test_a_mistake_is_named_with_no_display(lab, name, content, reason):
    lab.write(f".config/k230-notifications/{name}", content)
    assert reason in lab.run("k230-shade", "check-config", check=False).stderr


def test_it_says_what_is_missing(lab):
    assert "start Sway" in lab.run("k230-shade", "run", check=False).stderr
    assert "k230-shade run" in lab.run("k230-shade", "open", check=False).stderr
