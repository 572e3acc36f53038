"""Copies and pastes text. The compositor allows both only while we have the keyboard."""

import os
from collections.abc import Callable
from typing import Any

from .loop import Reader, Timer, Writer
from .seat import Seat

TEXT_TYPES = ("text/plain;charset=utf-8", "UTF8_STRING", "text/plain")  # the best first
PASTE_BYTES = 64 * 1024  # the limit on reading a paste; more than any text field accepts
PATIENCE_SECONDS = 10.0  # time limit for one transfer to or from another program


class Clipboard:
    """The seat's clipboard. Copied text lasts until another program copies, or the shade exits."""

    def __init__(self, manager: Any, seat: Seat, flush: Callable[[], None]) -> None:
        self._manager, self._seat, self._flush = manager, seat, flush
        self._source: Any = None
        self._selection: Any = None
        self._offers: dict[Any, list[str]] = {}  # the MIME types of each data offer
        self._device = manager.get_data_device(seat.proxy)
        self._device.dispatcher["data_offer"] = self._offered
        self._device.dispatcher["selection"] = self._selected
        # Another app's drag-and-drop across our surface also creates a data offer. When the drag
        # leaves, `_selected` destroys every offer except the clipboard's.
        self._device.dispatcher["leave"] = lambda device: self._selected(device, self._selection)

    def copy(self, text: str) -> None:
        source, content = self._manager.create_data_source(), text.encode()
        source.dispatcher["send"] = lambda _, kind, pipe: _send(pipe, content)
        source.dispatcher["cancelled"] = lambda _: self._replace_source(None)
        for kind in TEXT_TYPES:
            source.offer(kind)
        # The compositor requires a recent input event's serial. A screen reader can copy without
        # any press, so the keyboard focus's serial is used if it is newer.
        self._device.set_selection(source, max(self._seat.serial, self._seat.keyboard.focus_serial))
        self._replace_source(source)
        self._flush()

    def paste(self, then: Callable[[str], None]) -> None:
        """Pass the clipboard's text to `then` later. If there is no text, `then` is not called."""
        offered = self._offers.get(self._selection, ())
        if kind := next((kind for kind in TEXT_TYPES if kind in offered), None):
            ours, theirs = os.pipe()
            self._selection.receive(kind, theirs)
            self._flush()
            os.close(theirs)
            _receive(ours, then)

    def _replace_source(self, source: Any) -> None:
        if self._source:
            self._source.destroy()
        self._source = source

    def _offered(self, _: object, offer: Any) -> None:
        kinds = self._offers[offer] = []
        offer.dispatcher["offer"] = lambda _, kind: kinds.append(kind)

    def _selected(self, _: object, offer: Any) -> None:
        self._selection = offer
        for other in [each for each in self._offers if each is not offer]:
            del self._offers[other]
            other.destroy()


def _receive(pipe: int, then: Callable[[str], None]) -> None:
    received = bytearray()

    def read() -> None:
        received.extend(more := os.read(pipe, PASTE_BYTES))
        if not more or len(received) >= PASTE_BYTES:
            close()
            then(received.decode(errors="replace"))

    close = _transfer(pipe, Reader(pipe, read))


def _send(pipe: int, content: bytes) -> None:
    def write() -> None:
        nonlocal content
        try:
            content = content[os.write(pipe, content) :]
        except OSError:  # the receiving program no longer wants the text
            content = b""
        if not content:
            close()

    close = _transfer(pipe, Writer(pipe, write))


def _transfer(pipe: int, watch: Reader) -> Callable[[], None]:
    """Give a transfer over `pipe` a deadline, and return a function that ends the transfer."""

    def close() -> None:
        deadline.stop()
        watch.stop()
        os.close(pipe)

    os.set_blocking(pipe, False)
    deadline = Timer(close)
    deadline.start(PATIENCE_SECONDS)
    return close
