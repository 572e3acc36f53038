"""Converting a body's markup to plain text. Anything that is not known markup is left as it is."""

import re
from collections import defaultdict

from ...wire.limits import LINE_BYTES
from ...wire.text import cut, one_line
from ..model.events import Link

_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": "\xa0"}
_LINE_ENDS = ("br", "/p", "/div", "/li")

_TAG_NAMES = (
    "a|b|i|u|s|img|br|p|div|span|em|strong|big|small|sub|sup|tt|code|font|ul|ol|li|html|body"
)
_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
_TAG = re.compile(
    rf"<(?P<tag>/?(?:{_TAG_NAMES}))(?P<attributes>(?:\s+[\w-]+\s*=\s*{_VALUE})*+)\s*/?>",
    re.IGNORECASE | re.ASCII,
)
_ATTRIBUTE = re.compile(rf"([\w-]+)\s*=\s*({_VALUE})")
_ENTITY = re.compile(
    rf"&(?:(?P<name>{'|'.join(_ENTITIES)})|#(?P<decimal>\d{{1,7}})|#x(?P<hex>[\da-f]{{1,6}}));",
    re.IGNORECASE | re.ASCII,
)


def readable(body: str) -> tuple[str, tuple[Link, ...]]:
    """The body as plain text, and the links of its `<a>` tags."""
    if "<" not in body and "&" not in body:  # far quicker than the patterns
        return body, ()
    parts: list[str] = []
    links: list[Link] = []
    at, anchor = 0, None
    for tag in _real_tags(body):
        # Decode entities only after the tags are found, so that `&lt;b&gt;` never becomes a tag.
        parts.append(_decoded(body[at : tag.start()]))
        at, name = tag.end(), tag["tag"].lower()
        if name == "a":
            anchor = _attribute(tag, "href").strip().replace(" ", "%20"), len(parts)
        elif name == "/a" and anchor:
            label = one_line("".join(parts[anchor[1] :])).strip()
            links.append(Link(anchor[0], cut(label, LINE_BYTES)))
            anchor = None
        elif name == "img":
            parts.append(_attribute(tag, "alt"))
        elif name in _LINE_ENDS:
            parts.append("\n")
    return "".join(parts) + _decoded(body[at:]), tuple(links)


def _real_tags(body: str) -> list[re.Match[str]]:
    """Return the tags that are markup: pairs, `<br>` and `<img ...>`. A lone `<div>` is text."""
    real: list[re.Match[str]] = []
    opened: defaultdict[str, list[re.Match[str]]] = defaultdict(list)
    for tag in _TAG.finditer(body):
        name = tag["tag"].lower()
        if name == "br" or (name == "img" and tag["attributes"]):
            real.append(tag)
        elif not name.startswith("/"):
            opened[name].append(tag)
        elif opened[name[1:]]:
            real += opened[name[1:]].pop(), tag
    return sorted(real, key=lambda tag: tag.start())


def _attribute(tag: re.Match[str], wanted: str) -> str:
    for name, value in _ATTRIBUTE.findall(tag["attributes"]):
        if name.lower() == wanted:
            return _decoded(value[1:-1] if value[0] in "\"'" else value)
    return ""


def _decoded(text: str) -> str:
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    if entity["name"]:
        return _ENTITIES[entity["name"].lower()]
    code = int(entity["decimal"]) if entity["decimal"] else int(entity["hex"], 16)
    is_character = 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF
    return chr(code) if is_character else entity[0]
