"""Stylesheets: what they can say, what is reported, and that each theme is readable."""

import re
from pathlib import Path

import pytest

from k230_notifications import shade
from k230_notifications.base.program import Failure
from k230_notifications.shade.display.stylesheet import Style, check_stylesheet, load_stylesheets
from tools.lab.docs import CHECKOUT, blocks
from tools.lab.shade import Shade, drawn

OURS = Path(shade.__file__).with_name("style.css")
# A user's light theme that defines only the eight base colours.
EIGHT_NAMES = """
@define-color ink #000; @define-color soft #333; @define-color faint #444;
@define-color card #fafafa; @define-color control #ddd; @define-color accent #0040a0;
@define-color caution #704000; @define-color danger #900;
"""
READ = [
    *(f"shade {node}" for node in ("clock", "date", "status", "heading", "note", "control")),
    *(
        f"shade {node}"
        for node in ("control.on", "action.plain", "cell", "cell.on", "field placeholder")
    ),
    *(f"shade choices {node}" for node in ("summary", "body", "option")),
    *("shade toast", "shade toast action.plain", "shade empty body"),
    *(f"glance {node}" for node in ("clock", "date", "status", "body", "slider knob")),
    *(
        f"{root} card.{priority} {node}"
        for root in ("shade", "banner")
        for priority in ("ordinary", "important", "critical")
        for node in ("summary", "body", "source", "age", "badge", "action", "count", "error")
    ),
]


@pytest.fixture
def sheet(tmp_path):
    def write(content):
        path = tmp_path / "shade.css"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def styles(theme, path):
    root, *rest = path.split()
    found = [Style(root, theme)]
    for selector in rest:
        found.append(found[-1] / selector)
    return found


def contrast(theme, path):
    """Return the WCAG contrast ratio between an element's text and the backgrounds beneath it."""

    def luminance(rgb):
        linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05

    ground = (0, 0, 0)
    for style in styles(theme, path):
        *rgb, alpha = style.background
        ground = [new * alpha + old * (1 - alpha) for new, old in zip(rgb, ground, strict=True)]
    darker, lighter = sorted((luminance(ground), luminance(style.colour[:3])))
    return lighter / darker


@pytest.mark.parametrize(("name", "owners"), [("dark", ""), ("light", ""), ("dark", EIGHT_NAMES)])
def test_all_text_is_readable(sheet, name, owners):
    theme = load_stylesheets(sheet(owners), name)
    assert theme.stylesheet.problems == []
    assert {path: ratio for path in READ if (ratio := contrast(theme, path)) < 4.5} == {}


def test_every_colour_in_our_rules_comes_from_a_name():
    values = re.findall(r"(?:color|border): ([^;]+);", OURS.read_text())
    assert len(values) > 50
    assert [each for each in values if not re.search("@|currentColor|transparent", each)] == []


@pytest.mark.parametrize(
    ("css", "colour"),
    [
        ("card { background-color: #102a43 }", (16, 42, 67, 255)),
        ("CARD, .critical { BACKGROUND: RGB(1, 2, 3); }", (1, 2, 3, 255)),
        ("\ufeff/* é */\r\nshade > card {\r\n\tbackground-color: red;;\r\n}\r\n", (255, 0, 0, 255)),
        ("card { color: blue; background-color: alpha(currentColor, 0.2) }", (0, 0, 255, 51)),
        (
            "card { background-color: @x } @define-color x mix(black, #646464, .5);",
            (50,) * 3 + (255,),
        ),
        ("@define-color danger_card @ink; @define-color ink lime;", (0, 255, 0, 255)),
    ],
)
def test_the_owners_rules_and_names_beat_ours(sheet, css, colour):
    assert check_stylesheet(sheet(css)) == []
    card = styles(load_stylesheets(sheet(css)), "shade card.critical")[-1]
    assert tuple(round(255 * channel) for channel in card.background) == colour


def test_fonts_are_inherited_and_grow_with_the_text_size(sheet):
    def width(css, text_size=1):
        theme = load_stylesheets(sheet(css), text_size=text_size)
        return styles(theme, "shade card body")[-1].text("Hello there", None).width

    double = pytest.approx(2 * width(""), rel=0.03)
    for css in ("shade { font-size: 54px }", "card { font-size: 2em }", "body { font-size: 200% }"):
        assert width(css) == double
    assert width("", text_size=2) == double
    assert width("card { font-weight: bold }") > width("")
    assert width("card { font-family: DejaVu Sans Mono, serif }") == pytest.approx(179, abs=6)


@pytest.mark.parametrize(
    ("css", "problem"),
    [
        ("card {\n colour: red }", "shade.css:3: the property colour is not supported"),
        ("card { box-shadow: 0 0 2px red }", "the property box-shadow is not"),
        ("card { color: shade(red, 2) }", r"the function shade\(\) is not"),
        ("card { color: #12 }", "#12 is not a colour"),
        ("card { color: @inc }", "no colour is named @inc"),
        ("card { color: mix(red, 1) }", "write alpha"),
        ("card { color: red\n font-size: 3px }", "is a semicolon missing"),
        ("card { font-size: 12 }", "12 is not a length"),
        ("card { border: 1px dashed red }", "dashed is not supported"),
        ("card { color red }", "PROPERTY: VALUE"),
        ("card:hover { color: red }", "'card:hover' is not supported"),
        ("card.. { color: red }", "is not a selector"),
        ("card", "has no {"),
        ("@import 'other.css';", "@import is not supported"),
        ("@define-color card @raised;", "@card is defined by way of itself"),
    ],
)
def test_what_is_unsupported_is_named_and_the_rest_applies(sheet, caplog, css, problem):
    path = sheet("body { color: red }\n" + css)
    with pytest.raises(Failure, match=problem):
        check_stylesheet(path)
    assert styles(load_stylesheets(path), "shade card body")[-1].colour == (1, 0, 0, 1)
    assert re.search(problem, caplog.text)


@pytest.mark.parametrize(
    ("content", "problem"),
    [("a {}".encode("utf-16"), "not UTF-8"), ("a" + ":not(" * 5000 + ")" * 5000 + "{}", "deeply")],
    ids=["utf-16", "nested"],
)
def test_a_file_that_cannot_be_read_is_named_and_left_out(sheet, caplog, content, problem):
    with pytest.raises(Failure, match=problem):
        check_stylesheet(sheet(content))
    assert Style("shade", load_stylesheets(sheet(content))).opaque
    assert problem in caplog.text


def test_a_missing_file_is_only_a_warning(tmp_path, caplog):
    [warning] = check_stylesheet(tmp_path / "gone.css")
    assert "gone.css does not exist" in warning
    assert Style("shade", load_stylesheets(tmp_path / "gone.css")).opaque
    assert "gone.css" in caplog.text


def test_the_shade_starts_without_its_stylesheet_and_in_the_light_theme(lab, sway, broker):
    Shade(lab, config='theme = "light"\nstylesheet = "gone.css"')
    broker.emit("Hello", private=False)
    drawn(lab, (255, 255, 255))
    assert "gone.css" in lab.log("shade")


def test_the_manuals_examples_are_supported_and_it_lists_every_colour(sheet):
    examples = blocks("docs/themes.md", "css")
    assert [check_stylesheet(sheet(example)) for example in examples] == [[], []]
    manual = (CHECKOUT / "docs/themes.md").read_text()
    names = re.findall(r"@define-color (\w+)", OURS.read_text())
    assert [name for name in names if f"`{name}`" not in manual] == []
