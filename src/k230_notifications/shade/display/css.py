"""Reads the stylesheets, and works out how each node of the shade looks.

tinycss2 parses the files and cssselect2 matches the selectors. This module adds what those two
libraries leave out: the meaning of each property, and the cascade.

The syntax for colours is GTK 3's. `@define-color NAME COLOUR;` gives a colour a name, and `@NAME`
uses it. Names are collected from all files before any rule is read, and the last definition wins,
so a theme is a file that only redefines names.

A rule in a later file beats a rule in an earlier file, however specific the earlier selector is, so
that the owner's `card { ... }` restyles every card. As in a browser, a wrong or unsupported rule or
declaration is skipped, and the rest of the file applies. `Stylesheet.problems` lists what was
skipped.
"""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cssselect2
import tinycss2
from tinycss2.color3 import parse_color

Colour = tuple[float, ...]  # red, green, blue and alpha, each from 0 to 1
Tokens = Sequence[Any]  # tinycss2's tokens, without white space
# A rule's values, by the name of a field of `Look`. A relative value such as `1.5em` is a function,
# which is called with the `Look` computed so far.
Declarations = dict[str, Any]

LARGEST_LENGTH = 1000  # pixels; Pango and cairo fail on absurd sizes


class Look(NamedTuple):
    """The computed value of each supported property. The first five are inherited."""

    color: Colour = (1, 1, 1, 1)
    font_family: str = "sans-serif"
    font_size: float = 27
    font_weight: int = 400
    font_style: str = "normal"
    background_color: Colour = (0, 0, 0, 0)
    border_color: Colour | None = None  # None means the same as `color`
    border_style: str = "none"
    border_width: float = 0
    border_radius: float = 0


_INHERITED = 5


class Unsupported(Exception):
    """A part of a stylesheet that must be left out. The message says why."""


class Stylesheet:
    """The rules of several CSS files. Each file overrides those before it."""

    def __init__(self, files: Sequence[tuple[Path, str]]) -> None:
        self.problems: list[str] = []
        self._colours: dict[str, Callable[[Look], Colour]] = {}
        parsed = [(path, self._parse(path, text)) for path, text in files]
        self._matchers = [self._compile(path, rules) for path, rules in parsed]

    def look(self, selectors: Sequence[str], parent: Look) -> Look:
        """Compute the look of the last node in a path such as ["shade", "card.critical"]."""
        declared: Declarations = {}
        element = _element(selectors)
        for matcher in self._matchers:
            for *_, declarations in matcher.match(element):
                declared |= declarations
        look = Look._make((*parent[:_INHERITED], *Look()[_INHERITED:]))
        for field in filter(declared.__contains__, Look._fields):
            value = declared[field]
            look = look._replace(**{field: value(look) if callable(value) else value})
        return look

    def _parse(self, path: Path, text: str) -> list[Any]:
        """Record the file's `@define-color` names, and return its other rules."""
        rules = []
        for rule in tinycss2.parse_stylesheet(text, skip_comments=True, skip_whitespace=True):
            if rule.type == "at-rule" and rule.lower_at_keyword == "define-color":
                try:
                    self._define(_significant(rule.prelude))
                except Unsupported as problem:
                    self._report(path, rule, problem)
            else:
                rules.append(rule)
        return rules

    def _define(self, tokens: Tokens) -> None:
        if len(tokens) != 2 or tokens[0].type != "ident":
            raise Unsupported("write @define-color NAME COLOUR;")
        name, colour = tokens[0].value, self._colour(tokens[1])
        before = self._colours.copy()
        self._colours[name] = colour
        try:
            colour(Look())
        except RecursionError:
            self._colours = before
            raise Unsupported(f"@{name} is defined by way of itself") from None

    def _compile(self, path: Path, rules: list[Any]) -> Any:
        matcher = cssselect2.Matcher()
        for rule in rules:
            try:
                selectors = _selectors(rule)
            except Unsupported as problem:
                self._report(path, rule, problem)
                continue
            declarations: Declarations = {}
            for each in tinycss2.parse_declaration_list(rule.content, True, True):
                try:
                    declarations |= self._declaration(each)
                except Unsupported as problem:
                    self._report(path, each, problem)
            for selector in selectors:
                matcher.add_selector(selector, declarations)
        return matcher

    def _declaration(self, declaration: Any) -> Declarations:
        if declaration.type != "declaration":
            raise Unsupported("write each declaration as PROPERTY: VALUE;")
        if declaration.important:
            raise Unsupported("!important is not supported; your rules already beat the shade's")
        name, tokens = declaration.lower_name, _significant(declaration.value)
        if name == "border":
            return self._border(tokens)
        if name == "font-family":
            return {"font_family": _families(declaration.value)}
        read: Callable[[Any], Any] | None = {
            "color": self._colour,
            "background": self._colour,
            "background-color": self._colour,
            "border-color": self._colour,
            "border-style": _border_style,
            "border-width": _length,
            "border-radius": _length,
            "font-size": _font_size,
            "font-weight": _font_weight,
            "font-style": lambda token: _keyword(token, ("normal", "italic", "oblique")),
        }.get(name)
        if not read:
            raise Unsupported(f"the property {name} is not supported")
        if len(tokens) != 1:
            raise Unsupported(f"{name} takes one value; is a semicolon missing?")
        field = "background_color" if name == "background" else name.replace("-", "_")
        return {field: read(tokens[0])}

    def _border(self, tokens: Tokens) -> Declarations:
        """Parse `border`: a width, a style and a colour, each optional and in any order."""
        border: Declarations = {"border_width": 0, "border_style": "none", "border_color": None}
        for token in tokens:
            if token.type in ("dimension", "number"):
                border["border_width"] = _length(token)
            elif token.type == "ident" and not parse_color(token):
                border["border_style"] = _border_style(token)
            else:
                border["border_color"] = self._colour(token)
        return border

    def _colour(self, token: Any) -> Callable[[Look], Colour]:
        """Parse a colour, and return a function that computes it for a node.

        The colour cannot be computed yet: `currentColor` differs by node, and a later file may
        redefine a colour's name.
        """
        if token.type == "at-keyword":
            if (name := token.value) not in self._colours:
                raise Unsupported(f"no colour is named @{name}")
            return lambda look: self._colours[name](look)
        if token.type == "function" and token.lower_name in ("alpha", "mix"):
            return self._blend(token)
        if (colour := parse_color(token)) == "currentColor":
            return lambda look: look.color
        if colour:
            return lambda _: tuple(map(_channel, colour))
        if token.type == "function" and token.lower_name not in ("rgb", "rgba", "hsl", "hsla"):
            raise Unsupported(f"the function {token.name}() is not supported")
        raise Unsupported(f"{token.serialize()} is not a colour")

    def _blend(self, function: Any) -> Callable[[Look], Colour]:
        arguments = [each for each in _significant(function.arguments) if each != ","]
        is_mix = function.lower_name == "mix"
        if len(arguments) != 2 + is_mix or arguments[-1].type != "number":
            raise Unsupported("write alpha(COLOUR, NUMBER) or mix(COLOUR, COLOUR, NUMBER)")
        first, last = self._colour(arguments[0]), self._colour(arguments[-2])
        factor = max(-1000, min(1000, arguments[-1].value))
        if is_mix:
            return lambda look: tuple(
                _channel(a + (b - a) * factor) for a, b in zip(first(look), last(look), strict=True)
            )

        def faded(look: Look) -> Colour:
            *rgb, alpha = first(look)
            return (*rgb, _channel(alpha * factor))

        return faded

    def _report(self, path: Path, node: Any, problem: Unsupported) -> None:
        self.problems.append(f"{path}:{node.source_line}: {problem}")


def _selectors(rule: Any) -> list[Any]:
    if rule.type == "at-rule":
        raise Unsupported(f"@{rule.at_keyword} is not supported")
    if rule.type == "error":
        raise Unsupported("a selector has no { ... } after it")
    try:
        selectors: list[Any] = cssselect2.compile_selector_list(rule.prelude)
    except cssselect2.SelectorError as error:
        raise Unsupported(f"{_written(rule)!r} is not a selector") from error
    if any(each.never_matches or each.pseudo_element for each in selectors):
        raise Unsupported(f"the selector {_written(rule)!r} is not supported")
    return selectors


def _written(rule: Any) -> str:
    return " ".join(tinycss2.serialize(rule.prelude).split())


def _significant(tokens: Tokens) -> Tokens:
    return [token for token in tokens if token.type not in ("whitespace", "comment")]


def _channel(value: float) -> float:
    return round(255 * max(0, min(1, value))) / 255


def _keyword(token: Any, choices: Sequence[str]) -> str:
    if token.type != "ident" or token.lower_value not in choices:
        raise Unsupported(f"{token.serialize()} is not supported; use {' or '.join(choices)}")
    return str(token.lower_value)


def _border_style(token: Any) -> str:
    return _keyword(token, ("solid", "none"))


def _length(token: Any) -> float:
    if token.type == "number" and token.value == 0:
        return 0
    if token.type != "dimension" or token.lower_unit not in ("px", "pt") or token.value < 0:
        raise Unsupported(f"{token.serialize()} is not a length such as 24px or 18pt")
    return float(min(LARGEST_LENGTH, token.value * (4 / 3 if token.lower_unit == "pt" else 1)))


def _font_size(token: Any) -> float | Callable[[Look], float]:
    is_em = token.type == "dimension" and token.lower_unit == "em"
    if is_em or token.type == "percentage":
        ratio = token.value if is_em else token.value / 100
        return lambda look: float(max(1, min(LARGEST_LENGTH, look.font_size * ratio)))
    return max(1, _length(token))


def _font_weight(token: Any) -> int:
    if token.type == "number" and token.int_value in range(100, 1000, 100):
        return int(token.int_value)
    if token.type == "ident" and token.lower_value in ("normal", "bold"):
        return 700 if token.lower_value == "bold" else 400
    raise Unsupported(f"{token.serialize()} is not a weight; use normal, bold, or 100 to 900")


def _families(tokens: Tokens) -> str:
    """Return the font families as Pango takes them: unquoted, and separated by commas."""
    words = _significant(tokens)
    if not words or any(word.type not in ("ident", "string") and word != "," for word in words):
        raise Unsupported("font-family takes names with commas between; is a semicolon missing?")
    return ",".join(name.strip() for name in " ".join(word.value for word in words).split(","))


class _Element:
    """A minimal stand-in for ElementTree's `Element`, whose import would load an XML parser."""

    text = None

    def __init__(self, selector: str, *children: "_Element") -> None:
        self.tag, *classes = selector.split(".")
        self.attrib = {"class": " ".join(classes)}
        self.get = self.attrib.get
        self._children = children

    def __iter__(self) -> Iterator["_Element"]:
        return iter(self._children)


def _element(selectors: Sequence[str]) -> Any:
    """Build a tree that holds only this path, and return its last node for cssselect2 to match."""
    root = _Element(selectors[-1])
    for selector in reversed(selectors[:-1]):
        root = _Element(selector, root)
    *_, last = cssselect2.ElementWrapper.from_xml_root(root).iter_subtree()
    return last
