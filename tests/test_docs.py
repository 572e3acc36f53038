"""The manual's examples. Those of the shade, the triggers and push are run with their parts."""

import json
import re
import subprocess
import sys
import time

import pytest

from tools.lab import Broker, pin, wait_for
from tools.lab.docs import CHECKOUT, blocks
from tools.lab.shell import checked_history

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["sending", "unread", "configuration"])
def test_the_commands_succeed(lab, bus, page):
    Broker(lab, dbus=True)
    for example in blocks(f"docs/{page}.md", "sh"):
        assert lab.run("bash", "-ec", example).stderr.count("k230-notifications:") == 0


def test_the_python_sender_hears_its_button(lab):
    script = lab.write("updater.py", blocks("docs/sending.md", "python")[0])
    broker = Broker(lab, pins={f"{sys.executable} {script}": pin("Updates")})
    sender = lab.spawn(sys.executable, script, stdout=subprocess.PIPE, text=True)
    broker.invoke(wait_for(broker.events, "the question")[0]["id"], 0)
    assert sender.communicate(timeout=30)[0] == "Installing\n"


def test_the_rules_and_pins_do_what_the_page_says(lab, bus):
    [config], [pins] = (blocks("docs/configuration.md", kind) for kind in ("toml", "json"))
    # It is noon in this zone, so the page's quiet hours cannot begin during the test.
    lab.env["TZ"] = f"NOON{time.gmtime().tm_hour - 12:+}"
    broker = Broker(lab, config=config, pins=json.loads(pins), dbus=True)
    broker.request("dnd", mode="off")
    for category, shown in (("email", "Hello"), ("im.received", "New notification")):
        lab.run("notify-send", "-c", category, "Hello")
        assert broker.history()["preview"]["summary"] == shown
    assert len(broker.request("inspect")["pins"]) == 3


def test_the_protocols_example_is_a_valid_reply():
    example = json.dumps(json.loads(blocks("docs/protocol.md", "json")[0]))
    assert checked_history(f"{example}\n".encode())["count"] == 1


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link in re.findall(r'(?:\]\(|src=")(?!https:)([^)"]+)', page.read_text()):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE) if anchor else []
        slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
        assert not anchor or anchor in slugs, link
