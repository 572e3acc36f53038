"""The running program: it joins the broker, the outputs, the banners and the open shade."""

import gc
import logging
import signal
import socket
from collections.abc import Mapping
from typing import Any

from gi.repository import GLib

from ..base.control import answer_waiting
from ..base.memory import release_memory
from ..base.program import Failure
from ..base.service import signal_ready
from ..wire import operations
from ..wire.messages import State
from . import control
from .banner.actions import Banners
from .clients.broker import BrokerLink
from .clients.pictures import Pictures
from .config import Config, load_config
from .display.loop import Reader, Timer, handle, on_signal
from .display.places import Places
from .display.stylesheet import Style, load_stylesheets
from .display.surface import Place
from .input import swipes
from .input.gesture import Gesture
from .model.contents import Drafts
from .panel.open_shade import OpenShade
from .presence import Presence

TIDY_SECONDS = 1.0  # after the shade closes, when it has slid away

log = logging.getLogger(__name__)


class App:
    def __init__(self, config: Config, config_file: str | None, broker_socket: str | None) -> None:
        self._loop = GLib.MainLoop()
        self._failure: Failure | None = None
        self._places = Places(self._outputs_changed, self._compositor_lost)
        self._config_file = config_file
        self._configure(config)
        self._commands = control.listen(broker_socket)
        self._broker = BrokerLink(broker_socket, self._heard)
        self._broker_away = False
        self._reloads: int | None = None
        self._presence = Presence(self._places, self._broker)
        self._pictures = Pictures(self._picture_arrived)
        self._banners = Banners(self._places, self._broker, self._presence, self)
        self._shade: OpenShade | None = None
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
        release_memory()
        gc.freeze()
        signal_ready()
        self._loop.run()
        self._places.connection.close()
        if self._failure:
            raise self._failure

    def open(self, place: Place | None = None) -> None:
        if self._shade:
            return
        self._shade = OpenShade(self._config, self._broker, self._drafts, self.close, self.touched)
        if self._broker_away:
            self._shade.heard(None)
        self._broker.watch(events=True)
        # Even if nothing rings: it shows the broker that somebody is at a screen that it woke.
        self._broker.request(operations.SILENCE({}))
        self._banners.set_shade_open(True)
        if place:
            self._open_on(place)
        else:
            self._places.find_focused(self._open_on)

    def close(self) -> None:
        if shade := self._shade:
            self._shade = self._pulling = None
            shade.end()
            self._broker.watch(events=False)
            self._banners.set_shade_open(False)
            self._pictures.forget()
            self._tidy.start(TIDY_SECONDS)

    def pull(self, place: Place, gesture: Gesture) -> None:
        if not self._shade and swipes.pulls_shade(gesture):
            self._pulling = gesture
            self.open(place)
        if self._pulling and self._shade and self._shade.panel:
            self._shade.panel.follow(gesture.y + gesture.dy)

    def let_go(self) -> None:
        gesture, self._pulling = self._pulling, None
        if gesture and self._shade and self._shade.panel:
            if swipes.opens_shade(gesture):
                self._shade.panel.reveal.settle(1)
            else:
                self.close()

    def touched(self) -> None:
        self._banners.silence()

    def _configure(self, config: Config) -> None:
        sheets = load_stylesheets(config.stylesheet, config.theme, config.text_size)
        self._config = config
        self._banner_style, self._shade_style = Style("banner", sheets), Style("shade", sheets)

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
        self._pulling = None
        self._banners.move_in(self._config, self._banner_style, self._pictures)
        self._presence.await_return()
        if self._shade:
            self._shade.leave_output()
            self._places.find_focused(self._open_on)

    def _open_on(self, place: Place) -> None:
        if self._shade:
            self._shade.move_to(place, self._config, self._shade_style, self._pictures)

    def _heard(self, state: State | None) -> None:
        self._broker_away = state is None
        self._banners.heard(state)
        if self._shade:
            self._shade.heard(state)
        if state:
            before, self._reloads = self._reloads, state["reloads"]
            if before is not None and self._reloads > before:
                self._reload()

    def _picture_arrived(self) -> None:
        self._banners.repaint()
        if self._shade and self._shade.panel:
            self._shade.panel.repaint()

    def _accept(self) -> None:
        connection: socket.socket = self._commands.accept()[0]

        def answer() -> None:
            reader.stop()
            answer_waiting(connection, self._obey)

        reader = Reader(connection.fileno(), answer)

    def _obey(self, request: Mapping[str, Any]) -> dict[str, Any]:
        command = request.get("command")
        if command not in ("open", "close", "toggle"):
            raise Failure("the shade's commands are open, close and toggle")
        if command == "close" or (command == "toggle" and self._shade):
            self.close()
        else:
            self.open()
        return {}

    def _stop(self) -> None:
        self.close()
        self._broker.when_done(self._loop.quit)

    def _compositor_lost(self) -> None:
        self._failure = Failure("the compositor has gone")
        self._loop.quit()
