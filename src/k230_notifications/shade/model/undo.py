"""The toast, and the change that it can still take back."""

from collections.abc import Callable
from typing import NamedTuple

from .intents import Button

TOAST_SECONDS = 6.0


class Toast(NamedTuple):
    message: str
    undo: Callable[[], None] | None = None
    commit: Callable[[], None] | None = None  # what cannot be reversed waits until Undo has gone
    offer: Button | None = None  # in place of Undo


class Toasts:
    """One at a time. Each is either undone or committed, once."""

    def __init__(self) -> None:
        self.current: Toast | None = None

    def show(self, toast: Toast | None) -> None:
        ended, self.current = self.current, toast
        if ended and ended.commit:
            ended.commit()

    def undo(self) -> None:
        if self.current and (undo := self.current.undo):
            self.current = None
            undo()
