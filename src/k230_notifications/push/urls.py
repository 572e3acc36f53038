"""URL validation, shared by the agent and the relay.

A ValueError's text is worded to follow a setting's name, as in "url must have no query". The text
never quotes the URL, which may hold a secret.
"""

import ipaddress
import re
import string
from urllib.parse import SplitResult, quote, urlsplit

URL_CHARACTERS = 2048

# The punctuation left as it is in a link. `"<>\` are percent-encoded, as they can end a URL.
_KEPT_IN_LINKS = "".join(set(string.punctuation) - set('"<>\\'))
_LINK = re.compile(r"(?i:https?)://[!-~]{1,1000}")


def split(url: str) -> SplitResult:
    """Split an HTTP or HTTPS URL. Raises ValueError if it is malformed or ambiguous."""
    try:
        parts = urlsplit(url)
        is_usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        is_usable = False
    is_plain = url.isprintable() and " " not in url and "\\" not in url
    if not (is_usable and is_plain) or len(url) > URL_CHARACTERS:
        raise ValueError("must be a URL such as https://example.org")
    if "@" in parts.netloc or "#" in url:
        raise ValueError("must have no login or fragment")
    return parts


def base_url(text: str) -> str:
    """Validate a typed URL, and strip its final slashes so that a path can be appended."""
    url = text.strip().rstrip("/")
    split(url)
    if "?" in url:
        raise ValueError("must have no query; a token goes in a file")
    return url


def link(address: str | None) -> str | None:
    """Percent-encode a URL for a card's link. Returns None if it is not HTTP(S), or too long."""
    encoded = quote((address or "").strip(), safe=_KEPT_IN_LINKS, errors="replace")
    return encoded if _LINK.fullmatch(encoded) else None


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def check_fit_for_token(url: str) -> None:
    if urlsplit(url).scheme != "https" and not is_loopback(url):
        raise ValueError("must use https, or its token would cross the network unencrypted")
