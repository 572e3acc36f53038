"""A UnifiedPush distributor on the lab's bus, written on another D-Bus library than the agent's."""

import contextlib
import http.server
import itertools
import threading

from jeepney import DBusAddress, HeaderFields, MessageType, new_method_call, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.threading import ReceiveStopped, open_dbus_connection

NAME = "org.unifiedpush.Distributor.lab"


class Distributor(http.server.ThreadingHTTPServer):
    """It is its own push service: what is posted to `url` goes to the registered app."""

    def __init__(self, bus):
        super().__init__(("127.0.0.1", 0), _Endpoint)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.path = "/first"
        self.refusal = None
        self.calls = []
        self.replies = {}  # by the serial of the call
        self._serials = itertools.count(1000)
        self._bus = bus
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        self.join()

    def __exit__(self, *_):
        self.leave()
        self.shutdown()
        self.server_close()

    def join(self):
        self._connection = open_dbus_connection(self._bus.address, auth_timeout=30)
        self._connection.send(message_bus.RequestName(NAME))
        while self._connection.receive().header.message_type != MessageType.method_return:
            pass
        self._reader = threading.Thread(target=self._serve_bus, daemon=True)
        self._reader.start()

    def leave(self):
        if self._reader.is_alive():
            self._connection.interrupt()
            self._reader.join()
            self._connection.close()

    def called(self, member):
        return [fields for name, fields in self.calls if name == member]

    def tell(self, member, **fields):
        app = self.called("Register")[-1]
        address = DBusAddress(
            "/org/unifiedpush/Connector", app["service"], "org.unifiedpush.Connector2"
        )
        variants = {
            name: ("ay" if isinstance(value, bytes) else "s", value)
            for name, value in ({"token": app["token"]} | fields).items()
        }
        serial = next(self._serials)
        self._connection.send(new_method_call(address, member, "a{sv}", (variants,)), serial)
        return serial

    def announce_endpoint(self):
        self.tell("NewEndpoint", endpoint=self.url + self.path)

    def _serve_bus(self):
        with contextlib.suppress(ReceiveStopped, OSError):
            while True:
                message = self._connection.receive()
                if message.header.message_type == MessageType.method_call:
                    self._answer(message)
                elif message.header.message_type != MessageType.signal:
                    self.replies[message.header.fields[HeaderFields.reply_serial]] = message.body

    def _answer(self, call):
        assert call.header.fields[HeaderFields.interface] == "org.unifiedpush.Distributor2"
        assert call.header.fields[HeaderFields.path] == "/org/unifiedpush/Distributor"
        member = call.header.fields[HeaderFields.member]
        self.calls.append((member, {name: value for name, (_, value) in call.body[0].items()}))
        if member != "Register":
            return
        outcome = {"success": ("s", "REGISTRATION_SUCCEEDED")}
        if refusal := self.refusal:
            outcome = {"success": ("s", "REGISTRATION_FAILED"), "reason": ("s", refusal)}
        self._connection.send(new_method_return(call, "a{sv}", (outcome,)))
        if not refusal:
            self.announce_endpoint()


class _Endpoint(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        content = self.rfile.read(int(self.headers["Content-Length"]))
        with contextlib.suppress(OSError, ValueError):  # it has left the bus
            self.server.tell("Message", message=content, id="message-1")
        self.send_response(201)
        self.end_headers()

    def log_message(self, *_):
        pass
