"""Bad requests, slow clients and the limits on both."""

import json
import socket

import pytest

from tools.lab.shell import ask, checked_history, checked_reply, exchange

HISTORY = b'{"operation":"history"}\n'


def emit_line(**fields):
    return json.dumps({"operation": "emit", "summary": "x", **fields}).encode() + b"\n"


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(30)
    connection.connect(path)
    return connection


MALFORMED = [
    b"\n",
    b"hello\n",
    b"[]\n",
    b"null\n",
    b"{}\n",
    b'{"operation":7}\n',
    b"\xff\xfe{\x00}\x00\n",
    b"[" * 4000 + b"\n",
    b'{"operation":"emit","summary":"\\ud800"}\n',
    b'{"operation":"emit","summary":"\xe9"}\n',
    b'{"operation":"emit","summary":"x","ttl":NaN}\n',
    b'{"operation":"emit"}\n',
    b'{"operation":"dismiss"}\n',
    b'{"operation":"dismiss","id":"1"}\n',
    b'{"operation":"dismiss","id":true}\n',
    b'{"operation":"dismiss","id":1.0}\n',
    b'{"operation":"invoke","id":1}\n',
    b'{"operation":"action","id":1,"activation_token":"a\\u0000"}\n',
    b'{"operation":"withdraw"}\n',
    b'{"operation":"watch","events":0}\n',
    b'{"operation":"dnd","mode":"maybe"}\n',
    b'{"operation":"dnd","mode":"on","seconds":-1}\n',
    b'{"operation":"mute","source_id":"nobody"}\n',
    emit_line(summary=" "),
    emit_line(summary=["x"]),
    emit_line(body=5),
    emit_line(private="false"),
    emit_line(ongoing=1),
    emit_line(tag="t" * 161),
    emit_line(target="1] nop; [con_id=1"),
    emit_line(target=-1),
    emit_line(target=2**64),
    emit_line(ttl=0),
    emit_line(ttl=10**400),
    emit_line(progress=101),
    emit_line(image="../etc/passwd"),
    emit_line(image="/a\0b"),
    emit_line(actions="OK"),
    emit_line(actions=[None]),
    emit_line(actions=[""]),
    emit_line(actions=["b"] * 9),
    emit_line(body="x" * 4096),
    b"x" * 1_000_000,
]


def test_a_bad_request_gets_a_code_and_changes_nothing(broker):
    broker.emit("Before", priority="critical", ongoing=True)
    before = broker.history(full=True)
    cases = dict.fromkeys(MALFORMED, "invalid-request") | {
        emit_line(priority="urgent"): "invalid-priority",
        emit_line(priority=["critical"]): "invalid-priority",
        b'{"operation":"explode"}\n': "unknown-operation",
        b'{"operation":"action","id":-1}\n': "event-gone",
        b'{"operation":"invoke","id":1,"index":-1}\n': "no-such-action",
    }
    for line, code in cases.items():
        reply = checked_reply(exchange(broker.path, line))
        assert (reply["state"], reply["error"]) == ("failed", code), line[:80]
    assert broker.history(full=True) == before


def test_the_limit_counts_the_newline(broker):
    room = 4096 - len(emit_line(body=""))
    assert checked_reply(exchange(broker.path, emit_line(body="x" * room)))["state"] == "accepted"
    assert (
        checked_reply(exchange(broker.path, emit_line(body="x" * (room + 1))))["state"] == "failed"
    )


def test_only_the_first_line_counts(broker):
    checked_reply(exchange(broker.path, emit_line(summary="1") + emit_line(summary="2")))
    assert broker.summaries() == ["1"]


def test_a_request_may_come_in_pieces_and_end_as_on_windows(broker):
    with connect(broker.path) as connection:
        connection.sendall(HISTORY[:9])
        ask(broker.path, "history")
        connection.sendall(HISTORY[9:-1] + b"\r\n")
        assert checked_history(connection.makefile("rb").read())["count"] == 0


def test_a_request_cut_short_changes_nothing(broker):
    with connect(broker.path) as connection:
        connection.sendall(emit_line()[:-1])
        connection.shutdown(socket.SHUT_WR)
        assert checked_reply(connection.makefile("rb").read())["error"] == "invalid-request"
    assert broker.events() == []


def test_a_stalled_client_is_timed_out_and_told_so(broker):
    with connect(broker.path) as stalled:
        stalled.sendall(b'{"oper')
        assert ask(broker.path, "history")["count"] == 0
        reply = checked_reply(stalled.makefile("rb").read())
    assert reply == {"state": "failed", "error": "request-timeout", "retry": True}


def test_a_ninth_client_waits_its_turn(broker):
    stalled = [connect(broker.path) for _ in range(8)]
    assert ask(broker.path, "history")["count"] == 0
    # The ninth client was served only after a stalled client had timed out.
    stalled[0].setblocking(False)
    assert b"request-timeout" in stalled[0].recv(4096)
    for connection in stalled:
        connection.close()


def test_no_client_in_a_crowd_is_dropped(broker):
    crowd = [connect(broker.path) for _ in range(300)]
    for connection in crowd:
        connection.sendall(emit_line())
    ids = set()
    for connection in crowd:
        with connection:
            ids.add(checked_reply(connection.makefile("rb").read())["id"])
    assert len(ids) == 300


@pytest.mark.parametrize("request_line", [b"", HISTORY, b'{"operation":"watch"}\n'])
def test_clients_that_vanish_cost_nothing(broker, request_line):
    for _ in range(40):
        with connect(broker.path) as connection:
            connection.sendall(request_line)
    assert next(broker.watch())["count"] == 0
