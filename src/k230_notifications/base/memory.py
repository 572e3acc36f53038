"""Using less memory than Python and our libraries would by themselves."""

import gc
import sys
import types

from . import libc

LARGE_BYTES = 128 * 1024  # where glibc starts


def forgo_openssl() -> None:
    """Call before importing asyncio or hashlib, which both do without it."""
    for name in ("ssl", "_hashlib"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def forgo_xlib() -> None:
    """Call before importing i3ipc, which uses it only to find i3 under X11."""
    nothing = types.ModuleType("Xlib")
    vars(nothing).update(display=nothing, event=nothing, X=nothing)
    sys.modules.update(dict.fromkeys(("Xlib", "Xlib.display", "Xlib.protocol"), nothing))


def return_large_blocks() -> None:
    """Left to itself, glibc moves them onto its heap once it has freed one, and then keeps them."""
    libc.map_allocations_over(LARGE_BYTES)


def release_memory() -> None:
    """An idle process never collects its cycles, and glibc keeps what is freed amid its heap."""
    gc.collect()
    libc.malloc_trim()
