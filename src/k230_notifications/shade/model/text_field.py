"""Text that is being typed: a reply, a search, or the words of a reminder."""

from collections.abc import Callable, Hashable

from ...wire.text import clean, one_line

# A function of a text, an index and a direction (-1 or 1) that returns the index one visible
# character away. A visible character can be several code points.
NextCharacter = Callable[[str, int, int], int]


class TextField:
    def __init__(self, placeholder: str, most_bytes: int, *, multiline: bool = False) -> None:
        self.placeholder = placeholder
        self.multiline = multiline
        self.text = ""
        self.caret = 0
        # Text that an input method is still composing. It shows at the caret but is not in `text`.
        self.composing = ""
        self._most_bytes = most_bytes

    def insert(self, typed: str) -> bool:
        """Insert at the caret. Returns False, and inserts nothing, if it would not all fit."""
        typed = clean(typed) if self.multiline else one_line(typed)
        if len((self.text + typed).encode()) > self._most_bytes:
            return False
        self.text = self.text[: self.caret] + typed + self.text[self.caret :]
        self.caret += len(typed)
        return True

    def finish_composing(self) -> None:
        """Insert the unfinished text, since a predictive keyboard leaves the last word there."""
        composed, self.composing = self.composing, ""
        self.insert(composed)

    def delete(self, before: int, after: int) -> None:
        """Delete this many code points on each side of the caret."""
        start = max(0, self.caret - before)
        self.text, self.caret = self.text[:start] + self.text[self.caret + after :], start

    def edit(self, key: str, next_character: NextCharacter, *, by_word: bool = False) -> None:
        """Delete, or move the caret. `key` is a keysym's name; other keys change nothing."""
        before, after = self.text[: self.caret], self.text[self.caret :]
        left, right = (next_character(self.text, self.caret, step) for step in (-1, 1))
        if by_word:
            left = len(before.rstrip()) - len("".join(before.split()[-1:]))
            right = len(self.text) - len("".join(after.split(maxsplit=1)[1:]))
        match key:
            case "BackSpace":
                self.delete(self.caret - left, 0)
            case "Delete":
                self.delete(0, right - self.caret)
            case _:
                places = {"Left": left, "Right": right, "Home": 0, "End": len(self.text)}
                self.caret = places.get(key, self.caret)


# Unsent text, which is kept when the shade closes. A reply's draft is stored under both the event's
# id and its conversation's key, so that the draft is still found if either changes. An edit of
# a reminder is stored under the reminder's id and saved text.
Drafts = dict[Hashable, TextField]
REMINDER_DRAFT = 0  # the key of a new reminder's text; no event has this id
