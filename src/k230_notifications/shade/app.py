"""The running program: it joins the broker, the output, the banner and the shade."""

import contextlib
import gc
import signal
from typing import Any

from ..base.memory import release_memory
from ..base.program import Failure
from ..base.service import signal_ready
from ..wire.client import Client
from ..wire.errors import BrokerError
from . import control
from .banner import Banner
from .config import Config
from .desk import Desk
from .edge import Edge
from .gesture import Gesture
from .keys import Keys
from .link import Link, on_readable
from .outputs import Output, Outputs
from .panel import Panel
from .pictures import Pictures
from .previews import Preview, Previews
from .surface import Surface
from .theme import Style, install_stylesheets
from .timer import Timer
from .toolkit import Gdk, Gio, GLib, GtkLayerShell
from .touches import Touches

OPEN_DISTANCE = 120
FIRST_STATE_SECONDS = 0.2  # the shade waits this long for its cards, so as not to open empty


class App:
    def __init__(self, config: Config, socket: str | None) -> None:
        if Gdk.Display.get_default() is None:
            raise Failure("cannot reach a Wayland compositor; start Sway, or set WAYLAND_DISPLAY")
        if not GtkLayerShell.is_supported():
            raise Failure("this compositor has no layer shell; use one that does, such as Sway")
        install_stylesheets(config.stylesheet)
        with contextlib.suppress(GLib.Error):
            # GTK shares this connection, which by default ends the program when the bus goes.
            self._bus = Gio.bus_get_sync(Gio.BusType.SESSION)
            self._bus.set_exit_on_close(False)
        self._config = config
        self._banner_style, self._shade_style = Style("banner"), Style("shade")
        self._orders = control.listen(socket)
        self._link = Link(socket, self._heard)
        self._outputs = Outputs(config, self._move_in)
        self._pictures = Pictures(self._picture_arrived)
        self._previews = Previews()
        self._away = False
        self._output: Output | None = None
        self._surfaces: list[Surface] = []
        self._banner: Banner | None = None
        self._desk: Desk | None = None  # while the shade is open
        self._panel: Panel | None = None
        self._pulling: Gesture | None = None
        self._tired_of_waiting = Timer(self._show_panel)
        self._tidy = Timer(release_memory)

    def run(self) -> None:
        loop = GLib.MainLoop()
        for number in (signal.SIGTERM, signal.SIGINT):
            GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, number, loop.quit)
        on_readable(self._orders, self._obey)
        self._link.watch(events=False)
        self._move_in()
        release_memory()
        gc.freeze()
        signal_ready()
        loop.run()
        for event_id in self._desk.leave() if self._desk else ():
            with contextlib.suppress(BrokerError):
                Client(self._link.path).dismiss(event_id)

    def open(self) -> None:
        if not self._desk:
            self._desk = Desk(self._link, self._desk_changed, self.close)
            self._link.watch(events=True)
            self._build_panel()
            self._update_banner()

    def close(self) -> None:
        desk, panel = self._desk, self._panel
        if not desk:
            return
        self._desk = self._panel = self._pulling = None
        desk.commit()
        self._link.watch(events=False)
        if panel:
            panel.withdraw()
        self._pictures.forget()
        self._tidy.start(1)

    def pull(self, gesture: Gesture) -> None:
        if not self._desk and gesture.dy > 0:
            self._pulling = gesture
            self.open()
        if self._pulling and self._panel:
            self._panel.follow(gesture.y + gesture.dy)

    def let_go(self) -> None:
        gesture, self._pulling = self._pulling, None
        if gesture and self._panel:
            if gesture.dy > 0 and gesture.carries(OPEN_DISTANCE):
                self._panel.reveal.settle(1)
            else:
                self.close()

    def hide_preview(self, preview: Preview) -> None:
        self._previews.hide(preview)
        self._update_banner()
        if not preview["ongoing"]:
            self._link.request("hide", lambda error: None)

    def act_on_preview(self, preview: Preview, token: str | None) -> None:
        def done(error: BrokerError | None) -> None:
            if error:
                self.open()  # the card there says what went wrong, and offers a retry
            else:
                self.hide_preview(preview)

        self._link.request("action", done, id=preview["id"], activation_token=token)

    def _obey(self) -> None:
        word = self._orders.recv(16)
        if word == b"close" or (word == b"toggle" and self._desk):
            self.close()
        elif word in (b"open", b"toggle"):
            self.open()

    def _heard(self, state: dict[str, Any] | None) -> None:
        self._away = state is None
        if state:
            self._previews.update(state["preview"], state["behind"])
        self._update_banner()
        if self._desk:
            self._desk.inbox.update(state)
        if self._panel:
            self._panel.away = self._away
            self._panel.refresh(expected=False)
            self._show_panel()

    def _update_banner(self) -> None:
        if self._desk:
            self._previews.hide_passing()
        if not self._banner:
            return
        if self._desk:
            self._banner.show(None, None)
        elif self._away:
            self._banner.show(None, "marker.away")
        else:
            self._banner.show(self._previews.shown, "marker" if self._previews.ongoing else None)

    def _desk_changed(self) -> None:
        if self._panel:
            self._panel.refresh(expected=True)

    def _picture_arrived(self) -> None:
        if self._panel:
            self._panel.repaint()
        elif self._banner:
            self._banner.repaint()

    def _move_in(self) -> None:
        """Make new surfaces if the output is not what it was, or the compositor closed one."""
        output = self._outputs.chosen()
        if output == self._output and all(surface.alive for surface in self._surfaces):
            return
        for surface in self._surfaces:
            surface.window.destroy()
        if self._panel:
            self._panel.surface.window.destroy()
        self._output, self._surfaces = output, []
        self._banner = self._panel = self._pulling = None
        if output:
            self._banner = Banner(output, self._banner_style, self._pictures, self)
            self._surfaces.append(self._banner.surface)
            self._banner.surface.on_destroy(self._outputs.recheck)
            if self._config.edge:
                self._surfaces.append(Edge(output, self).surface)
            self._update_banner()
            self._build_panel()

    def _build_panel(self) -> None:
        if self._desk and self._output:
            self._panel = Panel(self._output, self._shade_style, self._pictures, self._desk)
            self._panel.away = self._away
            Touches(self._panel)
            Keys(self._panel)
            self._tired_of_waiting.start(0 if self._away else FIRST_STATE_SECONDS)

    def _show_panel(self) -> None:
        self._tired_of_waiting.stop()
        if self._panel:
            self._panel.surface.window.show()
