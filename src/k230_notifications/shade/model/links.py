"""Cleans a sender's link, and finds the host that it really leads to."""

from typing import NamedTuple
from urllib.parse import quote, urlsplit

# The punctuation that stays unescaped in a URL. Quotes, backslashes and dollars are
# percent-encoded, because a browser, Sway or a shell might give them a meaning.
_PLAIN = ":/?#[]@!&()*+,;=%"
_HOST_CHARACTERS = 48


class Address(NamedTuple):
    url: str
    host: str  # in punycode, so that a look-alike letter stands out


def address(url: str) -> Address | None:
    """The URL to open and the host to show for it, or None if it is not a web address."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    is_plain = all(character.isalnum() or character in ".-_:" for character in host)
    if parts.scheme not in ("http", "https") or not host or not is_plain:
        return None
    place = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    # A long host is cut at its start, because the end of a host name identifies the site.
    shown = host if len(host) <= _HOST_CHARACTERS else "…" + host[-_HOST_CHARACTERS:]
    return Address(quote(parts._replace(netloc=place).geturl(), _PLAIN, errors="replace"), shown)
