"""A bare client of the relay's API, which takes each step only when told to."""

import contextlib
import http.client
import json
import secrets
import socket
import threading

from k230_notifications.push import api, webpush
from k230_notifications.push.hint import CHALLENGE, EVENT_KINDS, Hint

from .session import wait_for


class Subscriber:
    """Its endpoint is at a `PushService`. `query` goes with every request."""

    def __init__(self, relay, service, *, token=None, **query):
        self.relay = relay
        self.service = service
        self.token = token
        self.query = query
        self.id = self.mailbox = secrets.token_hex(8)
        self.private_key = webpush.new_private_key()
        self.auth = webpush.new_auth_secret()
        self.revision = 0
        self.generation = None

    def registration(self, **changes):
        """The body of its next PUT. A field set to `...` is left out."""
        self.revision += 1
        fields = {
            "endpoint": self._endpoint(),
            "keys": {
                "p256dh": webpush.to_base64url(webpush.public_key(self.private_key)),
                "auth": webpush.to_base64url(self.auth),
            },
            "registration_nonce": secrets.token_urlsafe(24),
            "registration_revision": self.revision,
            "event_kinds": list(EVENT_KINDS),
            "session_scope": ... if "session_ids" in changes else "authorized",
        }
        return {name: value for name, value in (fields | changes).items() if value is not ...}

    def put(self, body=None, **changes):
        reply = self.request("PUT", api.REGISTRATION, body or self.registration(**changes))
        if reply.status == 200:
            self.generation = reply.json["generation"]
        return reply

    def challenge(self):
        def arrived():
            current = [hint for hint in self._opened() if hint.generation == self.generation]
            return next((hint for hint in current if hint.kind == CHALLENGE), None)

        return wait_for(arrived, "the challenge")

    def confirm(self, challenge=None, generation=None):
        body = {
            "generation": generation or self.generation,
            "challenge": challenge or self.challenge().challenge,
        }
        return self.request("POST", api.CONFIRM, body)

    def enrol(self, **changes):
        reply = self.put(**changes)
        assert reply.status == 200, reply.json
        assert self.confirm().status == 200
        return self

    def delete(self):
        return self.request("DELETE", api.REGISTRATION)

    def feed(self, **query):
        binding = {"installation_id": self.id, "generation": self.generation}
        return self.request("GET", api.EVENTS, **(binding | query))

    def titles(self, **query):
        return [event["title"] for event in self.feed(**query).json["events"]]

    def hints(self):
        return [hint for hint in self._opened() if hint.kind != CHALLENGE]

    def hinted(self):
        return [hint.event_id for hint in self.hints()]

    def wait_for_hint(self, event):
        wait_for(lambda: event["event_id"] in self.hinted(), "the hint", timeout=60)

    def attempts(self):
        return self.service.attempts(self.mailbox)

    def request(self, method, path, body=None, **query):
        path = path.format(installation_id=self.id)
        return self.relay.request(method, path, body, token=self.token, **(self.query | query))

    def _opened(self):
        return [
            Hint.decode(webpush.decrypt(message, self.private_key, self.auth))
            for message in self._messages()
        ]

    def _endpoint(self):
        return self.service.endpoint(self.mailbox)

    def _messages(self):
        return [push.body for push in self.service.received(self.mailbox)]


class DirectSubscriber(Subscriber):
    """It gets its hints over a stream from the relay. Use in `with`."""

    def __init__(self, relay, *, token=None):
        super().__init__(relay, None, token=token)
        self.lines = []
        self._socket = self._reader = None

    def __enter__(self):
        assert self.connect().status == 200
        return self

    def __exit__(self, *_):
        self.disconnect()

    def connect(self, connection=None):
        """Returns the response, once its first line has come."""
        self.disconnect()
        connection = connection or http.client.HTTPConnection("127.0.0.1", self.relay.port, 120)
        headers = {"Authorization": f"Bearer {self.token or self.relay.token}"}
        connection.request("GET", api.STREAM.format(installation_id=self.id), headers=headers)
        self._socket, response = connection.sock, connection.getresponse()
        if first := response.readline():  # a server that has just regained its database sends none
            self.lines.append(json.loads(first))

        def read():
            with contextlib.suppress(OSError, http.client.HTTPException):
                for line in response:
                    self.lines.append(json.loads(line))
            response.close()
            connection.close()

        self._reader = threading.Thread(target=read, daemon=True)
        self._reader.start()
        return response

    def disconnect(self):
        if self._reader:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._reader.join(60)

    def wait_for_end(self):
        wait_for(lambda: not self._reader.is_alive(), "the end of the stream")

    def _endpoint(self):
        return api.DIRECT

    def _messages(self):
        return [webpush.from_base64url(x["message"]) for x in list(self.lines) if "message" in x]
