"""A D-Bus app, through jeepney: a library that the broker does not use."""

from collections import deque

from jeepney import DBusAddress, HeaderFields, MatchRule, message_bus, new_method_call
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg

NAME = "org.freedesktop.Notifications"
SERVER = DBusAddress("/org/freedesktop/Notifications", NAME, NAME)
GDBUS = ["--session", f"--dest={NAME}"]


def gdbus(lab, method, *arguments):
    """A call as a script makes it."""
    call = ["call", *GDBUS, f"--object-path={SERVER.object_path}", f"--method={NAME}.{method}"]
    return lab.run("gdbus", *call, "--", *arguments).stdout


def notify_call(
    summary, body="", *, app="App", replaces=0, icon="", actions=(), timeout=-1, **hints
):
    """Hints are (signature, value) pairs, with `_` for `-` in their names, or one `hints` dict."""
    hints = hints.get("hints") or {name.replace("_", "-"): hint for name, hint in hints.items()}
    arguments = (app, replaces, icon, summary, body, list(actions), hints, timeout)
    return new_method_call(SERVER, "Notify", "susssasa{sv}i", arguments)


class App:
    def __init__(self, bus, *, hears_signals=True):
        self.connection = open_dbus_connection(bus.address, auth_timeout=30)
        self._signals = deque()
        self.connection.filter(MatchRule(type="signal", interface=NAME), queue=self._signals)
        if hears_signals:
            self.send(message_bus.AddMatch(MatchRule(type="signal", interface=NAME, sender=NAME)))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.connection.close()

    def send(self, message):
        return unwrap_msg(self.connection.send_and_get_reply(message, timeout=30))

    def call(self, member, signature=None, *arguments):
        return self.send(new_method_call(SERVER, member, signature, arguments))

    def notify(self, *arguments, **options):
        return self.send(notify_call(*arguments, **options))[0]

    def close(self, event_id):
        self.call("CloseNotification", "u", event_id)

    def signals(self):
        """All that the server sent before now: they arrive ahead of the reply to a later call."""
        self.call("GetCapabilities")
        return [(each.header.fields[HeaderFields.member], *each.body) for each in self._signals]
