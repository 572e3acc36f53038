"""Keeps out what our libraries import and the broker never uses: about 4 MB of memory."""

import sys
import types


def forgo_unused_libraries() -> None:
    """Call before importing asyncio, dbus-fast or i3ipc."""
    # OpenSSL: asyncio and hashlib both do without it when it cannot be imported.
    for name in ("ssl", "_hashlib"):
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]

    # i3ipc imports these, and uses them only to find i3 under X11.
    nothing = types.ModuleType("Xlib")
    vars(nothing).update(display=nothing, event=nothing, X=nothing)
    sys.modules.update(dict.fromkeys(("Xlib", "Xlib.display", "Xlib.protocol"), nothing))
