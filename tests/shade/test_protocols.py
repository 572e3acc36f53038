"""Checks that pywayland still has the private hooks that display/protocols.py relies on."""

import inspect

from pywayland.protocol import wayland
from pywayland.protocol_core import Interface, Proxy

from k230_notifications.shade.display import protocols


def test_its_own_generated_code_still_uses_them():
    generated = inspect.getsource(inspect.getmodule(wayland.WlSurface))
    for hook in (
        "._marshal(",
        "._marshal_constructor(",
        "._destroy()",
        "._gen_c()",
        ".proxy_class",
    ):
        assert hook in generated
    assert list(inspect.signature(Proxy._marshal_constructor).parameters)[1:3] == [
        "opcode",
        "interface",
    ]


def test_a_declared_request_has_the_signature_of_the_protocol():
    assert issubclass(protocols.LayerShell, Interface)
    [request] = protocols.LayerShell.requests
    assert "".join(argument.signature for argument in request.arguments) == "n?o?ous"


def test_an_event_may_name_a_surface_that_has_gone():
    down = next(event for event in wayland.WlTouch.events if event.name == "down")
    assert [argument.nullable for argument in down.arguments if argument.interface] == [True]
