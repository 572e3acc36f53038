"""What is drawn, described to screen readers.

PyGObject cannot give an ATK object children, but GTK's containers have them. So the tree is of
widgets that are never shown, each of which answers with a node of ours.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

from ...base.language import _
from ..model.geometry import NOWHERE
from ..model.intents import Intent, Target, Verb
from .loop import Timer, handle
from .toolkit import Atk, Gtk

DELAY_SECONDS = 0.1  # so that a scroll is not described frame by frame

_State = Atk.StateType
_ALWAYS = frozenset({_State.ENABLED, _State.SENSITIVE, _State.SHOWING, _State.VISIBLE})


class Description:
    """Of one window. It costs nothing until a screen reader has asked for something."""

    def __init__(
        self,
        title: str,
        zoom: float,
        contents: Callable[[], tuple[list[Target], Intent | None]],
        perform: Callable[[Intent], None],
    ) -> None:
        """`contents` gives the targets, and the intent of the one that has the focus."""
        self._zoom, self._contents, self._perform = zoom, contents, perform
        self._leaves: dict[object, _Leaf] = {}
        self._soon = Timer(self._update)
        self._anchor = _anchor()
        self._window = _Branch()
        self._window.get_accessible().set_role(Atk.Role.WINDOW)
        self._window.get_accessible().set_name(title)
        self._anchor.root.add(self._window)
        self._anchor.descriptions.append(self)

    def changed(self) -> None:
        if self._anchor.has_reader and self in self._anchor.descriptions:
            self._soon.start_unless_running(DELAY_SECONDS)

    def end(self) -> None:
        if self in self._anchor.descriptions:
            self._anchor.descriptions.remove(self)
            self._soon.stop()
            while self._leaves:
                self._leaves.popitem()[1].end()
            self._window.destroy()

    def _update(self) -> None:
        """A node lasts as long as its target, so that a reader keeps its place."""
        targets, focus = self._contents()
        before, self._leaves = self._leaves, {}
        for position, target in enumerate(targets):
            key = target.intent, _role(target), 0 if target.intent else position
            key = (*key[:2], position) if key in self._leaves else key
            leaf = before.pop(key) if key in before else _Leaf(target, self._perform)
            self._leaves[key] = leaf
            leaf.node.describe(target, position, self._zoom)
            if not leaf.get_parent():
                self._window.add(leaf)
                leaf.node.notify_state_change(_State.SHOWING, True)
            self._window.reorder_child(leaf, position)
        for leaf in before.values():
            leaf.end()
        _set_state(self._window.get_accessible(), _State.ACTIVE, focus is not None)
        for leaf in self._leaves.values():
            _set_state(leaf.node, _State.FOCUSED, focus is not None and leaf.node.intent == focus)


def _role(target: Target) -> Any:
    if target.role:
        return Atk.Role.NOTIFICATION if target.role == "notification" else Atk.Role.ENTRY
    if target.checked is not None:
        return Atk.Role.TOGGLE_BUTTON
    return Atk.Role.PUSH_BUTTON if target.intent else Atk.Role.LABEL


def _set_state(node: Any, state: Any, holds: bool) -> None:
    if holds != (state in node.states):
        node.states ^= {state}
        node.notify_state_change(state, holds)


def _state_set(states: frozenset[Any]) -> Any:
    state_set = Atk.StateSet()
    for state in states:
        state_set.add_state(state)
    return state_set


class _Node(Atk.Object, Atk.Component, Atk.Action):  # type: ignore[misc]
    def __init__(self, target: Target, perform: Callable[[Intent], None]) -> None:
        super().__init__()
        self.set_role(_role(target))
        self.intent = target.intent
        self.perform: Callable[[Intent], None] | None = perform
        self.states = _ALWAYS | ({_State.FOCUSABLE} if target.intent else set())
        self._box, self._index = NOWHERE, 0

    def describe(self, target: Target, index: int, zoom: float) -> None:
        self._box, self._index = target.box.in_pixels(zoom), index
        if (self.get_name(), self.get_description()) != (target.name, target.description):
            self.set_name(target.name)
            self.set_description(target.description)
        _set_state(self, _State.CHECKED, bool(target.checked))

    def do_get_index_in_parent(self) -> int:
        return self._index

    def do_ref_state_set(self) -> Any:
        return _state_set(self.states)

    def do_get_extents(self, _coordinates: object) -> tuple[float, ...]:
        return tuple(self._box)

    def do_get_n_actions(self) -> int:
        return len(self._actions())

    def do_atk_action_get_name(self, index: int) -> str:
        return ("click", "menu", "dismiss")[index % 3]

    def do_get_localized_name(self, index: int) -> str:
        return (_("Open"), _("Options"), _("Dismiss"))[index % 3]

    def do_do_action(self, index: int) -> bool:
        actions = self._actions()
        if not self.perform or not 0 <= index < len(actions):
            return False
        handle(self.perform, actions[index])
        return True

    def _actions(self) -> list[Intent]:
        """A card in the shade also offers what a long press and a swipe do."""
        if (intent := self.intent) is None:
            return []
        is_card = intent.verb == Verb.TAP and self.get_role() == Atk.Role.PUSH_BUTTON
        verbs = (intent.verb, Verb.MENU, Verb.DISMISS) if is_card else (intent.verb,)
        return [intent._replace(verb=verb) for verb in verbs]


class _Leaf(Gtk.DrawingArea):  # type: ignore[misc]
    def __init__(self, target: Target, perform: Callable[[Intent], None]) -> None:
        self.node = _Node(target, perform)
        super().__init__()

    def do_get_accessible(self) -> _Node:
        return self.node

    def end(self) -> None:
        self.node.perform = None  # a reader may hold the node, but not the window with it
        self.destroy()


class _BranchNode(Gtk.ContainerAccessible):  # type: ignore[misc]
    states = _ALWAYS

    def do_ref_state_set(self) -> Any:
        return _state_set(self.states)

    def do_get_n_children(self) -> int:
        _anchor().notice_reader()
        return int(Gtk.ContainerAccessible.do_get_n_children(self))


class _Branch(Gtk.Box):  # type: ignore[misc]
    pass


_Branch.set_accessible_type(_BranchNode)


class _Anchor(Gtk.OffscreenWindow):  # type: ignore[misc]
    """GTK tells readers only of its own windows. This one is never on a screen."""

    def __init__(self) -> None:
        self.root = _Branch()
        self.has_reader = False
        self.descriptions: list[Description] = []
        super().__init__(default_width=1, default_height=1)

    def do_get_accessible(self) -> Any:
        return self.root.get_accessible()

    def notice_reader(self) -> None:
        if not self.has_reader:
            self.has_reader = True
            for description in self.descriptions:
                description.changed()


@cache
def _anchor() -> _Anchor:
    anchor = _Anchor()
    anchor.show()
    return anchor
