"""The Wayland protocols that we speak. No other module of the shade imports pywayland.

pywayland has no layer shell, and nixpkgs builds it with no extension at all. So we declare the
extensions as pywayland's code generator would, through the private hooks that generated code uses.
test_protocols.py fails if those hooks change.

Shipping generated code would not avoid the hooks, since that code calls them too, and its layout
differs between pywayland's versions. Generated code would also load xdg-shell and the tablet
protocol, which two of these extensions mention, and so slow each start.
"""

import dataclasses
import functools
import sys
import types
from collections.abc import Callable
from typing import Any

# pywayland imports its whole code generator for one enum. This stub avoids most of that import.
_generator: Any = types.ModuleType("pywayland.scanner.protocol")
_generator.Protocol = None
sys.modules.setdefault(_generator.__name__, _generator)

from pywayland.client import Display as Display  # noqa: E402
from pywayland.protocol import wayland as wayland  # noqa: E402
from pywayland.protocol_core import Argument, ArgumentType, Interface, Proxy  # noqa: E402

# zwlr_layer_shell_v1's layers, and zwlr_layer_surface_v1's anchors.
BACKGROUND, BELOW_FULLSCREEN, OVERLAY = 0, 2, 3
TOP, BOTTOM, LEFT, RIGHT = 1, 2, 4, 8

_INT, _UINT = Argument(ArgumentType.Int), Argument(ArgumentType.Uint)
_TEXT = Argument(ArgumentType.String)
_OBJECT = Argument(ArgumentType.Object, nullable=True)
_SURFACE = Argument(ArgumentType.Object, nullable=True, interface=wayland.WlSurface)

_Messages = dict[str, list[Argument]]


def _new(interface: Any) -> Argument:
    return Argument(ArgumentType.NewId, interface=interface)


def _declare(name: str, requests: _Messages, events: _Messages | None = None) -> Any:
    """Make the pywayland class for a Wayland interface.

    A message's position in `requests` or `events` is its opcode. So list the requests in the
    protocol's order, up to the last that we use, and list every event.
    """
    interface: Any = type(name, (Interface,), {"name": name, "version": 4})
    methods = {}
    for opcode, (request, arguments) in enumerate(requests.items()):
        methods[request] = interface.request(*arguments)(_sender(request, opcode, arguments))
    for event, arguments in (events or {}).items():
        interface.event(*arguments)(_sender(event, 0, []))
    interface._gen_c()
    interface.proxy_class = type(name, (Proxy,), {"interface": interface, **methods})
    return interface


def _sender(name: str, opcode: int, arguments: list[Argument]) -> Callable[..., Any]:
    """Make the method that sends a request, and returns the new object if it creates one."""
    made = next((a.interface for a in arguments if a.argument_type == ArgumentType.NewId), None)

    def send(proxy: Any, *values: object) -> Any:
        if made:
            return proxy._marshal_constructor(opcode, made, *values)
        proxy._marshal(opcode, *values)
        return proxy._destroy() if name == "destroy" else None

    send.__name__ = name
    return send


def _allow_destroyed_surfaces() -> None:
    """Let events' object arguments be null, or pywayland raises when a surface is destroyed."""
    interfaces: list[Any] = [wayland.WlPointer, wayland.WlKeyboard, wayland.WlTouch]
    for interface in [*interfaces, wayland.WlSurface, wayland.WlDataDevice]:
        for event in interface.events:
            event.arguments = [
                dataclasses.replace(each, nullable=True) if each.interface else each
                for each in event.arguments
            ]


def _remember_arguments(*interfaces: Any) -> None:
    """Cache the C form of requests' arguments, which is slow to make and repeats at each frame.

    That saves about 4% of the shade's CPU time for a banner.
    """
    for interface in interfaces:
        for request in interface.requests:
            request.arguments_to_c = functools.lru_cache(4)(request.arguments_to_c)


_allow_destroyed_surfaces()

_LayerSurface = _declare(
    "zwlr_layer_surface_v1",
    {
        "set_size": [_UINT, _UINT],
        "set_anchor": [_UINT],
        "set_exclusive_zone": [_INT],
        "set_margin": [_INT] * 4,
        "set_keyboard_interactivity": [_UINT],
        "get_popup": [_OBJECT],
        "ack_configure": [_UINT],
        "destroy": [],
        "set_layer": [_UINT],
    },
    {"configure": [_UINT] * 3, "closed": []},
)
_remember_arguments(wayland.WlSurface, _LayerSurface)
LayerShell = _declare(
    "zwlr_layer_shell_v1",
    {"get_layer_surface": [_new(_LayerSurface), _OBJECT, _OBJECT, _UINT, _TEXT]},
)

_XdgOutput = _declare(
    "zxdg_output_v1",
    {"destroy": []},
    {
        "logical_position": [_INT, _INT],
        "logical_size": [_INT, _INT],
        "done": [],
        "name": [_TEXT],
        "description": [_TEXT],
    },
)
XdgOutputs = _declare(
    "zxdg_output_manager_v1", {"destroy": [], "get_xdg_output": [_new(_XdgOutput), _OBJECT]}
)

_Token = _declare(
    "xdg_activation_token_v1",
    {
        "set_serial": [_UINT, _OBJECT],
        "set_app_id": [_TEXT],
        "set_surface": [_OBJECT],
        "commit": [],
        "destroy": [],
    },
    {"done": [_TEXT]},
)
Activation = _declare("xdg_activation_v1", {"destroy": [], "get_activation_token": [_new(_Token)]})

_Idleness = _declare("ext_idle_notification_v1", {"destroy": []}, {"idled": [], "resumed": []})
IdleNotifier = _declare(
    "ext_idle_notifier_v1",
    {"destroy": [], "get_idle_notification": [_new(_Idleness), _UINT, _OBJECT]},
)

# The idle protocol that Sway had before 1.8.
_KdeIdleness = _declare("org_kde_kwin_idle_timeout", {"destroy": []}, {"idled": [], "resumed": []})
KdeIdleNotifier = _declare(
    "org_kde_kwin_idle", {"get_idle_timeout": [_new(_KdeIdleness), _OBJECT, _UINT]}
)

_Cursor = _declare("wp_cursor_shape_device_v1", {"destroy": [], "set_shape": [_UINT, _UINT]})
CursorShapes = _declare(
    "wp_cursor_shape_manager_v1", {"destroy": [], "get_pointer": [_new(_Cursor), _OBJECT]}
)

_TextInput = _declare(
    "zwp_text_input_v3",
    {
        "destroy": [],
        "enable": [],
        "disable": [],
        "set_surrounding_text": [_TEXT, _INT, _INT],
        "set_text_change_cause": [_UINT],
        "set_content_type": [_UINT, _UINT],
        "set_cursor_rectangle": [_INT] * 4,
        "commit": [],
    },
    {
        "enter": [_SURFACE],
        "leave": [_SURFACE],
        "preedit_string": [Argument(ArgumentType.String, nullable=True), _INT, _INT],
        "commit_string": [Argument(ArgumentType.String, nullable=True)],
        "delete_surrounding_text": [_UINT, _UINT],
        "done": [_UINT],
    },
)
TextInputs = _declare(
    "zwp_text_input_manager_v3", {"destroy": [], "get_text_input": [_new(_TextInput), _OBJECT]}
)
