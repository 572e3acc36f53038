"""Unseen widgets that stand where the targets are drawn, for screen readers."""

from collections.abc import Callable
from typing import Any

from .intents import Intent
from .sketch import Target
from .surface import Surface
from .toolkit import Gtk


class StandIns:
    def __init__(self, surface: Surface, perform: Callable[[Intent], None]) -> None:
        self._surface, self._perform = surface, perform
        self._widgets: dict[object, Any] = {}
        self._layout = Gtk.Layout()
        # Its input window lies over the stand-ins, so every touch comes to it.
        self.cover = Gtk.EventBox(above_child=True, visible_window=False, child=self._layout)
        self.cover.show_all()
        surface.window.add(self.cover)

    def place(self, targets: list[Target], focus: Intent | None) -> None:
        """A widget lasts as long as its target, so that a reader keeps its place."""
        stale, self._widgets = self._widgets, {}
        for position, target in enumerate(targets):
            key = target.intent or position, target.checked
            widget = self._widgets[key] = stale.pop(key, None) or self._create(target)
            x, y, width, height = self._surface.pixels(target.box)
            self._layout.move(widget, x, y)
            widget.set_size_request(width, height)
            widget.get_accessible().set_name(target.name)
            widget.get_accessible().set_description(target.description)
            if focus and target.intent == focus:
                widget.grab_focus()
        for widget in stale.values():
            widget.destroy()

    def _create(self, target: Target) -> Any:
        if (intent := target.intent) is None:
            widget = Gtk.Label()
        else:
            toggles = target.checked is not None
            widget = Gtk.ToggleButton(active=target.checked) if toggles else Gtk.Button()
            widget.connect("clicked", lambda _: self._perform(intent))
        self._layout.put(widget, 0, 0)
        widget.show()
        return widget
