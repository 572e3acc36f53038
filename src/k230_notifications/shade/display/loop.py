"""Timers, sockets and signals on GLib's main loop.

A turn is one callback from the loop, run through `handle`. Work that is deferred during a turn,
such as drawing, runs once at the end of the turn, so that many changes make one frame.
"""

import functools
import logging
import time
from collections.abc import Callable
from typing import Any

from gi.repository import GLib

from ...base import libc

log = logging.getLogger(__name__)

_deferred: dict[Callable[[], object], None] = {}
_handling = False
_deadlines: dict["Timer", float] = {}  # of the running timers, on the monotonic clock


def handle(work: Callable[..., object], *arguments: Any) -> None:
    """Run `work`, then all that it deferred. An exception is logged, and later steps still run."""
    global _handling
    _handling = True
    _attempt(work, *arguments)
    while _deferred:
        step = next(iter(_deferred))
        del _deferred[step]
        _attempt(step)
    _handling = False


def defer(work: Callable[[], object]) -> None:
    """Run `work` once, after the current main loop callback, however often it is deferred."""
    if not _handling and not _deferred:
        GLib.idle_add(handle, lambda: None)
    _deferred[work] = None


def _attempt(work: Callable[..., object], *arguments: Any) -> None:
    try:
        work(*arguments)
    except Exception:
        log.exception("a step failed")


class Timer:
    """Calls `ring` once, some seconds after `start`. A new start replaces the deadline.

    All timers share one timerfd, which is set at the end of a turn. Each banner starts and stops
    two timers, and GLib's own timeouts are slow to make from Python.
    """

    def __init__(self, ring: Callable[[], object]) -> None:
        self.ring = ring

    @property
    def running(self) -> bool:
        return self in _deadlines

    def start(self, seconds: float) -> None:
        _deadlines[self] = time.monotonic() + seconds
        defer(_set_timerfd)

    def start_unless_running(self, seconds: float) -> None:
        if self not in _deadlines:
            self.start(seconds)

    def stop(self) -> None:
        if _deadlines.pop(self, None):
            defer(_set_timerfd)


@functools.cache
def _timerfd() -> int:
    descriptor = libc.timerfd_create(time.CLOCK_MONOTONIC)
    Reader(descriptor, _ring_earliest)
    return descriptor


def _set_timerfd() -> None:
    # A time of 0 disarms the timerfd. Setting it also clears a past expiry, so it needs no read.
    libc.timerfd_settime(_timerfd(), libc.TIMER_ABSOLUTE, min(_deadlines.values(), default=0))


def _ring_earliest() -> None:
    defer(_set_timerfd)
    timer = min(_deadlines, key=_deadlines.__getitem__, default=None)
    # The timer that caused this wake-up may since have been stopped, leaving only later timers.
    if timer and _deadlines[timer] <= time.monotonic():
        del _deadlines[timer]
        timer.ring()


class Reader:
    """Calls `read` whenever the descriptor has something to read, or has been closed."""

    _CONDITION = GLib.IOCondition.IN

    def __init__(self, descriptor: int, read: Callable[[], object]) -> None:
        self._read = read
        self._source = GLib.unix_fd_add_full(
            GLib.PRIORITY_DEFAULT, descriptor, self._CONDITION, self._ready
        )
        # Unless a source may recurse, GLib stops polling it during its callback, which costs four
        # system calls. No callback of ours runs a main loop, so none is in fact re-entered.
        GLib.MainContext.default().find_source_by_id(self._source).set_can_recurse(True)

    def stop(self) -> None:
        if self._source:
            GLib.source_remove(self._source)
            self._source = 0

    def _ready(self, *_: object) -> bool:
        handle(self._read)
        return True


class Writer(Reader):
    """Like `Reader`, but calls back when the descriptor can be written to, or has been closed."""

    _CONDITION = GLib.IOCondition.OUT


def on_signal(number: int, act: Callable[[], object]) -> None:
    def arrived() -> bool:
        handle(act)
        return True

    GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, arrived)
