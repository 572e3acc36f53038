"""Parsing each publishing format into a draft event, with no server."""

import contextlib
import json
import random
from urllib.parse import urlencode

import pytest

from k230_notifications.push import markdown
from k230_notifications.push.relay.errors import Malformed
from k230_notifications.push.relay.formats import alerts, gotify, native, ntfy
from k230_notifications.push.relay.formats.posts import FORM, Post
from k230_notifications.wire.framing import to_json

A, B = "https://a.example/", "https://b.example/"


def post(body, query=(), content_type=FORM, **headers):
    content = body if isinstance(body, bytes) else json.dumps(body).encode()
    return Post(content, content_type, list(query), headers)


def to_topic(*arguments, **options):
    return ntfy.from_text(post(*arguments, **options), "t", None)


def to_events(*arguments, **options):
    return native.posted_draft(post(*arguments, **options))


def text_of(draft):
    return draft.content.title, draft.content.body


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("# Report\n**3** of *4* `ok`\nnext ~~line~~", "Report\n3 of 4 ok\nnext line"),
        ("```text\na_b  *c*\n```", "a_b  *c*"),
        ("- a\n  - b\n\n3. c\n4. d", "• a\n  • b\n3. c\n4. d"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a | b\n1 | 2"),
        ("<b>1 &lt; 2</b> \\* snake_case_name", "<b>1 < 2</b> * snake_case_name"),
        ("> quoted\n\n---\n[mail](mailto:a@b)", "quoted\nmail"),
    ],
)
def test_markdown_becomes_plain_text(source, text):
    assert markdown.plain(source) == (text, [])


def test_markdown_keeps_every_link_and_survives_any_nesting():
    text, links = markdown.plain(f"[one]({A}) ![]({B}) [again]({A}) [three]({A}3)", 2)
    assert text == f"one  again three ({A}3)"
    assert links == [{"url": A, "label": "one"}, {"url": B, "label": B}]
    assert "deep" in markdown.plain("*a " * 1000 + "deep" + " a*" * 1000)[0]


def test_each_format_can_say_that_it_is_markdown():
    source = f"Backup\n```\n12 volumes\n```\n[Log]({A})"
    extras = {"client::display": {"contentType": "text/markdown"}}
    for draft in (
        gotify.draft(post({"message": source, "extras": extras})),
        to_topic(source.encode(), md="yes"),
        to_topic(source.encode(), content_type="text/markdown"),
        to_events(source.encode(), content_type="text/markdown"),
        ntfy.from_json(post({"topic": "t", "message": source, "markdown": True})),
    ):
        assert text_of(draft) == ("Backup", "12 volumes\nLog")
        assert draft.content.links == ((A, "Log"),)
    assert text_of(to_topic(b"**as typed**")) == ("**as typed**", "")


def test_ntfys_json_is_understood_at_a_topic():
    draft = to_topic({"topic": "other", "title": "Down", "message": "No reply", "priority": 5})
    assert (*text_of(draft), draft.priority, draft.session_id) == ("Down", "No reply", 5, "t")


@pytest.mark.parametrize("send", [to_topic, to_events])
def test_what_would_change_the_text_or_its_time_is_refused(send):
    for headers in ({"template": "yes", "title": "{{.t}}"}, {"x-delay": "1h"}, {"tpl": "grafana"}):
        with pytest.raises(Malformed, match="cannot"):
            send(b"Text", **headers)
    with pytest.raises(Malformed, match="UTF-8"):
        send("Há".encode("latin-1"), title="Title")


def test_an_unused_field_is_named_and_costs_nothing():
    views = "; ".join(f"view, {n}, {A}{n}" for n in range(4))
    for draft, ignored in [
        (to_topic(b"Hi", [("colour", "red")], email="a@b", icon=A), {"colour", "email", "icon"}),
        (to_topic(b"Hi", click="mailto:a@b", actions=f"http, Close, {A}"), {"click", "actions"}),
        (to_topic(b"Hi", actions=views), {"actions"}),
        (to_topic(b"Hi", actions="[broken"), {"actions"}),
        (to_topic(b"%PDF\xff", filename="a.pdf", message="Hi"), {"attachment"}),
        (to_events({"title": "Hi", "colour": "red", "\ud800": 1}), {"colour", "\\ud800"}),
        (to_events({"title": "Hi", "link": "file:///etc/passwd"}), {"link"}),
        (gotify.draft(post({"Message": "Hi", "appid": 1, "extras": {"a": 1}})), {"appid", "a"}),
    ]:
        assert (text_of(draft), set(draft.ignored)) == (("Hi", ""), ignored)
        assert draft.content.link is None and len(draft.content.links) <= 3


@pytest.mark.parametrize("send", [to_topic, to_events])
def test_a_file_that_is_no_picture_does_not_cost_the_text(send):
    heic = b"\0\0\0\x18ftypheic\xff"
    for draft in (send(heic, title="Door"), send(b"%PDF\xff", message="Door")):
        assert ("".join(text_of(draft)), draft.ignored) == ("Door", ("attachment",))
    with pytest.raises(Malformed, match="UTF-8"):
        send("Open".encode("utf-16"), title="Door")


def test_a_form_with_a_picture_is_understood_at_a_topic():
    parts = [b'name="title"\r\n\r\nDoor', b'name="file"; filename="a.gif"\r\n\r\nGIF89a']
    form = b"".join(b"--b\r\nContent-Disposition: form-data; %s\r\n" % each for each in parts)
    draft = to_topic(form + b"--b--\r\n", content_type="multipart/form-data; boundary=b")
    assert (draft.content.title, draft.picture.content) == ("Door", b"GIF89a")


@pytest.mark.parametrize("mark", [{"private": "yes"}, {"query": [("private", "1")]}])
def test_every_format_can_mark_an_event_private(mark):
    [alert] = alerts.drafts(post({"alerts": [{"status": "firing"}]}, **mark))
    others = to_topic(b"Hi", **mark), to_events(b"Hi", **mark)
    for draft in (alert, gotify.draft(post({"message": "Hi"}, **mark)), *others):
        assert draft.content.is_private


def test_an_address_for_a_picture_stays_a_link():
    extras = {"client::notification": {"bigImageUrl": A}}
    for draft in (
        to_topic(b"Hi", attach=A),
        gotify.draft(post({"message": "Hi", "extras": extras})),
    ):
        assert (draft.picture, draft.content.links[0].url) == (None, A)


def test_ntfys_headers_count_on_our_own_route():
    draft = to_events(b"one\ntwo", title="Named", priority="5", private="yes")
    assert (*text_of(draft), draft.priority) == ("Named", "one\ntwo", 5)
    assert draft.content.is_private
    assert text_of(to_events({"title": "Own", "body": "b"}, title="Header")) == ("Own", "b")


@pytest.mark.parametrize(("given", "priority"), [("", None), ("-1", 1), ("8", 4), ("99", 5)])
def test_gotifys_priority(given, priority):
    assert gotify.draft(post(f"message=Hi&priority={given}".encode())).priority == priority


def test_slacks_webhook():
    assert text_of(to_events({"text": "Deploy finished"})) == ("Deploy finished", "")
    assert text_of(to_events({"text": "true"})) == ("true", "")
    assert text_of(to_events({"title": "Errors", "text": "0"})) == ("Errors", "0")
    context = {"type": "context", "elements": [{"type": "mrkdwn", "text": "on db1"}]}
    assert text_of(to_events({"text": "Down", "blocks": [context]})) == ("Down", "on db1")
    in_a_form = urlencode({"payload": json.dumps({"text": "a &lt; b"})}).encode()
    assert text_of(to_events(in_a_form)) == ("a < b", "")
    attachment = {"title": "CPU", "title_link": A, "fields": [{"title": "Load", "value": "9"}]}
    block = {"type": "section", "text": {"type": "mrkdwn", "text": f"See <{B}|the log>"}}
    draft = to_events({"text": "Down", "blocks": [block], "attachments": [attachment], "icon": "x"})
    assert (text_of(draft), draft.ignored) == (("Down", "See the log\nCPU\nLoad: 9"), ("icon",))
    assert draft.content.links == ((B, "the log"), (A, "CPU"))


def test_text_is_still_the_switch_of_a_question():
    for draft in (to_events(b"title=Name?&text=true"), to_events({"title": "Name?", "text": True})):
        assert (text_of(draft), draft.content.takes_text) == (("Name?", ""), True)
    assert to_events(b"Name?", [("text", "1")]).content.takes_text


def test_apprises_failure_is_important():
    draft = to_events({"version": "1.0", "title": "", "message": "Failed", "type": "failure"})
    assert (draft.content.body, draft.priority, draft.ignored) == ("Failed", 4, ())


def test_json_of_any_shape_is_a_draft_or_a_refusal():
    chance = random.Random(1)
    names = """title message body text markdown tags link links url label action actions attach
        filename click private priority topic blocks attachments fields base64 version type payload
        extras client::display contentType client::notification bigImageUrl title_link choices"""
    plain = [None, True, 0, 1, 2.5, "", "view", "yes", A, f"<{A}|a>", "\ud800", "\0\n", "[", "{}"]

    def value(depth):
        if not depth or chance.random() < 0.6:
            return chance.choice(plain)
        return [fields(depth - 1), value(0)] if chance.random() < 0.6 else fields(depth - 1)

    def fields(depth):
        return {name: value(depth) for name in chance.sample(names.split(), 5)}

    taken = 0
    for _ in range(3000):
        sent = post({"topic": "t", "message": "Hi"} | fields(2))
        for read in (native.posted_draft, ntfy.from_json, gotify.draft):
            with contextlib.suppress(Malformed):
                draft = read(sent)
                to_json([vars(draft.content), draft.ignored]).encode()
                assert "\0" not in "".join([*text_of(draft), *sum(draft.content.links, ())])
                taken += 1
    assert taken > 1000
