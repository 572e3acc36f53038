"""Banners and the shade on a large screen, used with a pointer."""

import pytest

from tools.lab import Sway, wait_for
from tools.lab.shade import BANNER, CARD, drawn, gone, look


@pytest.fixture
def sway(lab):
    return Sway(lab, size="1920x1080")


def stack(person, *wanted):
    wanted = [f"Mail: {summary}" for summary in wanted]
    wait_for(lambda: [each.name for each in person.banners()] == wanted, f"the banners {wanted}")


def test_banners_stack_in_a_corner_and_each_has_a_close_button(lab, broker, shade, person):
    for summary in "123":
        broker.emit(summary, private=False)
    stack(person, "3", "2", "1")
    left, top, right, _ = drawn(lab).box_of(BANNER)
    assert left > 1500 and right > 1900 and top < 20
    wait_for(lambda: not any(each.busy for each in person.banners()), "them to take a click")
    person.pointer.click(right - 20, person.banners()[1].box[1] + 20)
    stack(person, "3", "1")
    wait_for(lambda: [e["unread"] for e in broker.events()] == [True, False, True], "the reading")

    lab.write("shade.toml", 'position = "bottom-left"')
    shade.reload()
    stack(person, "1", "3")
    left, _, right, bottom = drawn(lab).box_of(BANNER)
    assert left < 20 and right < 420 and bottom > 1060


@pytest.mark.parametrize("broker_config", ['banner_duration = "5s"'])
def test_a_banner_waits_while_the_pointer_is_on_it(lab, broker, shade, person):
    def live():
        return [each["summary"] for each in broker.history(full=True)["banners"]]

    broker.emit("Held", private=False)
    stack(person, "Held")
    person.pointer.move(1700, 40)
    person.pointer.move(1702, 42)
    broker.emit("Later", private=False)
    wait_for(lambda: "Later" not in live(), "a later banner to end")
    assert live() == ["Held"]
    person.pointer.move(900, 600)
    gone(lab)


def test_the_shade_is_a_side_panel_that_a_click_beside_it_closes(lab, broker, shade, person):
    broker.emit("Hello")
    shade.order("open")
    left, _, right, _ = drawn(lab, CARD).box_of(CARD)
    assert left > 1500 and right > 1900
    person.pointer.click(600, 600)
    gone(lab, CARD)


def test_it_comes_on_the_focused_output_unless_one_is_configured(lab, sway, broker, shade):
    def where(colour):
        drawn(lab, colour)
        return [name for name in names if look(lab, "-o", name).count(colour) > 5000]

    sway.command("create_output")
    names = [output["name"] for output in sway.query("get_outputs")]
    shade.reload()  # waits for the shade, which has by then seen the new output
    for name in reversed(names):
        sway.command(f"focus output {name}")
        broker.emit("Hello", private=False)
        assert where(BANNER) == [name]
        shade.order("open")
        assert where(CARD) == [name]
        shade.order("close")
        gone(lab, CARD)
    lab.write("shade.toml", f'output = "{names[1]}"')
    shade.reload()
    broker.emit("Hello", private=False)
    assert where(BANNER) == [names[1]]


def test_a_banner_goes_to_the_lit_output(lab, sway, broker, shade, person):
    sway.command("create_output")
    shade.reload()  # waits for the shade, which has by then seen the new output
    broker.emit("Hello", private=False)
    for dark, lit in (("HEADLESS-1", "HEADLESS-2"), ("HEADLESS-2", "HEADLESS-1")):
        sway.command(f"output {lit} power on; focus output {dark}; output {dark} power off")
        wait_for(lambda lit=lit: look(lab, "-o", lit).count(BANNER) > 5000, "the banner")


def test_a_banner_has_five_lines_of_its_body(broker, shade, person):
    def height(lines):
        broker.emit(f"{lines} lines", "Line\n" * lines, private=False, tag="t")
        stack(person, f"{lines} lines")
        return person.banners()[0].box[3]

    assert height(4) < height(5) == height(9)
