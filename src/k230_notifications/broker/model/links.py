"""The web addresses in a sender's text."""

import itertools
import re

from ...wire.limits import LINK_BYTES, LINKS
from .events import Link

_ADDRESS = re.compile(r"(?<![a-z0-9])https?://[\w\[][^\s<>\"“”«»、。，（）「」]*", re.IGNORECASE)
_SENTENCE_ENDS = ".,;:!?'’*`"
_BRACKETS = {")": "(", "]": "[", "}": "{"}
_LOOKED_AT = 8 * LINKS  # addresses to examine; more than LINKS, because some will be repeats


def is_link(url: str) -> bool:
    fits = len(url.encode()) <= LINK_BYTES and url.isprintable()
    return fits and _ADDRESS.fullmatch(url) is not None


def links_in(text: str, given: tuple[Link, ...] = ()) -> tuple[Link, ...]:
    """The links to offer: the given ones, and then the addresses in the text, each once."""
    if "://" not in text and not given:
        return ()
    plain = (found[0] for found in itertools.islice(_ADDRESS.finditer(text), _LOOKED_AT))
    # An address that ends in an ellipsis was cut short by its sender, and leads nowhere.
    whole = [url for url in plain if len(url) <= LINK_BYTES and not url.endswith("…")]
    by_url: dict[str, Link] = {}
    for link in (*given, *(Link(_without_punctuation(url)) for url in whole)):
        if is_link(link.url):
            by_url.setdefault(link.url, link)
    return tuple(by_url.values())[:LINKS]


def _without_punctuation(url: str) -> str:
    """Strip the sentence's punctuation. A closing bracket stays if the address opened it."""
    while True:
        url = url.rstrip(_SENTENCE_ENDS)
        last = url[-1]
        if last not in _BRACKETS or url.count(_BRACKETS[last]) >= url.count(last):
            return url
        url = url[:-1]
