"""A body's markup as readable text. Whatever is not known markup stays as it was typed."""

import re

_ENTITIES = {"amp": "&", "lt": "<", "gt": ">", "quot": '"', "apos": "'", "nbsp": "\xa0"}
_LINE_ENDS = ("br", "/p", "/div", "/li")

_TAG_NAMES = (
    "a|b|i|u|s|img|br|p|div|span|em|strong|big|small|sub|sup|tt|code|font|ul|ol|li|html|body"
)
_VALUE = r"""(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)"""
_TAG = rf"<(?P<tag>/?(?:{_TAG_NAMES}))(?P<attributes>(?:\s+[\w-]+\s*=\s*{_VALUE})*+)\s*/?>"
_ENTITY = (
    rf"&(?:(?P<name>{'|'.join(_ENTITIES)})|#(?P<decimal>\d{{1,7}})|#x(?P<hex>[\da-f]{{1,6}}));"
)
# One pass over both, so that a decoded entity can never become a tag.
_MARKUP = re.compile(f"{_TAG}|{_ENTITY}", re.IGNORECASE | re.ASCII)
_ALT = re.compile(rf"\salt\s*=\s*({_VALUE})", re.IGNORECASE)


def readable(body: str) -> str:
    has_markup = "<" in body or "&" in body  # far quicker than the pattern
    return (_MARKUP.sub(_as_text, body) if has_markup else body).strip()


def _as_text(match: re.Match[str]) -> str:
    if tag := match["tag"]:
        if tag.lower() == "img" and (alt := _ALT.search(match["attributes"])):
            return readable(alt[1].strip("\"'"))
        return "\n" if tag.lower() in _LINE_ENDS else ""
    if match["name"]:
        return _ENTITIES[match["name"].lower()]
    code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
    is_character = 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF
    return chr(code) if is_character else match[0]
