"""Senders' text and names, as the protocol carries them."""

import re
from unicodedata import category

from .framing import to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .messages import Card, EarlierEntry, Preview

ELLIPSIS = "…"
_ELLIPSIS_BYTES = len(ELLIPSIS.encode())
_JOINER = "\u200d"

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f]")
# A terminal's escape sequences: for colours and the cursor, titles and links, and character sets.
_TERMINAL_CODE = re.compile(
    "(?:\x1b\\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b\\][^\a\x1b]*(?:\a|\x1b\\\\)|\x1b[()][0-~]"
)
_SPACING = re.compile("[\t\n]+")


def clean(text: str) -> str:
    """Remove terminal escape codes, and replace control characters other than newline and tab."""
    if text.isprintable():
        return text
    return _CONTROL.sub("\ufffd", _LINE_BREAK.sub("\n", _TERMINAL_CODE.sub("", text)))


def one_line(text: str) -> str:
    return text if text.isprintable() else _SPACING.sub(" ", clean(text))


def cut(text: str, limit: int) -> str:
    """Shorten text to `limit` bytes with an ellipsis, without splitting a visible character."""
    encoded = text[: limit + 1].encode()
    if len(encoded) <= limit:
        return text
    fits = end = len(encoded[: limit - _ELLIPSIS_BYTES].decode(errors="ignore"))
    while end and _joins_previous(text, end):
        end -= 1
    # A letter with very many accents can be longer than the limit. Then keep the part that fits.
    return text[: end or fits] + ELLIPSIS


def cut_as_json(text: str, limit: int) -> str:
    """Like `cut`, where the limit is on the text once JSON has escaped it."""
    allowed = limit
    while True:
        shortened = cut(text, allowed)
        excess = len(to_json(shortened).encode()) - len('""') - limit
        if excess <= 0:
            return shortened
        allowed = max(_ELLIPSIS_BYTES, len(shortened.encode()) - (excess + 1) // 2)


def as_field(text: str, limit: int) -> str:
    """Make any string, even invalid Unicode, into a request's field of at most `limit` bytes."""
    return cut_as_json(clean(text[: limit + 1].encode(errors="replace").decode()), limit)


def has_unverified_name(shown: "Card | EarlierEntry | Preview") -> bool:
    """Whether the sender only claims its name. `source` is then `name` with a mark added."""
    return shown["source"] != shown["name"]


def _joins_previous(text: str, index: int) -> bool:
    """Whether a reader sees this and the previous code point as one character (see UAX #29)."""
    character, previous = text[index], text[index - 1]
    if _is_flag_half(character):
        start = index
        while start and _is_flag_half(text[start - 1]):
            start -= 1
        return (index - start) % 2 == 1
    return (
        category(character).startswith("M")
        or _JOINER in (character, previous)
        or "\U0001f3fb" <= character <= "\U0001f3ff"  # skin tones
        or "\U000e0020" <= character <= "\U000e007f"  # tags of regional flags
        or "\u1160" <= character <= "\u11ff"  # Hangul vowels and finals
    )


def _is_flag_half(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"
