"""Printing for a person, so that no text from elsewhere can control their terminal."""

import sys
import unicodedata
from collections.abc import Sequence

# Unicode's direction controls, which would reorder the columns that follow them.
_DIRECTION_CONTROLS = "\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"


def print_text(text: str) -> None:
    harmless = "".join("\ufffd" if _is_control(character) else character for character in text)
    encoding = sys.stdout.encoding
    print(harmless.encode(encoding, errors="replace").decode(encoding), flush=True)


def print_table(rows: Sequence[Sequence[str]], notes: Sequence[str] = ()) -> None:
    print_text("\n".join([*columns(rows), *([""] if notes else []), *notes]))


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """Lay out each row as a line of aligned cells."""
    widths = [max(map(width, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(cell + " " * (widths[n] - width(cell) + 2) for n, cell in enumerate(row[:-1]))
        + row[-1]
        for row in rows
    ]


def width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if unicodedata.category(character) not in ("Mn", "Me", "Cf")
    )


def _is_control(character: str) -> bool:
    is_control = unicodedata.category(character) == "Cc" or character in _DIRECTION_CONTROLS
    return is_control and character != "\n"
