"""The configured LED, under umockdev."""

from tools.lab import wait_for

NAME = "k230::kbd_backlight"
CONFIG = f'[cues]\nled = "{NAME}"\n'


def await_level(leds, level, name=NAME):
    brightness = leds / name / "brightness"
    wait_for(lambda: brightness.read_text().strip() == str(level), f"{name} to be at {level}")


def test_it_is_lit_while_something_is_unread(leds, start):
    broker = start(CONFIG)
    assert broker.report()["led"][0]
    await_level(leds, 0)
    first, second = broker.emit("First"), broker.emit("Second")
    await_level(leds, 255)
    broker.request("read", ids=[first])
    broker.report()
    await_level(leds, 255)
    broker.request("dismiss", id=second)
    await_level(leds, 0)


def test_it_goes_out_with_the_broker_and_comes_back_with_it(leds, start):
    broker = start(CONFIG)
    broker.emit("Unread")
    await_level(leds, 255)
    broker.stop()
    await_level(leds, 0)
    broker.start()
    await_level(leds, 255)


def test_a_reload_moves_the_light(lab, leds, start):
    broker = start(CONFIG)
    broker.emit("Unread")
    await_level(leds, 255)
    lab.write("broker.toml", '[cues]\nled = "blue:status"\n')
    broker.reload()
    await_level(leds, 0)
    await_level(leds, 1, "blue:status")


def test_the_doctor_names_the_leds_that_there_are(leds, start):
    works, detail = start('[cues]\nled = "red"\n').report()["led"]
    assert not works and f"blue:status, {NAME}" in detail


def test_one_that_is_not_ours_to_switch_costs_nothing(lab, leds, start):
    (leds / NAME / "brightness").chmod(0o444)
    broker = start(CONFIG)
    broker.emit("Unread")
    works, detail = broker.report()["led"]
    assert not works and "may not write" in detail
    assert broker.summaries() == ["Unread"]
