"""The argparse types that parse and validate the command line's values."""

import math
import re
from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import TypeVar

from ...base.times import parse_duration
from .. import api, urls
from . import limits
from .origin import Origin

T = TypeVar("T")


def name(text: str) -> str:
    if not api.IDENTIFIER.fullmatch(text):
        raise ArgumentTypeError(f"{text!r} must be 1 to 200 letters, digits or any of _.:@-")
    return text


def count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise ArgumentTypeError(f"{text!r} must be a whole number above zero")
    return int(text)


def picture_megabytes(text: str) -> int:
    if (megabytes := count(text)) < (least := api.PICTURE_BYTES >> 20):
        raise ArgumentTypeError(f"must be at least {least}, the size of the largest picture")
    return megabytes


def lifetime(text: str) -> int:
    if (seconds := math.ceil(_parsed(parse_duration, text))) > limits.LONGEST_EVENT_SECONDS:
        days = limits.LONGEST_EVENT_SECONDS // limits.DAY_SECONDS
        raise ArgumentTypeError(f"an event can last at most {days} days")
    return seconds


def keepalive(text: str) -> float:
    if (seconds := _parsed(parse_duration, text)) > api.KEEPALIVE_SECONDS:
        raise ArgumentTypeError(f"devices expect one at least every {api.KEEPALIVE_SECONDS} s")
    return seconds


def listen_address(text: str) -> tuple[str, int]:
    match = re.fullmatch(
        r"(?:\[([0-9A-Fa-f:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)):(\d{1,5})", text
    )
    if not match or int(match[3]) > 65535:
        raise ArgumentTypeError(f"{text!r} must be HOST:PORT, as in 127.0.0.1:8230 or [::1]:8230")
    return match[1] or match[2], int(match[3])


def origin(text: str) -> Origin:
    parsed = _parsed(Origin.of, text)
    if not re.fullmatch(r"\w+://[^/?]+/?", text):
        raise ArgumentTypeError(f"an origin has no path; write {parsed}")
    return parsed


def base_url(text: str) -> str:
    url = _parsed(urls.base_url, text)
    _parsed(Origin.of, url)
    return url


def database(text: str) -> str:
    """Check a database's URL. An error never quotes the URL, in case it holds a password."""
    if not re.match(r"postgres(ql)?://", text):
        raise ArgumentTypeError("must start with postgresql://")
    if re.search(r"://[^/@]*:.*@|[?&]\w*password=", text):
        advice = "use --database-password-file, PGPASSWORD or ~/.pgpass"
        raise ArgumentTypeError(f"holds a password, which any user could see; {advice}")
    return text


def contact(text: str) -> str:
    if not re.fullmatch(r"mailto:\S+@\S+|https://\S+", text):
        raise ArgumentTypeError(f"{text!r} must start with mailto: or https://")
    return text


def _parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
