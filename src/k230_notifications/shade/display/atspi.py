"""The bridge to screen readers: AT-SPI's D-Bus interfaces, served with Gio.

A screen reader sees a tree of three levels: the application, its windows, and each window's targets
(its labels and controls). Each node is a D-Bus object. The reader calls a node's methods to
explore, and listens for signals to learn what changed. A target keeps the same node across redraws,
so the reader does not lose its position.

The interfaces and numbers are those of at-spi2-core's xml/ folder and atspi-constants.h.
"""

import itertools
from collections.abc import Callable
from enum import IntEnum
from typing import Any, NamedTuple

from gi.repository import Gio, GLib

from ...base.language import _
from ..model.geometry import NOWHERE, Box
from ..model.intents import Intent, Target, Verb
from .accessibility import Description
from .loop import Timer, handle

# Changes are batched for this long, so that a scroll is not described frame by frame.
DELAY_SECONDS = 0.1

_PREFIX, _FOLDER = "org.a11y.atspi.", "/org/a11y/atspi"
_REGISTRY, _ROOT, _CACHE = f"{_PREFIX}Registry", f"{_FOLDER}/accessible/root", f"{_FOLDER}/cache"
_NOTHING = "", f"{_FOLDER}/null"


class Role(IntEnum):
    LABEL = 29
    PUSH_BUTTON = 43
    TOGGLE_BUTTON = 62
    WINDOW = 69
    APPLICATION = 75
    ENTRY = 79
    NOTIFICATION = 101


class NodeState(IntEnum):
    ACTIVE = 1
    BUSY = 3
    CHECKED = 4
    ENABLED = 8
    FOCUSABLE = 11
    FOCUSED = 12
    SENSITIVE = 24
    SHOWING = 25
    VISIBLE = 30


_ALWAYS = {NodeState.ENABLED, NodeState.SENSITIVE, NodeState.SHOWING, NodeState.VISIBLE}


class Node:
    """One accessible object. It adds itself to its parent, and is on D-Bus until `remove`."""

    _numbers = itertools.count(1)

    def __init__(self, bus: Any, parent: "Node | None", role: Role, name: str) -> None:
        self.parent, self.role, self.name = parent, role, name
        self.root: Node = parent.root if parent else self
        self.description, self.box, self.states = "", NOWHERE, _ALWAYS
        self.children: list[Node] = []
        self.actions: list[Intent] = []
        self.perform: Callable[[Intent], None] = lambda _intent: None
        self.before_listing: Callable[[], None] = lambda: None
        self.interfaces = ["Accessible", *(("Component", "Action") if parent else ("Application",))]
        self._bus = bus
        self._path = f"{_FOLDER}/accessible/{next(self._numbers)}" if parent else _ROOT
        self.reference: tuple[str, str] = bus.get_unique_name(), self._path
        self._exports = [_export(bus, self._path, each, self) for each in self.interfaces]
        if parent:
            parent.children.append(self)

    def announce(self) -> None:
        """Announce this new node. Screen readers speak a notification when it starts showing."""
        self._tell_parents_readers("add")
        self.emit("Object.StateChanged", "showing", 1)

    def remove(self) -> None:
        for child in list(self.children):
            child.remove()
        if self.parent:
            self._tell_parents_readers("remove")
            self.parent.children.remove(self)
        removed = GLib.Variant("((so))", (self.reference,))
        self._signal(_CACHE, "Cache.RemoveAccessible", removed)
        for export in self._exports:
            self._bus.unregister_object(export)

    def set_text(self, name: str, description: str) -> None:
        before, self.name, self.description = (self.name, self.description), name, description
        for kind, old, new in zip(
            ("name", "description"), before, (name, description), strict=True
        ):
            if new != old:
                self.emit("Object.PropertyChange", f"accessible-{kind}", 0, GLib.Variant("s", new))

    def set_state(self, state: NodeState, holds: bool) -> bool:
        """Set or clear a state, and return whether it changed."""
        if changed := holds != (state in self.states):
            self.states = self.states ^ {state}
            self.emit("Object.StateChanged", state.name.lower(), holds)
        return changed

    def emit(self, event: str, detail: str = "", number: int = 0, value: Any = None) -> None:
        value = GLib.Variant("i", 0) if value is None else value
        body = GLib.Variant("(siiva{sv})", (detail, number, 0, value, {}))
        self._signal(self._path, f"Event.{event}", body)

    def index(self) -> int:
        return self.parent.children.index(self) if self.parent else -1

    def list_children(self) -> list[tuple[str, str]]:
        self.before_listing()
        return [child.reference for child in self.children]

    def act(self, index: int) -> bool:
        if is_known := 0 <= index < len(self.actions):
            self.perform(self.actions[index])
        return is_known

    def _tell_parents_readers(self, change: str) -> None:
        if self.parent:
            child = GLib.Variant("(so)", self.reference)
            self.parent.emit("Object.ChildrenChanged", change, self.index(), child)

    def _signal(self, path: str, name: str, body: Any) -> None:
        if not self._bus.is_closed():
            interface, _dot, member = name.rpartition(".")
            self._bus.emit_signal(None, path, _PREFIX + interface, member, body)


class Bridge:
    """A connection to the accessibility bus, and the tree that we show on it."""

    def __init__(self, address: str) -> None:
        flags = Gio.DBusConnectionFlags
        client = flags.AUTHENTICATION_CLIENT | flags.MESSAGE_BUS_CONNECTION
        self._bus = Gio.DBusConnection.new_for_address_sync(address, client, None, None)
        self._root = Node(self._bus, None, Role.APPLICATION, "k230-shade")
        # Apply batched changes before a screen reader lists the windows, so that the list is
        # current.
        self._root.before_listing = self._update
        self._cache = _export(self._bus, _CACHE, "Cache", self._root)
        # For each window: the window's node, and the nodes of its labels and controls, keyed by
        # `_by_key`.
        self._windows: dict[Description, tuple[Node, dict[object, Node]]] = {}
        self._outdated: dict[Description, None] = {}
        self._soon = Timer(self._update)
        self._watch = Gio.bus_watch_name_on_connection(
            self._bus, _REGISTRY, Gio.BusNameWatcherFlags.AUTO_START, self._register, None
        )

    def changed(self, description: Description) -> None:
        self._outdated[description] = None
        self._soon.start_unless_running(DELAY_SECONDS)

    def remove(self, description: Description) -> None:
        self._outdated.pop(description, None)
        if description in self._windows:
            self._windows.pop(description)[0].remove()

    def close(self) -> None:
        self._soon.stop()
        Gio.bus_unwatch_name(self._watch)
        self._root.remove()
        self._bus.unregister_object(self._cache)
        self._bus.close()

    def _register(self, *_ignored: object) -> None:
        plug = GLib.Variant("((so))", (self._root.reference,))
        socket = _REGISTRY, _ROOT, f"{_PREFIX}Socket"
        self._bus.call(*socket, "Embed", plug, None, Gio.DBusCallFlags.NONE, -1, None, None)

    def _update(self) -> None:
        while self._outdated:
            self._update_window(self._outdated.popitem()[0])

    def _update_window(self, description: Description) -> None:
        targets, focus = description.contents()
        if description not in self._windows:
            window = Node(self._bus, self._root, Role.WINDOW, description.title)
            self._windows[description] = window, {}
            window.announce()
        window, nodes = self._windows[description]
        wanted = _by_key(targets)
        for key in nodes.keys() - wanted.keys():
            nodes.pop(key).remove()
        window.box = NOWHERE
        for key, target in wanted.items():
            if is_new := key not in nodes:
                nodes[key] = Node(self._bus, window, _role(target), target.name)
            node = nodes[key]
            node.box = target.box.in_pixels(description.zoom)
            node.actions, node.perform = _actions(target), description.perform
            node.set_text(target.name, target.description)
            node.set_state(NodeState.FOCUSABLE, target.intent is not None)
            node.set_state(NodeState.CHECKED, bool(target.checked))
            node.set_state(NodeState.BUSY, target.busy)
            window.box = Box(0, 0, 1, 1).joined(window.box).joined(node.box)
            if is_new:
                node.announce()
        window.children = [nodes[key] for key in wanted]
        if window.set_state(NodeState.ACTIVE, focus is not None):
            window.emit("Window.Deactivate" if focus is None else "Window.Activate")
        for key, target in wanted.items():
            nodes[key].set_state(NodeState.FOCUSED, focus is not None and target.intent == focus)


def _by_key(targets: list[Target]) -> dict[object, Target]:
    """Give each target a key that stays the same when its text changes.

    The key is the target's intent (its action) and role. The target's index is added if the target
    has no intent, or if an earlier target has the same key.
    """
    keyed: dict[object, Target] = {}
    for position, target in enumerate(targets):
        key = target.intent, _role(target)
        keyed[key if target.intent and key not in keyed else (*key, position)] = target
    return keyed


def _role(target: Target) -> Role:
    if target.role:
        return Role[target.role.upper()]
    if target.checked is not None:
        return Role.TOGGLE_BUTTON
    return Role.PUSH_BUTTON if target.intent else Role.LABEL


def _actions(target: Target) -> list[Intent]:
    """Return a target's actions in order: tap, then long press and dismiss if it has them."""
    if (intent := target.intent) is None:
        return []
    is_card = intent.verb == Verb.TAP and _role(target) == Role.PUSH_BUTTON
    if is_card:
        return [intent._replace(verb=verb) for verb in (Verb.TAP, Verb.MENU, Verb.DISMISS)]
    return [intent, target.held] if target.held else [intent]


def _action_label(index: int) -> str:
    return (_("Open"), _("Options"), _("Dismiss"))[index % 3]


def _role_name(node: Node) -> str:
    return node.role.name.lower().replace("_", " ")


def _child_at(node: Node, index: int) -> tuple[str, str]:
    return node.children[index].reference if 0 <= index < len(node.children) else _NOTHING


def _child_under(node: Node, x: int, y: int, _coordinates: int) -> tuple[str, str]:
    under = (child.reference for child in reversed(node.children) if child.box.holds(x, y))
    return next(under, _NOTHING)


class _Member(NamedTuple):
    """A D-Bus method or property. `takes` and `gives` list D-Bus types, separated by spaces."""

    takes: str | None  # None for a property
    gives: str
    answer: Callable[..., object]  # called with the node, and then the D-Bus arguments


_INTERFACES = {
    "Accessible": {
        "Name": _Member(None, "s", lambda node: node.name),
        "Description": _Member(None, "s", lambda node: node.description),
        "Parent": _Member(None, "(so)", lambda n: n.parent.reference if n.parent else _NOTHING),
        "ChildCount": _Member(None, "i", lambda node: len(node.children)),
        "Locale": _Member(None, "s", lambda node: GLib.get_language_names()[0]),
        "AccessibleId": _Member(None, "s", lambda node: ""),
        "GetChildAtIndex": _Member("i", "(so)", _child_at),
        "GetChildren": _Member("", "a(so)", Node.list_children),
        "GetIndexInParent": _Member("", "i", Node.index),
        "GetRelationSet": _Member("", "a(ua(so))", lambda node: []),
        "GetRole": _Member("", "u", lambda node: node.role),
        "GetRoleName": _Member("", "s", _role_name),
        "GetLocalizedRoleName": _Member("", "s", _role_name),
        "GetState": _Member("", "au", lambda node: [sum(1 << each for each in node.states), 0]),
        "GetAttributes": _Member("", "a{ss}", lambda node: {}),
        "GetApplication": _Member("", "(so)", lambda node: node.root.reference),
        "GetInterfaces": _Member("", "as", lambda node: [_PREFIX + i for i in node.interfaces]),
    },
    # A Wayland client does not know where its window is, so boxes are relative to the window.
    "Component": {
        "Contains": _Member("i i u", "b", lambda node, x, y, kind: node.box.holds(x, y)),
        "GetAccessibleAtPoint": _Member("i i u", "(so)", _child_under),
        "GetExtents": _Member("u", "(iiii)", lambda node, kind: tuple(node.box)),
        "GetPosition": _Member("u", "i i", lambda node, kind: node.box[:2]),
        "GetSize": _Member("", "i i", lambda node: node.box[2:]),
        "GrabFocus": _Member("", "b", lambda node: False),
    },
    "Action": {
        "NActions": _Member(None, "i", lambda node: len(node.actions)),
        "GetName": _Member("i", "s", lambda node, index: ("click", "menu", "dismiss")[index % 3]),
        "GetLocalizedName": _Member("i", "s", lambda node, index: _action_label(index)),
        "GetDescription": _Member("i", "s", lambda node, index: ""),
        "GetKeyBinding": _Member("i", "s", lambda node, index: ""),
        "DoAction": _Member("i", "b", Node.act),
    },
    "Application": {
        "ToolkitName": _Member(None, "s", lambda node: node.name),
        "Version": _Member(None, "s", lambda node: ""),
        "AtspiVersion": _Member(None, "s", lambda node: "2.1"),
        "GetApplicationBusAddress": _Member("", "s", lambda node: ""),
    },
    # The cache is always empty, so screen readers ask each node.
    "Cache": {"GetItems": _Member("", "a((so)(so)(so)iiassusau)", lambda node: [])},
}


def _declare(interface: str) -> Any:
    """Build Gio's description of an interface. Gio checks each incoming call against it."""
    xml = ""
    for name, (takes, gives, _answer) in _INTERFACES[interface].items():
        if takes is None:
            xml += f'<property name="{name}" type="{gives}" access="read"/>'
        else:
            arguments = [f'<arg direction="in" type="{kind}"/>' for kind in takes.split()]
            arguments += [f'<arg direction="out" type="{kind}"/>' for kind in gives.split()]
            xml += f'<method name="{name}">{"".join(arguments)}</method>'
    xml = f'<node><interface name="{_PREFIX}{interface}">{xml}</interface></node>'
    return Gio.DBusNodeInfo.new_for_xml(xml).interfaces[0]


_DECLARED = {interface: _declare(interface) for interface in _INTERFACES}


def _export(bus: Any, path: str, interface: str, node: Node) -> int:
    """Serve one interface of a node, and return the id to pass to `unregister_object`."""
    members = _INTERFACES[interface]

    def call(name: str, arguments: Any, invocation: Any) -> None:
        result, kinds = members[name].answer(node, *arguments.unpack()), members[name].gives.split()
        values = result if len(kinds) > 1 else (result,)
        invocation.return_value(GLib.Variant(f"({''.join(kinds)})", values))

    def get(*details: Any) -> Any:
        member = members[details[-1]]
        return GLib.Variant(member.gives, member.answer(node))

    # Prefer the function that GLib 2.84 added: `register_object` leaks a little at each call.
    register = getattr(bus, "register_object_with_closures2", bus.register_object)
    return int(register(path, _DECLARED[interface], lambda *a: handle(call, *a[-3:]), get, None))
