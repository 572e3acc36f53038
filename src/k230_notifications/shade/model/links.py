"""Where a sender's link really leads."""

from typing import NamedTuple
from urllib.parse import quote, urlsplit

# Without quotes, backslashes and dollars, which a browser, Sway or a shell might read otherwise.
_PLAIN = ":/?#[]@!&()*+,;=%"
_HOST_CHARACTERS = 48


class Address(NamedTuple):
    url: str
    host: str  # in ASCII, so that a look-alike letter shows as one


def address(url: str) -> Address | None:
    """None unless it is a web address. The host is that of the URL that is returned."""
    try:
        parts = urlsplit(url.strip().replace("\\", "/"))
        host, port = (parts.hostname or "").encode("idna").decode(), parts.port
    except ValueError:
        return None
    is_plain = all(character.isalnum() or character in ".-_:" for character in host)
    if parts.scheme not in ("http", "https") or not host or not is_plain:
        return None
    place = (f"[{host}]" if ":" in host else host) + (f":{port}" if port else "")
    # The end of a host says whose it is.
    shown = host if len(host) <= _HOST_CHARACTERS else "…" + host[-_HOST_CHARACTERS:]
    return Address(quote(parts._replace(netloc=place).geturl(), _PLAIN, errors="replace"), shown)
