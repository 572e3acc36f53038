"""The outputs (screens) that the shade may appear on, and which output has the focus."""

from collections.abc import Callable

from ..config import Config
from .connection import WaylandClient
from .loop import Timer
from .protocols import TOP
from .surface import Place, Surface

SETTLE_SECONDS = 0.05  # wait for further output events, since a change of mode sends several
# How long to wait for a surface's `enter` event, which may never come if the output is off or
# locked.
ANSWER_SECONDS = 0.5


class Places:
    """Keeps a `Place` (an output, with its size and zoom) for each connected output.

    Calls `changed` when outputs or input devices may have changed, and `lost` when Sway has gone.
    """

    def __init__(self, changed: Callable[[], None], lost: Callable[[], None]) -> None:
        self.all: list[Place] = []
        self.dark: list[str] = []  # the outputs that the broker says are switched off
        self._preferred: str | None = None
        self._settled = Timer(changed)
        self._outdated = False
        self.connection = WaylandClient(self._recheck, lost)

    @property
    def lit(self) -> list[Place]:
        return [place for place in self.all if place.name not in self.dark]

    @property
    def chosen(self) -> list[Place]:
        """The configured output if it is connected, or else all outputs."""
        return self._prefer(self.all)

    def update(self, config: Config) -> bool:
        """Rebuild the list of outputs, and return whether surfaces must be recreated."""
        before, outdated, self._outdated = self.all, self._outdated, False
        self._preferred = config.output
        self.all = [
            Place(self.connection, each, each.screen(config.zoom), config.animations, self._closed)
            for each in self.connection.outputs.usable()
        ]
        return outdated or self.all != before

    def find_focused(self, found: Callable[[Place], None]) -> None:
        """Call `found` with the configured output, or else with the focused one.

        Outputs that are off are skipped, unless all are off. Wayland has no request for the focused
        output, so this maps a one-pixel surface and sees which output the compositor puts it on.
        """
        if len(candidates := self._candidates()) <= 1:
            for place in candidates:
                found(place)
            return

        def entered(_: object = None, proxy: object = None) -> None:
            give_up.stop()
            surface.destroy()
            places = self._candidates()
            matches = [each for each in places if each.output and each.output.proxy is proxy]
            for place in (matches or places)[:1]:
                found(place)

        surface, give_up = _clear_pixel(candidates[0]._replace(output=None)), Timer(entered)
        surface.proxy.dispatcher["enter"] = entered
        give_up.start(ANSWER_SECONDS)

    def probe(self, shown: Callable[[], None]) -> Surface | None:
        """Map one transparent pixel, and call `shown` once it is on a screen.

        Returns the surface, which the caller must destroy, or None if there is no output.
        """
        if not self.all:
            return None
        surface = _clear_pixel(self._candidates()[0])
        surface.when_shown(shown)
        return surface

    def _candidates(self) -> list[Place]:
        return self._prefer(self.lit or self.all)

    def _prefer(self, places: list[Place]) -> list[Place]:
        return [place for place in places if place.name == self._preferred] or places

    def _recheck(self) -> None:
        self._settled.start(SETTLE_SECONDS)

    def _closed(self) -> None:
        self._outdated = True
        self._recheck()


def _clear_pixel(place: Place) -> Surface:
    surface = Surface(place, "k230-probe", lambda _: None, anchor=TOP, size=(1, 1))
    surface.take_input()
    surface.show()
    return surface
