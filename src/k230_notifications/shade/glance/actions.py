"""Runs the glance, the black clock screen that covers the apps, on all outputs at once.

The broker asks for the glance before it turns a screen on, so the glance is usually mapped while
the screen is off. The glance stays when the screen turns off again, so the next touch also goes to
the glance and not to an app.

The glance is not a lock screen, and must not get in a lock screen's way. It takes the keyboard only
once the compositor has shown a frame of it, and gives the keyboard back while the screens are off.
If it loses the keyboard, it waits for another frame. If a screen is on but shows no frame of the
glance, a lock screen must be covering the glance, and the glance ends.
"""

from collections.abc import Callable
from datetime import datetime
from functools import partial
from typing import Any

from ...wire import operations, switches
from ...wire.errors import BrokerError
from ...wire.messages import State
from ..clients.broker import BrokerClient, response_call
from ..clients.triggers import Triggers
from ..display.focus import FRAME_PATIENCE_SECONDS, KeyboardFocus
from ..display.keyboard import Key
from ..display.loop import Timer
from ..display.places import Places
from ..display.stylesheet import Style
from ..display.surface import Surface
from ..model import words
from ..model.intents import Intent, Verb
from .layout import scene_of
from .window import GlanceWindow


class Glance:
    """The glance on all outputs. Calls `close` when it should end, and `touched` on any touch."""

    def __init__(
        self,
        places: Places,
        broker: BrokerClient,
        state: State | None,
        close: Callable[[], None],
        touched: Callable[[], None],
    ) -> None:
        self._places, self._broker, self._close, self._touched = places, broker, close, touched
        self._scene = scene_of(state)
        self._windows: list[GlanceWindow] = []
        # Callbacks to run once the glance covers every output.
        self._waiting: list[Callable[[], None]] = []
        self._is_lit = bool(places.lit)
        self._in_view: Surface | None = None  # the surface that has the keyboard
        self._focus: KeyboardFocus | None = None
        self._never_shown = Timer(close)
        self._triggers = Triggers()
        self._ask_for_next_reminder()

    def move_in(self, style: Style) -> None:
        """Cover every output. Old surfaces stay until the new ones are drawn, so no app shows."""
        old = self._windows
        self._windows = [
            GlanceWindow(
                place,
                style,
                self._scene,
                perform=self._perform,
                drawn=self._check_covered,
                touched=self._touched,
            )
            for place in self._places.all
        ]
        self._await_frame()
        for window in old:
            self.when_covering(window.surface.destroy)

    def when_covering(self, then: Callable[[], None]) -> None:
        """Call `then` once the compositor has a frame for every output, or the glance has ended."""
        self._waiting.append(then)
        self._check_covered()

    def heard(self, state: State | None) -> None:
        was_lit, self._is_lit = self._is_lit, bool(self._places.lit)
        if self._is_lit != was_lit and not (self._is_lit and self._in_view):
            self._await_frame()
        before, scene = self._scene, scene_of(state)
        is_same_alert = scene.choices == before.choices
        trouble = before.trouble if is_same_alert else ""
        self._scene = scene._replace(next_reminder=before.next_reminder, trouble=trouble)
        self._show()
        if not is_same_alert or (self._is_lit and not was_lit):
            self._ask_for_next_reminder()

    def end(self) -> None:
        self._never_shown.stop()
        windows, self._windows = self._windows, []
        for window in windows:
            window.surface.destroy()
        self._check_covered()

    def key(self, key: Key) -> None:
        self._leave()

    def text(self, text: str) -> None: ...

    def delete(self, before: int, after: int) -> None: ...

    def compose(self, text: str) -> None: ...

    def _show(self) -> None:
        for window in self._windows:
            window.show(self._scene)

    def _check_covered(self) -> None:
        if all(window.has_drawn or not window.surface.alive for window in self._windows):
            while self._waiting:
                self._places.connection.after_roundtrip(self._waiting.pop())

    def _await_frame(self) -> None:
        if self._focus:
            self._focus.release()
        self._focus = self._in_view = None
        self._never_shown.stop()
        if self._is_lit:
            self._never_shown.start(FRAME_PATIENCE_SECONDS)
        for window in self._windows:
            window.surface.when_shown(partial(self._shown, window.surface))

    def _shown(self, surface: Surface) -> None:
        if not self._in_view and any(window.surface is surface for window in self._windows):
            self._never_shown.stop()
            self._in_view = surface
            self._focus = KeyboardFocus(surface, self, self._keyboard_lost)

    def _keyboard_lost(self) -> None:
        """Wait for a frame, to learn whether a lock screen or another window took the keyboard.

        A lock screen stops our frames, and another window does not. Before Sway 1.8 frames continue
        under a lock too, so on those versions the glance closes at once.
        """
        if self._places.connection.has_session_lock:
            self._await_frame()
        else:
            self._close()

    def _perform(self, intent: Intent) -> None:
        if intent.verb == Verb.CLOSE:
            self._leave()
        elif intent.verb == Verb.HIDE:
            self._broker.request(operations.HIDE({"id": intent.subject}))
        elif self._in_view:
            self._in_view.activation_token(lambda token: self._press(intent, token))
        else:
            self._press(intent, None)

    def _press(self, intent: Intent, token: str | None) -> None:
        is_call = self._scene.is_call

        def done(_: object) -> None:
            self._broker.request(operations.HIDE({"id": intent.subject}))
            if is_call:  # uncover the apps, since the owner needs the call's window
                self._leave()

        def failed(error: BrokerError) -> None:
            self._broker.request(operations.SILENCE({}))
            self._scene = self._scene._replace(trouble=words.trouble(error))
            self._show()

        self._broker.request(response_call(intent, token), done, failed)

    def _leave(self) -> None:
        """End the glance after a swipe or a key, and tell the broker that the owner is present."""
        if self._windows:
            self._broker.request(switches.ACTIVITY({"locked": False}))
            self._close()

    def _ask_for_next_reminder(self) -> None:
        def answered(answer: Any) -> None:
            due = datetime.fromisoformat(answer["due"]).astimezone() if answer["due"] else None
            self._scene = self._scene._replace(next_reminder=due)
            self._show()

        self._triggers.ask(
            {"command": "next-reminder"}, answered, lambda _: answered({"due": None})
        )
