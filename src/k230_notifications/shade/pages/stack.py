"""What all pages share: the stack of open pages, and the menu and toast shown over them."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from ...base.language import _
from ...wire.errors import BrokerError
from ...wire.messages import State
from ...wire.reminders import Answer, Command
from ..model import words
from ..model.intents import Button, Intent, Menu, Verb
from ..model.rows import Row
from ..model.text_field import Drafts, TextField

if TYPE_CHECKING:
    from ...wire.operations import Call


class Host(Protocol):
    """What the pages need from the running shade. Answers to requests come later, by callback."""

    def ask_broker(
        self, call: "Call[Any]", done: Callable[[Any], None], failed: Callable[[BrokerError], None]
    ) -> None: ...

    def ask_triggers(
        self, command: Command, done: Callable[[Answer], None], failed: Callable[[str], None]
    ) -> None: ...

    def activation_token(self, then: Callable[[str | None], None]) -> None: ...

    def copy(self, text: str) -> None: ...

    def changed(self) -> None:
        """Redraw after a change that the person asked for."""

    def close(self) -> None: ...


class Toast(NamedTuple):
    """A message that shows for a few seconds. Either `undo` or `commit` is called, never both.

    A reversible change is made at once, and `undo` reverses it. An irreversible change, such as a
    dismissal, at first only hides rows, and `commit` carries it out when the toast ends.
    """

    message: str
    undo: Callable[[], object] | None = None
    commit: Callable[[], object] | None = None
    offer: Button | None = None  # a button for a toast that has no Undo

    @property
    def button(self) -> Button | None:
        return Button(_("Undo"), Intent(Verb.UNDO)) if self.undo else self.offer


class Page:
    """A list of rows, above a line of buttons or a text field. Subclasses override what they need.

    A page changes its own state when a button calls one of its methods. The window then asks for
    `rows` and `buttons` again, so a page never has to say what changed.
    """

    title = ""  # a page with no title has the time in its header
    field: TextField | None = None  # the open text field, or None while the person is not typing
    field_label = ""  # shown above the field
    wanted_in_view: str | None = None  # the key of a row to scroll to, once
    follows_end = False  # whether the end of the last row is kept in view

    def __init__(self, stack: "PageStack") -> None:
        self.stack = stack

    def rows(self, now: datetime) -> list[Row]:
        raise NotImplementedError

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        return (back_button(),)

    def heard(self, state: State | None) -> None:
        """Called with each new state from the broker, or with None if the broker is unreachable."""

    def rows_shown(self) -> None:
        """Called when the window shows the page's latest rows, which a touch can delay."""

    def shade_closing(self) -> None:
        """Called if the shade closes while this page is open, even beneath another page."""

    def were_read(self, event_ids: list[int]) -> None:
        """Called after these events have been in view, and reported to the broker as read."""

    def typed(self) -> None:
        """Called when the text in `field` may have changed."""

    def submit_button(self) -> Button:
        return Button(_("Done"), Intent(Verb.SUBMIT), "done", glyph_only=True)

    def submit(self) -> None:
        self.leave_field()

    def leave_field(self) -> None:
        self.field = None


class PageStack:
    """The open pages. The last one is in view, and Back returns to the one before it."""

    def __init__(self, host: Host, drafts: Drafts) -> None:
        self.host, self.drafts = host, drafts
        self.pages: list[Page] = []
        self.state: State | None = None
        self.menu: Menu | None = None
        self.toast: Toast | None = None

    @property
    def page(self) -> Page:
        return self.pages[-1]

    def heard(self, state: State | None) -> None:
        self.state = state
        for page in list(self.pages):
            page.heard(state)

    def open(self, page: Page) -> None:
        self.pages.append(page)

    def leave(self, page: Page) -> None:
        """Close `page` and the pages opened from it. Does nothing if `page` is already closed."""
        if page in self.pages:
            del self.pages[self.pages.index(page) :]

    def back(self) -> None:
        if self.menu:
            self.menu = None
        elif self.page.field:
            self.page.leave_field()
        elif len(self.pages) > 1:
            self.pages.pop()
        else:
            self.host.close()

    def show_toast(self, toast: Toast | None) -> None:
        """Replace the toast. The old toast's Undo is then gone, so its `commit` is called."""
        ended, self.toast = self.toast, toast
        if ended and ended.commit:
            ended.commit()
        self.host.changed()

    def undo(self) -> None:
        if self.toast and (undo := self.toast.undo):
            self.toast = None
            undo()

    def copy(self, text: str) -> None:
        self.host.copy(text)
        self.show_toast(Toast(_("Copied")))

    def ask(
        self,
        call: "Call[Any]",
        done: Callable[[Any], object] = lambda _reply: None,
        failed: Callable[[BrokerError], object] | None = None,
    ) -> None:
        """Send a request to the broker, then redraw. By default a failure is shown in a toast."""
        self.host.ask_broker(
            call,
            partial(self._redraw_after, done),
            partial(self._redraw_after, failed or self.complain),
        )

    def ask_triggers(
        self, command: Command, done: Callable[[Answer], object], failed: Callable[[str], object]
    ) -> None:
        self.host.ask_triggers(
            command, partial(self._redraw_after, done), partial(self._redraw_after, failed)
        )

    def complain(self, error: BrokerError) -> None:
        self.show_toast(Toast(words.trouble(error)))

    def _redraw_after(self, handle: Callable[[Any], object], outcome: object) -> None:
        handle(outcome)
        self.host.changed()


def back_button(*, glyph_only: bool = False) -> Button:
    return Button(_("Back"), Intent(Verb.BACK), "back", glyph_only=glyph_only)
