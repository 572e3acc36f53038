"""The running program: it connects the broker and the outputs to the shade's windows.

The windows are the banners, the pull-down shade, and the glance (a black clock screen that covers
the apps). The shade and the glance are never shown together, and banners show only when neither
does. The shade shows private text, so it stays open only while the owner is there: it closes when
it loses the keyboard (display/focus.py), when its output turns off, and when the owner is reported
away.

The shade and the glance are imported when first needed, so that the program starts sooner.
"""

from __future__ import annotations

import gc
import logging
import signal
import socket
from typing import TYPE_CHECKING

from gi.repository import GLib

from ..base.memory import release_memory
from ..base.program import Failure
from ..base.service import signal_ready
from ..wire import operations
from . import control
from .banner.actions import Banners
from .clients.broker import BrokerClient
from .clients.pictures import Pictures
from .config import Config, load_config
from .display.loop import Reader, Timer, handle, on_signal
from .display.places import Places
from .display.stylesheet import Style, load_stylesheets
from .model import gestures
from .presence import InputWatch, PresenceWatch

if TYPE_CHECKING:
    from ..wire.messages import State
    from .display.surface import Place
    from .glance.actions import Glance
    from .model.gestures import Gesture
    from .model.text_field import Drafts
    from .panel.open_shade import OpenShade

# Unused memory is released this long after startup, and after the shade or the glance closes.
TIDY_SECONDS = 1.0

log = logging.getLogger(__name__)


class App:
    def __init__(self, config: Config, config_file: str | None, broker_socket: str | None) -> None:
        self._loop = GLib.MainLoop()
        self._failure: Failure | None = None
        self._places = Places(self._outputs_changed, self._compositor_lost)
        self._config_file = config_file
        self._configure(config)
        self._commands = control.listen(broker_socket)
        self._broker = BrokerClient(broker_socket, self._heard)
        self._broker_away = False
        self._state: State | None = None  # the latest state, kept while the broker is unreachable
        self._presence = PresenceWatch(self._places, self._broker, self._owner_left)
        self._input = InputWatch(self._places, self._broker)
        self._pictures = Pictures(self._picture_arrived)
        self._banners = Banners(self._places, self._broker, self._presence, self)
        self._shade: OpenShade | None = None
        self._glance: Glance | None = None
        self._drafts: Drafts = {}
        self._pulling: Gesture | None = None
        self._tidy = Timer(release_memory)

    def run(self) -> None:
        on_signal(signal.SIGTERM, self._stop)
        on_signal(signal.SIGINT, self._stop)
        on_signal(signal.SIGHUP, self._reload)
        Reader(self._commands.fileno(), self._accept)
        self._broker.watch(events=False)
        handle(self._start_afresh)
        gc.freeze()
        gc.enable()
        signal_ready()
        self._tidy.start(TIDY_SECONDS)
        self._loop.run()
        self._places.connection.close()
        if self._failure:
            raise self._failure

    # The shade

    def open(self, place: Place | None = None) -> None:
        """Open the shade on the output `place`, or by default on the configured or focused one."""
        from .panel.open_shade import OpenShade

        if self._shade:
            return
        self._close_glance()
        self._shade = OpenShade(self._config, self._broker, self._drafts, self.close, self.touched)
        if self._broker_away:
            self._shade.heard(None)
        self._broker.watch(events=True)
        self._banners.set_cover("shade")
        if place:
            self._open_on(place)
        else:
            self._places.find_focused(self._open_on)

    def open_card(self, place: Place, event_id: int, *, reply: bool) -> None:
        self.open(place)
        if self._shade:
            self._shade.show_card(event_id, reply=reply)

    def close(self) -> None:
        """Close the shade. Unsent text is kept for the next time it opens."""
        if shade := self._shade:
            self._shade = self._pulling = None
            shade.end()
            self._broker.watch(events=False)
            self._banners.set_cover(None)
            self._pictures.forget()
            self._tidy.start(TIDY_SECONDS)

    def pull(self, place: Place, gesture: Gesture) -> None:
        """Have the shade follow a finger that drags down from the top edge or from a banner."""
        if not self._shade and gestures.pulls_shade(gesture):
            self._pulling = gesture
            self.open(place)
        if self._pulling and self._shade and self._shade.panel:
            self._shade.panel.follow(gesture.y + gesture.dy)

    def let_go(self) -> None:
        """End a pull: the shade opens fully if it was pulled far enough, and otherwise closes."""
        gesture, self._pulling = self._pulling, None
        if gesture and self._shade and self._shade.panel:
            if gestures.opens_shade(gesture):
                self._shade.panel.reveal.settle(1)
            else:
                self.close()

    def touched(self) -> None:
        """Stop any ringing. Called for each touch or key on a banner, the top edge or the shade."""
        self._banners.silence()

    def _open_on(self, place: Place) -> None:
        self._move_shade(place)
        if panel := self._shade and self._shade.panel:
            # Opening the shade stops a ring, unless a lock screen keeps the shade from being seen.
            panel.surface.when_seen(lambda: self._broker.request(operations.SILENCE({})))

    def _move_shade(self, place: Place) -> None:
        if self._shade:
            self._shade.move_to(place, self._config, self._shade_style, self._pictures)

    def _shade_is_dark(self) -> bool:
        panel = self._shade and self._shade.panel
        return bool(panel and panel.surface.place.name in self._places.dark)

    def _owner_left(self) -> None:
        """Take all private text off the screen."""
        self._banners.conceal()
        if shade := self._shade:
            surface = shade.panel and shade.panel.surface
            self.close()
            if surface:  # skip the closing slide, which would show the text a moment longer
                surface.destroy()

    # The glance

    def _show_glance(self) -> Glance:
        from .glance.actions import Glance

        if not self._glance:
            state = None if self._broker_away else self._state
            self._glance = Glance(
                self._places, self._broker, state, self._close_glance, self._input.glance_touched
            )
            self._owner_left()
            self._banners.set_cover("glance")
            self._presence.set_glance(True)
            self._glance.move_in(self._glance_style)
        return self._glance

    def _close_glance(self) -> None:
        if glance := self._glance:
            self._glance = None
            glance.end()
            self._presence.set_glance(False)
            self._banners.set_cover(None)
            self._tidy.start(TIDY_SECONDS)

    # The broker's state

    def _heard(self, state: State | None) -> None:
        self._broker_away = state is None
        if state:
            before, self._state = self._state, state
            self._follow_screen(state, before)
            if before and state["reloads"] > before["reloads"]:
                self._reload()
        self._input.set_wanted(bool(state and state["screen"]["wants_input"]))
        self._banners.heard(state)
        for cover in (self._shade, self._glance):
            if cover:
                cover.heard(state)

    def _follow_screen(self, state: State, before: State | None) -> None:
        """Track which outputs are off, and hide private text if the owner has just left.

        The owner has left if `away` lists a new reason from outside this program (Do Not Disturb
        aside), or if the shade's output has just turned off. Older reasons are ignored, so that the
        shade can still be opened while they last.
        """
        was_dark = self._shade_is_dark()
        if state["screen"]["dark"] != self._places.dark:
            self._places.dark = state["screen"]["dark"]
            self._presence.await_return()
        if not before:
            # The broker has woken the screen, so the glance was up before this program restarted.
            if state["screen"]["woken"]:
                self._show_glance()
            return
        known = {*before["away"], "dnd", "glance", self._broker.away_reason}
        if set(state["away"]) - known or (self._shade_is_dark() and not was_dark):
            self._owner_left()

    # Settings and outputs

    def _configure(self, config: Config) -> None:
        theme = load_stylesheets(config.stylesheet, config.theme, config.text_size)
        self._config = config
        self._banner_style, self._shade_style, self._glance_style = (
            Style(root, theme) for root in ("banner", "shade", "glance")
        )

    def _reload(self) -> None:
        try:
            self._configure(load_config(self._config_file))
        except Failure as failure:
            log.warning("%s; the old settings stay", failure)
        else:
            self._start_afresh()
            log.info("reloaded")

    def _start_afresh(self) -> None:
        self._pictures.decodes = self._config.pictures
        self._pictures.forget(everything=True)
        self._places.update(self._config)
        self._presence.watch_idleness(self._config.idle_seconds)
        self._move_in()

    def _outputs_changed(self) -> None:
        if self._places.update(self._config):
            self._move_in()
        else:
            self._banners.update()  # a touchscreen may have come or gone

    def _move_in(self) -> None:
        """Recreate every surface, after the settings or the outputs have changed."""
        self._pulling = None
        self._banners.move_in(self._config, self._banner_style, self._pictures)
        self._presence.await_return()
        if self._glance:
            self._glance.move_in(self._glance_style)
        if self._shade:
            self._shade.leave_output()
            self._places.find_focused(self._move_shade)

    def _picture_arrived(self) -> None:
        self._banners.repaint()
        if self._shade and self._shade.panel:
            self._shade.panel.repaint()

    # Commands and shutdown

    def _accept(self) -> None:
        connection: socket.socket = self._commands.accept()[0]

        def readable() -> None:
            reader.stop()
            if command := control.receive(connection):
                self._obey(command, connection)

        reader = Reader(connection.fileno(), readable)

    def _obey(self, command: str, connection: socket.socket) -> None:
        if command == "glance":
            # The broker turns the screen on when we answer. Answer only once the glance covers
            # every output, so that the app beneath is never shown.
            self._show_glance().when_covering(lambda: control.answer(connection))
            return
        if command == "close" or (command == "toggle" and self._shade):
            self.close()
            self._close_glance()
        else:
            self.open()
        control.answer(connection)

    def _stop(self) -> None:
        self.close()
        self._broker.when_done(self._loop.quit)

    def _compositor_lost(self) -> None:
        self._failure = Failure("the compositor has gone")
        self._loop.quit()
