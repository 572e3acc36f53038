"""The patterns in the owner's rules.

A pattern is split at each `*` into pieces of fixed length, and each piece is searched for once,
after the one before. Matching therefore takes at most the text's length times the pattern's. With a
regular expression, a sender's text could make it take far longer.
"""

import re
import unicodedata

PATTERN_CHARACTERS = 256

_TOKEN = re.compile(
    r"(?P<run>\.?\*)|(?P<one>\?)|\[(?P<ranges>(?:\w-\w)+)\]|\\(?P<escaped>\W)"
    r"|(?P<refused>\.[+?]|(?<=\])\+|[\\|\[]|\{\d+,?\d*\}|\(\?)|(?P<end>\$\Z)|(?P<start>\A\^)|."
)
# Invisible characters, which apps put around names and in long words. Matching ignores them.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]")


def folded(text: str) -> str:
    """Reduce a text so that case, spacing and how its letters are encoded do not count."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("\u2019", "'")
    return " ".join(text.casefold().split())


class Pattern:
    """A compiled pattern, for a name or for part of a text.

    In a pattern for text, unsupported regular-expression syntax such as `|` raises ValueError. In a
    pattern for a name, such syntax is literal, since apps have names such as "Element [work]".
    """

    def __init__(self, written: str, *, is_name: bool) -> None:
        if len(written) > PATTERN_CHARACTERS:
            raise ValueError(f"a pattern holds at most {PATTERN_CHARACTERS} characters")
        tokens = list(_TOKEN.finditer(folded(written)))
        if not tokens:
            raise ValueError("it has no visible characters")
        self.written = written
        self.is_any = all(token["run"] for token in tokens)
        self._name = folded(written) if is_name else None  # "Tab [1-9]" also matches itself
        # A text pattern normally matches anywhere. One that starts or ends with a star must match
        # the whole text, or the star would mean nothing: "abc*" means "starts with abc".
        whole = is_name or "*" in (tokens[0][0], tokens[-1][0])
        pieces = [r"\A" * whole]
        for token in tokens:
            if token["run"]:
                pieces.append("")
            elif not (problem := _problem_with(token)):
                pieces[-1] += _expression(token)
            elif is_name:
                pieces[-1] += re.escape(token[0])
            else:
                raise ValueError(problem)
        pieces[-1] += r"\Z" * whole
        self._searches = [re.compile(piece).search for piece in pieces if piece]

    def fits(self, text: str) -> bool:
        """Return whether the text, which must be `folded`, matches."""
        if text == self._name:
            return True
        at = 0
        for search in self._searches:
            if not (found := search(text, at)):
                return False
            at = found.end()
        return True


def _problem_with(token: re.Match[str]) -> str | None:
    if refused := token["refused"]:
        return (
            f"{refused} belongs to regular expressions, and a pattern has only *, ?, [0-9], ^ "
            'and $. Give alternatives as a list, ["one", "two"]; for the sign itself, write '
            "\\ before it, in single quotes"
        )
    ranges = token["ranges"] or ""
    if any(first > last for first, last in zip(ranges[::3], ranges[2::3], strict=True)):
        return f"{token[0]} runs backwards"
    return None


def _expression(token: re.Match[str]) -> str:
    if token["ranges"]:
        return token[0]
    signs = {"one": ".", "start": r"\A", "end": r"\Z"}
    return signs.get(token.lastgroup or "") or re.escape(token["escaped"] or token[0])
