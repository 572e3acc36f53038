"""The patterns in the owner's rules.

A pattern is a row of pieces of fixed length, each looked for once after the last. So no text can
make a match take longer than its length times the pattern's, as one can with a regular expression.
"""

import re
import unicodedata

PATTERN_CHARACTERS = 256

_TOKEN = re.compile(
    r"(?P<run>\.?\*)|(?P<one>\?)|\[(?P<ranges>(?:\w-\w)+)\]|\\(?P<escaped>\W)"
    r"|(?P<refused>\.[+?]|(?<=\])\+|[\\|\[]|\{\d+,?\d*\}|\(\?)|(?P<end>\$\Z)|(?P<start>\A\^)|."
)
# Apps put these around names and in long words, where the owner cannot see them.
_INVISIBLE = re.compile("[\xad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufe0f\ufeff]")


def folded(text: str) -> str:
    """The same for texts that differ only in case, spacing or how their letters are encoded."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).replace("\u2019", "'")
    return " ".join(text.casefold().split())


class Pattern:
    """A compiled pattern. What only a regular expression could mean raises ValueError.

    A pattern for a name must fit the `whole` name. It also fits a name that is spelled exactly as
    the pattern is, and is never refused, since apps have names such as "Element [work]".
    """

    def __init__(self, written: str, *, whole: bool) -> None:
        if len(written) > PATTERN_CHARACTERS:
            raise ValueError(f"a pattern holds at most {PATTERN_CHARACTERS} characters")
        tokens = list(_TOKEN.finditer(folded(written)))
        if not tokens:
            raise ValueError("it has no visible characters")
        self.is_any = all(token["run"] for token in tokens)
        self.written = written
        self._name = folded(written) if whole else None
        try:
            # In text, a star at one end would mean nothing unless it pinned the other end.
            self._compile(tokens, whole=whole or "*" in (tokens[0][0], tokens[-1][0]))
        except ValueError:
            if not whole:
                raise
            self._searches = [re.compile(rf"\A{re.escape(folded(written))}\Z").search]

    def _compile(self, tokens: list[re.Match[str]], *, whole: bool) -> None:
        pieces = [r"\A" * whole]
        for token in tokens:
            if token["run"]:
                pieces.append("")
            else:
                pieces[-1] += _expression(token)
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


def _expression(token: re.Match[str]) -> str:
    if refused := token["refused"]:
        raise ValueError(
            f"{refused} belongs to regular expressions, and a pattern has only *, ?, [0-9], ^ "
            'and $. Give alternatives as a list, ["one", "two"]; for the sign itself, write '
            "\\ before it, in single quotes"
        )
    if ranges := token["ranges"]:
        if any(first > last for first, last in zip(ranges[::3], ranges[2::3], strict=True)):
            raise ValueError(f"{token[0]} runs backwards")
        return token[0]
    signs = {"one": ".", "start": r"\A", "end": r"\Z"}
    return signs.get(token.lastgroup or "") or re.escape(token["escaped"] or token[0])
