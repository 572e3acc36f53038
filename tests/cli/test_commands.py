import contextlib
import fcntl
import json
import os
import pty
import shutil
import struct
import subprocess
import sys
import termios
import unicodedata

import pytest

from k230_notifications import __version__
from tools.lab import Broker, pin, wait_for


def on_terminal(lab, *words):
    """What the command shows on a terminal of 80 columns."""
    screen, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    assert lab.spawn("k230-notifications", *words, stdout=terminal).wait(30) == 0
    os.close(terminal)
    # The kernel passes output on in pieces, even after the writer's exit. EIO follows the last.
    shown = b""
    with contextlib.suppress(OSError):
        while piece := os.read(screen, 65536):
            shown += piece
    os.close(screen)
    return shown.decode().replace("\r\n", "\n")


def test_emit_history_and_dismiss(broker, cli):
    first = json.loads(cli("emit", "Hello", "world").stdout)["id"]
    cli("emit", "--body", "text", "--summary", "Flags")
    reply = json.loads(cli("history").stdout)
    assert reply == broker.history() | {"preview": reply["preview"]}
    assert [(e["summary"], e["body"]) for e in reply["events"]] == [
        ("Flags", "text"),
        ("Hello", "world"),
    ]
    cli("dismiss", first)
    assert broker.summaries() == ["Flags"]
    assert json.loads(cli("dismiss-all").stdout) == {"state": "dismissed", "remaining": 0}


def test_each_flag_reaches_its_field(lab):
    script = lab.write("sender.py", "from k230_notifications.cli import main\nmain()")
    broker = Broker(lab, pins={f"{sys.executable} {script}": pin("Backup")})
    flags = "--priority critical --ongoing --public --tag t --group G --ttl 10m --progress 5"
    flags += " --image folder --action Stop --action Pause --category transfer --tap"
    lab.run(sys.executable, script, "emit", "Copying", *flags.split())
    state = broker.history(full=True)
    expected = {"ongoing": True, "group": "G", "progress": 5, "image": "folder"}
    expected |= {"actions": ["Stop", "Pause"], "category": "transfer", "action_available": True}
    assert expected.items() <= state["events"][0].items()
    assert state["preview"]["summary"] == "Copying"
    lab.run(sys.executable, script, "withdraw", "--tag", "t")
    assert broker.events() == []


def test_a_terminal_gets_a_table_that_no_sender_can_control(lab, broker):
    broker.emit("你好世界 " * 30)
    broker.emit("\x1b]0;title\x07\x9b2J\u202eevil", "two\nlines\r\x08")
    shown = on_terminal(lab, "history")
    heading, hostile, wide = shown.splitlines()
    assert heading.split() == ["ID", "AGE", "PRIORITY", "SOURCE", "TEXT"]
    assert "evil · two lines" in hostile
    assert sum(1 + (unicodedata.east_asian_width(c) == "W") for c in wide) <= 80
    for text in (
        shown,
        on_terminal(lab, "history", "--full"),
        on_terminal(lab, "history", "--json"),
    ):
        assert all(character.isprintable() or character == "\n" for character in text)


def test_an_unpinned_sender_is_told_what_was_ignored(broker, cli):
    assert cli("emit", "x", "--tag=t", "--private", "--urgency=low", "--quiet").stderr == ""
    said = cli("emit", "x", "--priority=critical", "--public", "--action=OK", "--ttl=5").stderr
    assert said.count("\n") == 1 and "not pinned" in said
    assert all(option in said for option in ("--priority", "--public", "--action,", "--ttl"))


def test_missed_lists_whole_text_that_cannot_control_the_terminal(lab, broker, cli):
    broker.emit("Backup \x1b[2Jfailed", "word " * 40 + "end", ttl=0.01)
    wait_for(lambda: broker.state()["missed"], "the miss")
    shown = on_terminal(lab, "missed")
    assert "failed" in shown and shown.endswith("end\n") and "\x1b" not in shown
    assert "1 missed" in on_terminal(lab, "history")
    listed = json.loads(cli("missed", "--clear").stdout)
    assert (listed["count"], listed["events"][0]["source"]) == (1, "Tests")
    assert on_terminal(lab, "missed") == "Nothing missed.\n"


def test_earlier_lists_searches_restores_and_clears(lab, broker, cli):
    bank = {"link": "https://example.org/pay", "on_behalf_of": "Bank"}
    broker.emit("Invoice \x1b[2Jdue", "Água", **bank)
    first = broker.emit("Invoice paid")
    broker.emit("Lunch")
    broker.dismiss_all()

    def listed(*words):
        return [each["summary"] for each in json.loads(cli("earlier", *words).stdout)["events"]]

    assert listed() == ["Lunch", "Invoice paid", "Invoice due"]
    assert listed("INVOICE", "água") == listed("--source", "app:bank") == ["Invoice due"]
    shown = on_terminal(lab, "earlier", "due")
    assert "dismissed" in shown and "https://example.org/pay" in shown and "\x1b" not in shown
    cli("restore", first)
    assert (broker.summaries(), listed("invoice", "--clear")) == (["Invoice paid"], ["Invoice due"])
    assert listed() == ["Lunch"]


def test_history_lists_what_is_snoozed_and_unsnooze_brings_it_back(lab, broker, cli):
    event_id = broker.emit("Later")
    cli("snooze", event_id, "1h")
    assert "snoozed" in on_terminal(lab, "history") and broker.summaries() == []
    cli("unsnooze", event_id)
    assert (broker.summaries(), cli("status", "--count").stdout) == (["Later"], "1\n")


def test_the_latest_is_dismissed_and_restored_in_order(broker, cli):
    broker.emit("First", priority="critical")
    broker.emit("Second")
    broker.emit("Ongoing", priority="critical", ongoing=True)
    steps = []
    for words in (["dismiss", "--latest"],) * 2 + (["restore"],) * 2:
        cli(*words)
        steps.append(set(broker.summaries()) - {"Ongoing"})
    assert steps == [{"First"}, set(), {"First"}, {"First", "Second"}]


def test_action_and_reply_reach_the_sender(broker, cli):
    notices = broker.listen()
    question, tapped = broker.emit("Coming?", reply=True), broker.emit("Look", tap=True)
    cli("action", "--latest")
    cli("reply", question, "On my", "way")
    heard = [next(notices) for _ in range(3)]
    assert (heard[0]["id"], heard[2]["text"]) == (tapped, "On my way")


def test_explain_names_the_rules_and_gives_the_reasons(lab):
    config = '[[rule]]\ncategory = "news"\nmute = true\npersist = false'
    broker = Broker(lab, config=config)
    shown = on_terminal(lab, "explain", broker.emit("s3cr3t", category="news"))
    for words in ("rule 1", "no banner, because a rule mutes it", "no sound", "never on disk"):
        assert words in shown
    assert "s3cr3t" not in shown


def test_reload_reports_a_mistake_and_keeps_the_old_rules(lab, cli):
    broker = Broker(lab, config="")
    lab.write("broker.toml", "show_previews = true")
    cli("reload")
    lab.write("broker.toml", "show_preview = false")
    assert "unknown key 'show_preview'" in cli("reload", check=False).stderr
    assert broker.request("inspect")["previews"] == "text"


def test_watch_prints_each_state(lab, broker):
    watcher = lab.spawn("k230-notifications", "watch", stdout=subprocess.PIPE)
    assert json.loads(watcher.stdout.readline())["count"] == 0
    broker.emit("News")
    assert json.loads(watcher.stdout.readline())["events"][0]["summary"] == "News"


def test_invoke_presses_a_button(broker, cli):
    notices = broker.listen()
    cli("invoke", broker.emit("Ask", actions=["No", "Yes"]), "--index", 1)
    assert next(notices)["index"] == 1


def test_action_focuses_the_window(sway, broker, cli):
    first = sway.open_window("first")
    sway.open_window("second")
    cli("action", broker.emit("Look", target=first))
    assert sway.focused() == first


def test_whoami_says_who_and_why(lab, broker):
    shown = on_terminal(lab, "whoami")
    assert shown.startswith("Unknown source (unknown): no pin matches ")
    assert "k230-notifications" in shown


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["emit"], "give a summary"),
        (["emit", "three", "bare", "words"], "put quotes around each"),
        (["emit", "x" * 5000], "shorten it by"),
        (["emit", "\udcff"], "not UTF-8"),
        (["emit", "x", "--ttl", "soon"], "10m"),
        (["emit", "x", "--priority", "high"], "'important'"),
        (["dismiss", "99"], "`k230-notifications history` lists them"),
        (["dismiss", "first"], "--help"),
        (["dismiss"], "either an ID or --latest"),
        (["dismiss", "--latest"], "there are no notifications"),
        (["restore"], "nothing has been dismissed"),
        (["emit", "x", "--link", "file:///etc/passwd"], "http or https"),
        (["withdraw", "1"], "whoami"),
        (["dnd", "for"], "dnd for 1h"),
        (["dnd", "for", "10"], "needs a unit"),
        (["history", "--socket", "/nonexistent/events.sock"], "k230-notifications serve"),
        ([], "--help"),
    ],
)
def test_a_failure_is_one_line_that_says_what_to_do(broker, cli, words, advice):
    result = cli(*words, check=False)
    assert result.returncode != 0 and result.stdout == ""
    assert result.stderr.count("\n") == 1
    assert advice.strip("'") in result.stderr
    assert broker.events() == []


def test_version(cli):
    assert cli("--version").stdout == f"k230-notifications {__version__}\n"


def test_a_call_imports_nothing_slow(lab, broker):
    # -S skips `site`, whose hooks may import slow modules that are not our doing.
    command = [sys.executable, "-S", "-Ximporttime", shutil.which("k230-notifications")]
    log = lab.run(*command, "emit", "x", env={"PYTHONPATH": os.pathsep.join(sys.path)}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "k230_notifications.wire.client" in imported
    slow = {"asyncio", "cbor2", "dataclasses", "logging", "pathlib", "shutil", "typing"}
    assert not imported & slow
