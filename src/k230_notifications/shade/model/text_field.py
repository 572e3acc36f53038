"""One line of text that is being typed."""

from ...wire.text import one_line


class TextField:
    def __init__(self, placeholder: str, most_bytes: int) -> None:
        self.placeholder = placeholder
        self.text = ""
        self.caret = 0
        self._most_bytes = most_bytes

    def insert(self, typed: str) -> None:
        """What would not fit is refused whole."""
        typed = one_line(typed)
        if len((self.text + typed).encode()) <= self._most_bytes:
            self.text = self.text[: self.caret] + typed + self.text[self.caret :]
            self.caret += len(typed)

    def edit(self, key: str, *, by_word: bool = False) -> None:
        """`key` is a keysym's name. One that does not edit changes nothing."""
        before, after = self.text[: self.caret], self.text[self.caret :]
        left, right = max(0, self.caret - 1), min(len(self.text), self.caret + 1)
        if by_word:
            left = before.rstrip().rfind(" ") + 1
            right = len(self.text) - len(after.lstrip().partition(" ")[2])
        match key:
            case "BackSpace":
                self.text, self.caret = self.text[:left] + after, left
            case "Delete":
                self.text = before + self.text[right:]
            case _:
                places = {"Left": left, "Right": right, "Home": 0, "End": len(self.text)}
                self.caret = places.get(key, self.caret)
