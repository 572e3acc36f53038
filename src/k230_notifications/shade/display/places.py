"""The outputs that the shade may appear on, and which of them the owner is using."""

from collections.abc import Callable

from ..config import Config
from .connection import Connection
from .loop import Timer
from .protocols import TOP
from .surface import Place, Surface

SETTLE_SECONDS = 0.05  # a change of mode arrives as several events
ANSWER_SECONDS = 0.5  # an output that is off, or locked, may never say that we entered it


class Places:
    """Calls `changed` when outputs or input devices may have, and `lost` when Sway has gone."""

    def __init__(self, changed: Callable[[], None], lost: Callable[[], None]) -> None:
        self.all: list[Place] = []
        self._settled = Timer(changed)
        self._outdated = False
        self.connection = Connection(self._recheck, lost)

    def update(self, config: Config) -> bool:
        """Returns whether surfaces must be made anew."""
        outputs = self.connection.outputs.usable()
        outputs = [each for each in outputs if each.name == config.output] or outputs
        before, outdated, self._outdated = self.all, self._outdated, False
        self.all = [
            Place(self.connection, each, each.screen(config.zoom), config.animations, self._closed)
            for each in outputs
        ]
        return outdated or self.all != before

    def find_focused(self, found: Callable[[Place], None]) -> None:
        """Among several, the compositor tells only by where it puts a new surface."""
        if len(self.all) <= 1:
            for place in self.all:
                found(place)
            return

        def entered(_: object = None, proxy: object = None) -> None:
            give_up.stop()
            surface.destroy()
            matches = [each for each in self.all if each.output and each.output.proxy is proxy]
            for place in (matches or self.all)[:1]:
                found(place)

        surface, give_up = clear_pixel(self.all[0]), Timer(entered)
        surface.proxy.dispatcher["enter"] = entered
        give_up.start(ANSWER_SECONDS)

    def _recheck(self) -> None:
        self._settled.start(SETTLE_SECONDS)

    def _closed(self) -> None:
        self._outdated = True
        self._recheck()


def clear_pixel(place: Place) -> Surface:
    """On the focused output."""
    anywhere = place._replace(output=None)
    surface = Surface(anywhere, "k230-probe", lambda _: None, anchor=TOP, size=(1, 1))
    surface.take_input()
    surface.show()
    return surface
