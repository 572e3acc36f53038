"""Typed replies and links."""

import subprocess
from pathlib import Path

import pytest

from k230_notifications.wire.errors import Refused
from tools.lab import wait_for


def build_kde_app(lab):
    qt = f"/usr/include/{lab.run('g++', '-print-multiarch').stdout.strip()}/qt5"
    includes = [qt, f"{qt}/QtCore", f"{qt}/QtGui", "/usr/include/KF5/KNotifications"]
    source, program = Path(__file__).with_name("kde_chat.cpp"), lab.root / "chat"
    options = [*(f"-I{each}" for each in includes), "-lKF5Notifications", "-lQt5Gui", "-lQt5Core"]
    lab.run("g++", "-fPIC", source, "-o", program, *options, timeout=300)
    lab.write(".local/share/knotifications5/chat.notifyrc", "[Event/message]\nAction=Popup\n")
    return program


def test_a_kde_app_gets_its_typed_reply(lab, broker):
    offscreen = {"QT_QPA_PLATFORM": "offscreen"}
    chat = lab.spawn(build_kde_app(lab), env=offscreen, stdout=subprocess.PIPE, text=True)
    event = broker.await_event("Ana")
    assert (event["reply"], event["actions"]) == ("Reply to Ana", [])
    lab.run("k230-notifications", "reply", event["id"], "Sim, às 13h <3")
    assert chat.communicate(timeout=30)[0] == "Sim, às 13h <3\n"
    wait_for(lambda: not broker.events(), "the card to go")


def test_a_reply_comes_before_the_close_and_is_no_button(broker, app):
    event_id = app.notify("Ana", actions=["inline-reply", "Reply", "read", "Mark read"])
    [event] = broker.events()
    assert (event["reply"], event["actions"]) == ("", ["Mark read"])
    broker.request("reply", id=event_id, text="Yes\nsoon")
    assert app.signals() == [
        ("NotificationReplied", event_id, "Yes\nsoon"),
        ("NotificationClosed", event_id, 2),
    ]


def test_only_a_card_that_asks_takes_a_reply(broker, app):
    with pytest.raises(Refused, match="no-such-action"):
        broker.request("reply", id=app.notify("Ana", actions=["read", "Mark read"]), text="Yes")
    assert app.signals() == []


def test_links_reach_clients_as_data(broker, app):
    page = "https://example.org/a"
    cases = {
        f'<a href="{page}?x=1&amp;y=a b">the <b>page</b></a>': [
            (f"{page}?x=1&y=a%20b", "the page")
        ],
        f"<a href='{page}'>{page}</a>": [(page, page)],
        f"See {page}. Or ({page}_(b)), 'HTTP://example.org'!": [
            (page, ""),
            (f"{page}_(b)", ""),
            ("HTTP://example.org", ""),
        ],
        f"\x1b[4m{page}\x1b[0m, 请看{page}b。好": [(page, ""), (f"{page}b", "")],
        f"{'word ' * 1635}{page}{'b' * 50}": [(page + "b" * 50, "")],  # the body is cut in the URL
        " ".join(f"{page}{n}" for n in range(9)): [(f"{page}{n}", "") for n in range(4)],
        '<a href="javascript:alert(1)">a</a> <a href="file:///etc/passwd">b</a> ftp://c.org': [],
        f"https:// https://. {page}… {page}{'b' * 3000} {page}\u202e": [],
    }
    for body, links in cases.items():
        app.notify("Link", body)
        assert [(each["url"], each["label"]) for each in broker.events()[0]["links"]] == links
