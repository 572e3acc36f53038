"""Which addresses and tokens the agent accepts. ValueError gives the reason."""

import ipaddress
import re
from urllib.parse import urlsplit

TOKEN_CHARACTERS = 4096  # servers refuse longer headers
URL_CHARACTERS = 2048


def base_url(text: str) -> str:
    """An HTTP URL that paths can be added to. Errors leave it out: it may hold a secret."""
    url = text.strip().rstrip("/")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        (parts.hostname or "").encode("idna")
    except ValueError:
        usable = False
    if not usable or len(url) > URL_CHARACTERS or not url.isprintable() or " " in url:
        raise ValueError("must be a URL such as https://example.org")
    if "@" in parts.netloc or "?" in url or "#" in url:
        raise ValueError("must have no login, query or fragment; a token goes in a file")
    return url


def check_fit_for_token(url: str) -> None:
    if urlsplit(url).scheme != "https" and not is_loopback(url):
        raise ValueError("must use https, or its token would cross the network unencrypted")


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def token_in(text: str) -> str:
    token = text.strip()
    if not re.fullmatch(r"[!-~]+", token) or len(token) > TOKEN_CHARACTERS:
        raise ValueError("must hold one token and nothing else")
    return token
