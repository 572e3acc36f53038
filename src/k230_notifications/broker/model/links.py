"""The web addresses in a sender's text."""

import re

from ...wire.limits import LINK_BYTES, LINKS
from .events import Link

_ADDRESS = re.compile(r"\bhttps?://[^\s<>\"]+", re.IGNORECASE)


def is_link(url: str) -> bool:
    fits = len(url.encode()) <= LINK_BYTES and url.isprintable()
    return fits and _ADDRESS.fullmatch(url) is not None


def links_in(text: str, given: tuple[Link, ...] = ()) -> tuple[Link, ...]:
    """Those given, and then the plain addresses in the text, each once."""
    if "://" not in text and not given:
        return ()
    found = [*given, *(Link(url.rstrip(".,;:!?)")) for url in _ADDRESS.findall(text))]
    by_url: dict[str, Link] = {}
    for link in found:
        if is_link(link.url):
            by_url.setdefault(link.url, link)
    return tuple(by_url.values())[:LINKS]
