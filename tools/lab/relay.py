"""The real relay, on loopback."""

import http.client
import json
import sqlite3
from contextlib import closing
from typing import Any, NamedTuple
from urllib.parse import urlencode

from k230_notifications.push import api

from .ntfy import free_port
from .session import Daemon, wait_for


class Reply(NamedTuple):
    status: int
    json: Any
    headers: http.client.HTTPMessage


class Relay(Daemon):
    """It may send to `push_service` and the origins in `allow`. `token` may do everything.

    Given a `token`, it serves a store that is there already.
    """

    def __init__(
        self,
        lab,
        push_service=None,
        *,
        allow=(),
        options=(),
        name="relay",
        database=None,
        token=None,
    ):
        self.lab = lab
        self.name = name
        self.data = lab.root / name
        self.place = ["--database", database] if database else ["--data", self.data]
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.options = ["--listen", f"127.0.0.1:{self.port}", *options]
        if push_service:
            self.options += ["--push-service", push_service, "--allow-endpoint", push_service]
        for origin in allow:
            self.options += ["--allow-endpoint", origin]
        self.token = token or self.add_user("owner", "--all")
        self.start()

    def start(self, *, wait=True):
        self.process = self.spawn("serve", *self.options, log=self.name)
        if wait:
            wait_for(self._answers, "the relay", timeout=60)

    def replica(self, name="replica"):
        """Another server on its database."""
        return Relay(
            self.lab, options=self.options[2:], name=name, database=self.place[1], token=self.token
        )

    def spawn(self, *words, **options):
        return self.lab.spawn("k230-push-relay", *words, *self.place, **options)

    def command(self, *words, **options):
        return self.lab.run("k230-push-relay", *words, *self.place, **options).stdout.strip()

    def refusal(self, *words):
        """What a command that must fail says."""
        result = self.lab.run("k230-push-relay", *words, *self.place, check=False)
        assert result.returncode and len(result.stderr.splitlines()) == 1, result
        return result.stderr

    def add_user(self, name, *flags):
        return self.command("user", "add", name, *flags)

    def devices(self):
        return json.loads(self.command("device", "list", "--json"))

    def stored_pictures(self):
        """How many pictures a relay on a folder holds."""
        with closing(sqlite3.connect(self.data / "relay.sqlite3", timeout=60)) as database:
            return database.execute("SELECT count(*) FROM pictures").fetchone()[0]

    def publish(self, title="", body="", **fields):
        reply = self.request("POST", api.EVENTS, {"title": title, "body": body, **fields})
        assert reply.status == 200, reply.json
        return reply.json

    def picture(self, event_id, token=None):
        """The bytes of an event's picture, or None if the relay refuses."""
        reply = self.request("GET", api.PICTURE.format(event_id=event_id), token=token)
        return reply.json if reply.status == 200 else None

    def request(self, method, path, body=None, *, token=None, headers=None, **query):
        """Bytes are sent as they are, and any other body as JSON. OSError if no reply comes."""
        sent = {"Authorization": f"Bearer {token or self.token}"}
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
            sent["Content-Type"] = "application/json"
        target = f"{path}?{urlencode(query)}" if query else path
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)) as connection:
            try:
                connection.request(method, target, body, sent | (headers or {}))
                reply = connection.getresponse()
                content = reply.read()
                is_picture = reply.headers.get_content_maintype() == "image"
                return Reply(
                    reply.status, content if is_picture else json.loads(content), reply.headers
                )
            except http.client.HTTPException as error:
                raise ConnectionError("the reply was cut short") from error

    def _answers(self):
        assert self.process.poll() is None, self.lab.log(self.name)
        try:
            return self.request("GET", api.CAPABILITIES)
        except OSError:
            return False
