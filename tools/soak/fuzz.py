"""fuzz PARSER RUNS SEED: one of our parsers under atheris. A failing input goes to build/."""

import contextlib
import logging
import os
import sys
import tempfile
from datetime import datetime
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["k230_notifications"]):
    from k230_notifications.base import times
    from k230_notifications.base.program import Failure
    from k230_notifications.broker.dbus import arguments, markup
    from k230_notifications.broker.model.controls import Controls
    from k230_notifications.broker.model.core import Model
    from k230_notifications.broker.model.earlier import Earlier
    from k230_notifications.broker.model.events import (
        SYSTEM,
        Now,
        PreviewLevel,
        Sender,
        build_message,
    )
    from k230_notifications.broker.model.history import History
    from k230_notifications.broker.model.names import claimed_source
    from k230_notifications.broker.model.rules import Config
    from k230_notifications.broker.model.views import Views
    from k230_notifications.broker.model.windows import Windows
    from k230_notifications.broker.socket import requests, sending
    from k230_notifications.broker.storage import pictures, records, upgrade
    from k230_notifications.push.hint import Hint
    from k230_notifications.push.relay.formats import alerts, devices, gotify, native, ntfy, posts
    from k230_notifications.triggers.reminders.parsing import parse_at
    from k230_notifications.wire import messages
    from k230_notifications.wire.errors import Refused

from tools.lab.docs import CHECKOUT
from tools.lab.shell import checked_history

NOW = Now(1798588800.0, 100.0, 100.0)
SCRATCH = Path(os.environ["HOME"])
HINTS = ["urgency", "category", "desktop-entry", "value", "image-data", "image-path", "transient"]
HINTS += ["x-dunst-stack-tag", "x-kde-origin-name", "sound-file", "sound-name", "synchronous"]


def survives_the_broker(source, message):
    """Whatever parses must be stored whole, and make a reply that the board's shell takes."""
    model = Model(History(), Earlier(), Config(PreviewLevel.TEXT), Controls())
    model.accept(Sender(source, "", "owner"), message, NOW)
    checked_history(Views(model).history(Windows(), NOW))
    Views(model).state(Windows(), {}, NOW, with_events=True)
    for event in model.history.events.values():
        assert records.event_from(*records.event_columns(event)[1:]) == event


def fuzz_requests(data):
    with contextlib.suppress(Refused):
        fields = requests.read_request(data + b"\n").shaped(messages.Emit)
        survives_the_broker(SYSTEM, sending.parse_emit(fields))


def fuzz_hints(data):
    source = atheris.FuzzedDataProvider(data)

    def text():  # as D-Bus allows it
        return (
            source.ConsumeBytes(source.ConsumeIntInRange(0, 40))
            .decode(errors="ignore")
            .replace("\0", "")
        )

    def number():
        return source.ConsumeIntInRange(-2, 12)

    def pixels():
        return (*(number() for _ in range(3)), source.ConsumeBool(), 8, number(), bytes(9 * 9 * 4))

    makers = [
        text,
        number,
        pixels,
        source.ConsumeBool,
        lambda: f"file:///{text()}",
        lambda: [text()],
    ]
    hints = {source.PickValueInList(HINTS): source.PickValueInList(makers)() for _ in range(3)}
    actions = [source.PickValueInList([text(), "default", "inline-reply"]) for _ in range(4)]
    claim, _, images, _, _, fields = arguments.parse_notify(
        text(), abs(number()), text(), text(), text(), actions, hints, source.ConsumeInt(4)
    )
    for image in images:
        assert isinstance(image, str) or b"".join(pictures.encode_png(image)).startswith(b"\x89PNG")
    survives_the_broker(claimed_source(claim.name, claim.icon, frozenset()), build_message(fields))


def fuzz_markup(data):
    text = data.decode(errors="ignore")
    assert len(markup.readable(text)[0].encode()) <= len(text.encode())
    escaped = text.replace("&", "&amp;").replace("<", "&lt;")
    assert markup.readable(escaped) == (text, ())


def fuzz_journal(data):
    (path := SCRATCH / "events.sock.journal-0").write_bytes(data)
    upgrade.take_in([path], History(), Earlier(), "boot")


def fuzz_push(data):
    with contextlib.suppress(ValueError):
        hint = Hint.decode(data)
        assert Hint.decode(hint.encode()) == hint
    with contextlib.suppress(Failure):
        content = native.posted_draft(posts.Post(data, posts.FORM)).content
        assert len(content.title.encode()) <= 256 and len(content.body.encode()) <= 2048
    for read in (alerts.drafts, gotify.draft, ntfy.from_json):
        with contextlib.suppress(Failure):
            read(posts.Post(data))
    for read in (devices.registration, devices.answer, devices.dismissals):
        with contextlib.suppress(Failure):
            read(data)


def fuzz_times(data):
    text, now = data.decode(errors="ignore"), datetime.fromtimestamp(NOW.wall)
    at, _, every = text.partition("|")
    with contextlib.suppress(ValueError):
        assert times.parse_duration(text) > 0
    try:
        schedule = parse_at(at, every, now)
    except ValueError:
        return
    assert schedule.first_after(now) > now


SEEDS = {
    "requests": [
        b'{"summary":"a\\n\\ud83d\\ude00","body":"b","tag":"t","priority":"critical","ongoing":true,'
        b'"ttl":1.5,"progress":5,"image":"/a","actions":["x"],"target":3,"group":"g","private":false}'
    ],
    "hints": [bytes(range(256))],
    "markup": [b'<b>a</b><br/>&amp;&#x41;&#66;<img src="x" alt="&lt;y"/><a href="https://z">z</a>'],
    "journal": [
        path.read_bytes() for path in (CHECKOUT / "tests/broker/storage/samples").glob("*/run/*")
    ],
    "push": [
        Hint("e", "challenge", 1, "n" * 16, 5, "c" * 16).encode(),
        b'{"title":"a","body":"b","kind":"input","ttl":5,"request_id":"r"}',
        b'{"endpoint":"e","keys":{"p256dh":"AA","auth":"AA"},"registration_nonce":"n",'
        b'"registration_revision":1,"event_kinds":["input"],"session_ids":["a"]}',
    ],
    "times": [b"1h 30 minutes", b"tomorrow at 7:30 pm", b"2027-01-31T09:00", b"7h|mon-fri, sun"],
}


def main(parser, runs, seed):
    logging.disable()
    corpus = Path(tempfile.mkdtemp(dir=SCRATCH))
    for number, content in enumerate(SEEDS[parser]):
        (corpus / str(number)).write_bytes(content)
    options = [f"-runs={runs}", f"-seed={seed}", "-timeout=30", "-verbosity=0", "-max_len=4095"]
    options += ["-print_funcs=0", f"-artifact_prefix={os.environ['K230_OUTPUT']}/fuzz-{parser}-"]
    print(f"Fuzzing {parser}", flush=True)
    atheris.Setup([parser, *options, str(corpus)], globals()[f"fuzz_{parser}"])
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
