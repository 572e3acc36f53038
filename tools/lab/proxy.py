"""A loopback proxy that fails as networks do: it holds, loses, rewrites and falls silent."""

import contextlib
import json
import math
import re
import socket
import socketserver
import threading
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tools.lab import wait_for

STREAMS = r"/(json|ws|stream)(\?|$)"  # replies that never end, and so are passed on as they come


@dataclass
class Exchange:
    method: str
    target: str
    head: bytes
    body: bytes
    status: int | None = None

    def json(self):
        return json.loads(self.body)


@dataclass
class Hold:
    pattern: str
    after_commit: bool
    exchange: Exchange | None = None
    passes: bool = False
    decided: threading.Event = field(default_factory=threading.Event)

    def reached(self):
        return wait_for(lambda: self.exchange, f"a request like {self.pattern!r}", timeout=60)

    def release(self):
        self.passes = True
        self.decided.set()

    def lose(self):
        self.decided.set()


class Proxy(socketserver.ThreadingTCPServer):
    """Patterns are matched against "METHOD target"."""

    daemon_threads = True

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), None)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.upstream = urlsplit(upstream)
        self.exchanges = []
        self.is_down = False
        self.intercept = None  # exchange -> an answer to give in the server's place, or None
        self.rewrite = None  # (exchange, whole answer) -> whole answer
        self._holds = []
        self._live = set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.cut()
        self.server_close()

    def seen(self, pattern):
        return [each for each in self.exchanges if _matches(pattern, each)]

    def hold(self, pattern, *, after_commit=False):
        """Stop the next such request, before the server has it or once it has answered."""
        self._holds.append(hold := Hold(pattern, after_commit))
        return hold

    def lose_reply(self, pattern):
        (hold := self.hold(pattern, after_commit=True)).lose()
        return hold

    def answer_instead(self, pattern, status, *, times=math.inf):
        """The server never sees these requests. Returns a list that gathers them."""
        taken = []

        def intercept(exchange):
            if _matches(pattern, exchange) and len(taken) < times:
                taken.append(exchange)
                return page(status)
            return None

        self.intercept = intercept
        return taken

    def fall_silent(self):
        """Open connections stay open, and carry nothing more."""
        self._live.clear()

    def cut(self):
        for client in list(self._live):
            with contextlib.suppress(OSError):
                client.shutdown(socket.SHUT_RDWR)

    def finish_request(self, client, _):
        with contextlib.suppress(OSError):
            exchange = _read_request(client)
            self.exchanges.append(exchange)
            if self.intercept and (own := self.intercept(exchange)) is not None:
                client.sendall(own)
            elif not self.is_down and self._passes(exchange, after_commit=False):
                self._live.add(client)
                self._forward(client, exchange)
        self._live.discard(client)

    def _forward(self, client, exchange):
        with socket.create_connection((self.upstream.hostname, self.upstream.port)) as server:
            is_upgrade = b"\nupgrade:" in exchange.head.lower()
            connection = b"Connection: upgrade" if is_upgrade else b"Connection: close"
            server.sendall(exchange.head + connection + b"\r\n\r\n" + exchange.body)
            chunks = iter(lambda: server.recv(65536), b"")
            if re.search(STREAMS, exchange.target):
                threading.Thread(target=_pump, args=[client, server], daemon=True).start()
            else:
                answer = b"".join(chunks)
                exchange.status = int(answer[9:12] or 0)
                chunks = [self.rewrite(exchange, answer) if self.rewrite else answer]
            if self._passes(exchange, after_commit=True):
                for chunk in chunks:
                    if client in self._live:
                        client.sendall(chunk)

    def _passes(self, exchange, after_commit):
        for hold in self._holds:
            fits = hold.after_commit == after_commit and _matches(hold.pattern, exchange)
            if fits and not hold.exchange:
                hold.exchange = exchange
                hold.decided.wait()
                return hold.passes
        return True


def answer(status, fields, *headers):
    body = json.dumps(fields)
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body)}", *headers, "", body]
    return "\r\n".join(lines).encode()


def page(status):
    """What a web server answers on its own account."""
    body = f"<html><h1>{status}</h1></html>"
    head = f"HTTP/1.1 {status} X\r\nConnection: close\r\nContent-Length: {len(body)}"
    return f"{head}\r\n\r\n{body}".encode()


def fields_in(whole_answer):
    return json.loads(whole_answer.partition(b"\r\n\r\n")[2])


def _matches(pattern, exchange):
    return re.search(pattern, f"{exchange.method} {exchange.target}")


def _pump(client, server):
    """Pass on what the client sends after its request, such as pongs, and that it has left."""
    with contextlib.suppress(OSError):
        while chunk := client.recv(65536):
            server.sendall(chunk)
    with contextlib.suppress(OSError):
        server.shutdown(socket.SHUT_RDWR)


def _read_request(client):
    with client.makefile("rb") as stream:
        lines = []
        while (line := stream.readline()).strip():
            if not line.lower().startswith(b"connection:"):
                lines.append(line)
        if not lines:
            raise ConnectionResetError
        head = b"".join(lines)
        length = re.search(rb"(?im)^content-length: (\d+)", head)
        method, target, _ = lines[0].decode().split()
        return Exchange(method, target, head, stream.read(int(length[1])) if length else b"")
