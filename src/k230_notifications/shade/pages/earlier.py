"""The Earlier page: past notifications that no longer have a card, by day and with a search."""

from collections.abc import Iterator
from datetime import date, datetime
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from ...base.language import _, ngettext
from ...wire import messages, operations
from ...wire.errors import BrokerError
from ..model import words
from ..model.intents import Button, Menu, call
from ..model.rows import Buttons, EarlierRow, Heading, Note, Row
from ..model.text_field import TextField
from .stack import Page, PageStack, Toast, back_button

if TYPE_CHECKING:
    from ...wire.operations import Call

SEARCH_BYTES = 160
IDS_IN_A_REQUEST = 200  # this many ids fit in one request, even at their longest


class _Listing(NamedTuple):
    """What the page listed at one moment. Clear acts on this, and so spares later arrivals."""

    ids: tuple[int, ...] = ()
    words: str = ""  # the search text that the entries match
    newest: int = 0  # the serial number of the last entry that had reached the broker's Earlier
    total: int = 0  # how many entries match, including those behind "Show older"
    has_older: bool = False


class EarlierPage(Page):
    """Lists past notifications, or only the unread ("missed") ones, fetching them in batches."""

    def __init__(self, stack: PageStack, *, only_missed: bool) -> None:
        super().__init__(stack)
        self.title = _("Missed") if only_missed else _("Earlier")
        self._only_missed = only_missed
        self._search = TextField(_("Search"), SEARCH_BYTES)
        self._words = ""  # the search text that the listed entries were fetched with
        self._entries: dict[int, messages.EarlierEntry] = {}
        self._batches: list[messages.EarlierPage] = []
        self._trouble = ""
        self._expanded: set[int] = set()
        # Ids of entries that were unread when fetched. They look unread until the page is left.
        self._came_unread: set[int] = set()
        # Ids of cleared entries. They are hidden at once, and erased when the Undo toast ends.
        self._cleared: set[int] = set()
        self._shown = _Listing()  # what the window last showed
        self._fetching = self._outdated = False
        self._total = stack.state["earlier"] if stack.state else None
        self._fetch()

    # Fetching

    def heard(self, state: messages.State | None) -> None:
        """Fetch the list again when entries come or go.

        The fetch is skipped if it could remove entries that the person is looking at: older
        batches, or missed entries that have just become read.
        """
        before, self._total = self._total, state["earlier"] if state else None
        would_shrink = self._only_missed or len(self._batches) > 1
        if state and self._total != before and not (would_shrink and self._listed()):
            self._fetch()

    def were_read(self, event_ids: list[int]) -> None:
        for entry_id in self._entries.keys() & event_ids:
            self._entries[entry_id]["unread"] = False

    def typed(self) -> None:
        if self._fetching or self._search.text.strip() != self._words:
            self._fetch()

    def _fetch(self, after: int | None = None) -> None:
        """Fetch the first batch, or the batch that follows `after`.

        While another fetch is running, a request for the first batch waits for that fetch to end,
        and a request for a later batch is dropped.
        """
        if self._fetching:
            self._outdated = self._outdated or after is None
            return
        self._fetching, self._outdated = True, False
        search = self._search.text.strip()

        def done(batch: messages.EarlierPage) -> None:
            if after is None:
                self._entries, self._batches = {}, []
            self._batches.append(batch)
            self._entries |= {entry["id"]: entry for entry in batch["events"]}
            self._came_unread |= {entry["id"] for entry in batch["events"] if entry["unread"]}
            self._words, self._trouble, self._fetching = search, "", False
            if self._outdated:
                self._fetch()

        def failed(error: BrokerError) -> None:
            self._trouble, self._fetching = words.trouble(error), False

        request = operations.EARLIER(
            {"words": search or None, "unread": self._only_missed or None, "after": after}
        )
        self.stack.ask(request, done, failed)

    # What the page shows

    def rows(self, now: datetime) -> list[Row]:
        rows: list[Row] = [Note("trouble", self._trouble)] if self._trouble else []
        for day, entries in groupby(self._listed(), lambda e: date.fromtimestamp(e["timestamp"])):
            rows.append(Heading(f"day {day}", words.day(day, now.date())))
            rows += map(self._row, entries)
        return [*rows, *self._last_rows()] if self._batches else rows

    def buttons(self, now: datetime) -> tuple[Button, ...]:
        search = Button(_("Search"), call(self._start_search), "search")
        return (
            back_button(glyph_only=True),
            search._replace(checked=True) if self._words else search,
            self._clear_button(),
        )

    def rows_shown(self) -> None:
        self._shown = self._listing()

    def _clear_button(self) -> Button:
        listing = self._listing()
        if not self._can_clear(listing):
            return Button(_("Clear"), None)
        counted = _("Clear {count}").format(count=len(listing.ids))
        return Button(_("Clear…") if listing.has_older else counted, call(self._clear))

    def _can_clear(self, listing: _Listing) -> bool:
        """Until a new search is answered, the list may hold entries that do not match it."""
        return bool(listing.ids) and listing.words == self._search.text.strip()

    def _listing(self) -> _Listing:
        if not self._batches:
            return _Listing()
        first, last = self._batches[0], self._batches[-1]
        ids = tuple(entry["id"] for entry in self._listed())
        total = first["count"] - len(self._cleared & self._entries.keys())
        return _Listing(ids, self._words, first["newest"], total, last["next"] is not None)

    def _listed(self) -> list[messages.EarlierEntry]:
        kept = (entry for entry in self._entries.values() if entry["id"] not in self._cleared)
        return sorted(kept, key=lambda entry: (entry["timestamp"], entry["id"]), reverse=True)

    def _row(self, entry: messages.EarlierEntry) -> Row:
        entry_id = entry["id"]
        return EarlierRow(
            f"earlier {entry_id}",
            entry,
            looks_unread=entry_id in self._came_unread,
            expanded=entry_id in self._expanded,
            tap=call(self._toggle_expanded, entry_id),
            held=call(self._open_menu, entry_id),
        )

    def _last_rows(self) -> Iterator[Row]:
        last = self._batches[-1]
        if last["next"] is not None:
            older = Button(_("Show older"), call(self._fetch, last["next"]), "down")
            yield Buttons(f"after {last['next']}", (older,), plain=True)
        elif not self._listed() and self._words:
            yield Note("none", _("Nothing matches “{words}”").format(words=self._words))
        elif not self._listed():
            yield Note("none", _("Nothing here"))
        elif dropped := last["dropped"]:
            text = ngettext("{count} more did not fit", "{count} more did not fit", dropped)
            yield Note("dropped", text.format(count=dropped))

    # What the page's buttons do

    def _start_search(self) -> None:
        self.field = self._search

    def _toggle_expanded(self, entry_id: int) -> None:
        self._expanded ^= {entry_id}
        if (entry := self._entries.get(entry_id)) and entry["unread"]:
            self.stack.ask(operations.READ({"ids": [entry_id]}))

    def _open_menu(self, entry_id: int) -> None:
        if entry := self._entries.get(entry_id):
            text = words.copied(entry["summary"], entry["body"])
            only_this = self._shown._replace(ids=(entry_id,))
            options = (
                Button(_("Copy text"), call(self.stack.copy, text), "copy"),
                Button(_("Put back among the cards"), call(self._restore, entry_id), "bell"),
                Button(_("Clear this one"), call(self._clear_entries, only_this), "close"),
            )
            self.stack.menu = Menu(entry["source"], "", options)

    def _restore(self, entry_id: int) -> None:
        self.stack.ask(operations.RESTORE({"id": entry_id}), lambda _reply: self.stack.leave(self))

    def _clear(self) -> None:
        """Erase the listed entries. If older ones are not listed, first ask which to erase."""
        shown = self._shown
        if not self._can_clear(shown):
            return
        if not shown.has_older:
            self._clear_entries(shown)
            return
        listed = _("Only the {count} listed").format(count=len(shown.ids))
        everything = _("All {count}").format(count=shown.total)
        options = (
            Button(listed, call(self._clear_entries, shown), "close"),
            Button(everything, call(self._clear_everything, shown), "close"),
        )
        self.stack.menu = Menu(_("Clear"), "", options)

    def _clear_entries(self, listing: _Listing) -> None:
        self._erase(listing.ids, len(listing.ids), _clear_by_ids(listing), self._batches)

    def _clear_everything(self, listing: _Listing) -> None:
        """Erase the listing's entries, and the older entries that match the same search."""
        rest = operations.CLEAR_EARLIER(
            {
                "all": True,
                "words": listing.words or None,
                "unread": self._only_missed or None,
                "through": listing.newest,
            }
        )
        # Erase the listed entries by id as well. Showing them marked them as read, so the `unread`
        # filter in `rest` would miss them.
        requests = [*_clear_by_ids(listing), rest]
        self._erase(listing.ids, listing.total, requests, [{**self._batches[0], "next": None}])

    def _erase(
        self,
        ids: tuple[int, ...],
        count: int,
        requests: "list[Call[Any]]",
        batches_left: list[messages.EarlierPage],
    ) -> None:
        """Hide the entries at once, and send `requests` to erase them when the Undo toast ends."""
        batches, self._batches = self._batches, batches_left

        def undo() -> None:
            self._cleared.difference_update(ids)
            if self._batches is batches_left:  # a new search may have replaced the batches
                self._batches = batches

        def failed(error: BrokerError) -> None:
            undo()
            self.stack.complain(error)

        def commit() -> None:
            for request in requests:
                self.stack.ask(request, failed=failed)

        self._cleared.update(ids)
        message = ngettext("{count} cleared", "{count} cleared", count).format(count=count)
        self.stack.show_toast(Toast(message, undo, commit))


def _clear_by_ids(listing: _Listing) -> "list[Call[Any]]":
    """Return requests to erase the listing's entries, but not a later entry that reuses an id."""
    ids, newest = listing.ids, listing.newest
    return [
        operations.CLEAR_EARLIER({"ids": ids[n : n + IDS_IN_A_REQUEST], "through": newest})
        for n in range(0, len(ids), IDS_IN_A_REQUEST)
    ]
