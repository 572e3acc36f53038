"""The HTTP client and ntfy's stream, against a server that sends whatever bytes it is given."""

import asyncio

import pytest

from k230_notifications.push.agent.config import NtfyAddress
from k230_notifications.push.agent.net import http, ntfy
from k230_notifications.push.agent.net.stream import LINE_BYTES
from k230_notifications.push.agent.net.trouble import Trouble
from tools.lab.ntfy import free_port
from tools.lab.proxy import Proxy, page

OK = b"HTTP/1.1 200 OK\r\n"
OPEN = b'{"event":"open","id":"o","time":1}\n'


@pytest.fixture
def server():
    with Proxy(f"http://127.0.0.1:{free_port()}") as proxy:
        yield proxy


def fetch(server, reply, path="/s3cret"):
    server.intercept = lambda _: reply
    request = http.Request(server.url + path, "the peer", "token", {"a": "b c"})
    return asyncio.run(http.fetch(request, limit=10))


def test_a_reply_is_read_in_each_framing_and_a_path_is_escaped(server):
    chunked = b"Transfer-Encoding: chunked\r\n\r\n1\r\nh\r\n1\r\ni\r\n0\r\n\r\n"
    for rest in (b"Content-Length: 2\r\n\r\nhi", b"\r\nhi", chunked):
        assert fetch(server, b"HTTP/1.1 103 X\r\n\r\n" + OK + rest, "/café")[1] == b"hi"
    assert server.exchanges[0].target == "/caf%C3%A9?a=b+c"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (b"", "broke"),
        (b"SSH-2.0\r\n\r\n", "broke"),
        (OK + b"Content-Length: 9\r\n\r\ncut", "broke"),
        (OK + b"X: " + b"x" * 200_000 + b"\r\n\r\n", "broke"),
        (OK + b"\r\n" + b"x" * 11, "more than 10 bytes"),
    ],
    ids=["nothing", "not HTTP", "cut short", "a long head", "a long body"],
)
def test_a_bad_reply_is_a_trouble_that_keeps_the_url_to_itself(server, reply, reason):
    with pytest.raises(Trouble, match=reason) as raised:
        fetch(server, reply)
    assert "s3cret" not in str(raised.value)


def follow(server, websocket, plain):
    server.intercept = lambda exchange: websocket if "/ws" in exchange.target else plain

    async def read():
        topic = NtfyAddress(f"{server.url}/topic")
        async for _ in ntfy.follow(topic, "none", peer="the peer", silence=30):
            pass

    with pytest.raises(Trouble) as raised:
        asyncio.run(read())
    return raised.value


@pytest.mark.parametrize("rest", [b"<html>\n", b"x" * (2 * LINE_BYTES)], ids=["HTML", "endless"])
def test_what_is_not_ntfys_ends_the_stream(server, rest):
    assert "as ntfy does" in str(follow(server, page(400), OK + b"\r\n" + OPEN + rest))


def test_a_streams_redirect_is_not_followed(server):
    moved = f"HTTP/1.1 307 X\r\nLocation: {server.url}/elsewhere\r\n\r\n".encode()
    assert "answered 307" in str(follow(server, moved, moved))
    assert not server.seen("elsewhere")


def test_a_rate_limit_costs_no_second_request_and_sets_the_wait(server):
    trouble = follow(server, b"HTTP/1.1 429 X\r\nRetry-After: 30\r\n\r\n", None)
    assert (trouble.retry_after, len(server.exchanges)) == (30, 1)


def test_a_proxy_that_passes_no_stream_is_named_as_the_cause(server, monkeypatch):
    monkeypatch.setattr(http, "PATIENCE_SECONDS", 1)
    hold = server.hold("/json")
    assert "let it pass WebSockets" in str(follow(server, page(400), None))
    hold.lose()
