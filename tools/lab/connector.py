"""An app with a UnifiedPush connector, written on another D-Bus library than the agent's.

It is a program, so that the bus can start it: `connector.py SERVICE RECORD [register]`. It adds a
line of JSON to the file RECORD for each call that it takes.
"""

import contextlib
import json
import sys
from pathlib import Path

from jeepney import (
    DBusAddress,
    HeaderFields,
    MessageType,
    new_error,
    new_method_call,
    new_method_return,
)
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

DISTRIBUTOR = DBusAddress(
    "/org/unifiedpush/Distributor",
    "org.unifiedpush.Distributor.k230",
    "org.unifiedpush.Distributor2",
)
UNREADABLE = b"unreadable"  # a message that the app answers with an error


def call_of(member, **fields):
    variants = {name: ("s", value) for name, value in fields.items()}
    return new_method_call(DISTRIBUTOR, member, "a{sv}", (variants,))


class App:
    """A test's hold on the program."""

    def __init__(self, lab, bus, service="org.example.Chat"):
        self.lab, self.bus, self.service = lab, bus, service
        self.record = lab.write(f"{service}.record", "")
        self.command = [sys.executable, "-P", __file__, service, str(self.record)]

    def register(self):
        """Start it as its owner would."""
        self.process = self.lab.spawn(*self.command, "register", log=self.service)

    def quit(self):
        self.process.kill()
        self.process.wait()

    def install(self):
        """Let the bus start it."""
        text = f"[D-BUS Service]\nName={self.service}\nExec={' '.join(self.command)}\n"
        (self.bus.services / f"{self.service}.service").write_text(text)
        self.bus.ask("ReloadConfig")

    def calls(self, member):
        *whole, _unfinished = self.record.read_text().split("\n")
        return [fields for name, fields in map(json.loads, whole) if name == member]

    def endpoints(self):
        return [each["endpoint"] for each in self.calls("NewEndpoint")]

    def messages(self):
        return [bytes.fromhex(each["message"]) for each in self.calls("Message")]


def main(service, record, *orders):
    token = f"token of {service}"
    with open_dbus_connection(auth_timeout=30) as bus, Path(record).open("a", buffering=1) as lines:
        bus.send(message_bus.RequestName(service))
        if "register" in orders:
            bus.send(call_of("Register", service=service, token=token, description="My chats"))
        while True:
            call = bus.receive()
            if call.header.message_type != MessageType.method_call:
                continue
            assert call.header.fields[HeaderFields.interface] == "org.unifiedpush.Connector2"
            assert call.header.fields[HeaderFields.path] == "/org/unifiedpush/Connector"
            [variants] = call.body
            fields = {name: value for name, (_, value) in variants.items()}
            assert fields["token"] == token
            if fields.get("message") == UNREADABLE:
                bus.send(new_error(call, "org.example.Error.Unreadable"))
                continue
            member = call.header.fields[HeaderFields.member]
            lines.write(json.dumps([member, fields], default=bytes.hex) + "\n")
            if member == "Message":
                bus.send(new_method_return(call, "a{sv}", ({"id": variants["id"]},)))


if __name__ == "__main__":
    with contextlib.suppress(ConnectionError):  # the bus has gone
        main(*sys.argv[1:])
