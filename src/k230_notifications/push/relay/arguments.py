"""The types of the command line's values."""

import math
import re
from argparse import ArgumentTypeError

from ...base.times import parse_duration
from .. import api
from . import limits
from .origin import Origin


def name(text: str) -> str:
    if not api.IDENTIFIER.fullmatch(text):
        raise ArgumentTypeError(f"{text!r} must be 1 to 200 letters, digits or any of _.:@-")
    return text


def count(text: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", text):
        raise ArgumentTypeError(f"{text!r} must be a whole number above zero")
    return int(text)


def lifetime(text: str) -> int:
    try:
        seconds = math.ceil(parse_duration(text))
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
    if seconds > limits.LONGEST_EVENT_SECONDS:
        days = limits.LONGEST_EVENT_SECONDS // limits.DAY_SECONDS
        raise ArgumentTypeError(f"an event can last at most {days} days")
    return seconds


def listen_address(text: str) -> tuple[str, int]:
    match = re.fullmatch(
        r"(?:\[([0-9A-Fa-f:.]+)\]|([\w-]{1,63}(?:\.[\w-]{1,63})*)):(\d{1,5})", text
    )
    if not match or int(match[3]) > 65535:
        raise ArgumentTypeError(f"{text!r} must be HOST:PORT, as in 127.0.0.1:8230 or [::1]:8230")
    return match[1] or match[2], int(match[3])


def origin(text: str) -> Origin:
    parsed = _origin_of(text)
    if not re.fullmatch(r"\w+://[^/?]+/?", text):
        raise ArgumentTypeError(f"an origin has no path; write {parsed}")
    return parsed


def base_url(text: str) -> str:
    _origin_of(text)
    if "?" in text:
        raise ArgumentTypeError("must have no query")
    return text.rstrip("/")


def database(text: str) -> str:
    """An error never quotes it, in case it holds a password."""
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


def _origin_of(url: str) -> Origin:
    try:
        return Origin.of(url)
    except ValueError as error:
        raise ArgumentTypeError(str(error)) from None
