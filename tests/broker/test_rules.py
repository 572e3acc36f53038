"""Each matcher that broker.toml accepts matches what it says; the rest are refused."""

import os
import shutil
import sys

import pytest

from k230_notifications.base.program import Failure
from k230_notifications.broker.config import load_settings
from k230_notifications.broker.identity.apps import Claim, recognise
from k230_notifications.broker.identity.processes import Process
from k230_notifications.broker.model.events import Message, Priority, Urgency
from k230_notifications.broker.model.names import reserved_names
from k230_notifications.broker.model.rules import decide
from tests.broker.model.world import MAIL, ROOT, STRANGER, World, message
from tools.lab import Broker, pin
from tools.lab.app import App

TELEGRAM = {"app_id": "org.telegram.desktop"}
PYTHON = os.path.realpath(sys.executable)


def app(name, app_id=None, executable="/bin/app", script=None):
    process, claim = Process(1000, executable, script), Claim(name, app_id, None)
    return recognise(process, claim, {}, reserved_names([MAIL.source])).sender


@pytest.fixture
def load(tmp_path):
    def load(matchers, effects="show_previews = false"):
        path = tmp_path / "broker.toml"
        path.write_text(f"show_previews = true\n[[rule]]\n{matchers}\n{effects}")
        return load_settings(str(path)).config

    return load


def matches(config, sender, summary="text", **fields):
    return bool(decide(config.rules, sender, message(summary, **fields)).matched)


@pytest.mark.parametrize(
    ("matcher", "sender", "fields"),
    [
        ('app = "org.telegram.desktop"', app("Telegram"), TELEGRAM),
        ('app = "org.telegram"', app("Telegram"), TELEGRAM),
        ('app = "org.telegram.desktop.desktop"', app("Telegram"), TELEGRAM),
        ('app = "org.telegram.*"', app("Telegram"), TELEGRAM),
        ('source = "org.telegram.desktop"', app("Telegram"), TELEGRAM),
        ('app = "telegram*"', app("Telegram Desktop"), {}),
        ('app = ["Signal", " CHAT "]', app("Chat"), {}),
        ('app = "Chat (unverified)"', app("Chat"), {}),
        ('app = "app:chat"', app("Chat"), {}),
        ('app = "Notepad++ (beta)"', app("Notepad++ (beta)"), {}),
        ('app = "Cafe\u0301\u00a0Bar"', app("Café Bar"), {}),
        ('app = "Mail"', app("Mail"), {}),  # shown as Unknown app, since a pin has that name
        ('app = "Mail"', MAIL, {}),
        ('source = "Mail"', MAIL, {}),
        ('source = "System"', ROOT, {}),
        ('source = "Unknown source"', STRANGER, {}),
        ('source = "Chat"', app("Chat"), {}),
        ('source = "app:chat"', app("Chat"), {}),
        ('category = "IM"', MAIL, {"category": "im.received"}),
        ('category = "im"', MAIL, {"category": "IM.Received"}),
        ('category = "im.*"', MAIL, {"category": "im.received"}),
        ('category = "im.*"', MAIL, {"category": "im"}),
        ('category = "*.error"', MAIL, {"category": "network.error"}),
        ('urgency = "Critical"', app("Chat"), {"urgency": Urgency.CRITICAL}),
        ('urgency = "critical"', MAIL, {"priority": Priority.CRITICAL}),
        ('urgency = ["critical", "normal"]', MAIL, {}),
        (f'program = "{sys.executable}"', app("A", None, PYTHON, "/opt/a.py"), {}),
        (f'program = "{sys.executable} /opt/a.py"', app("A", None, PYTHON, "/opt/a.py"), {}),
    ],
)
def test_a_matcher_matches_what_it_plainly_means(load, matcher, sender, fields):
    config = load(matcher)
    assert matches(config, sender, **fields)
    assert not matches(config, app("Other"), category="image", urgency=Urgency.LOW)


@pytest.mark.parametrize(
    ("pattern", "fitting", "other"),
    [
        ("code", "Your CODE is 1", "Your cod"),
        ("your code", "Your\n \u2068code\u2069", "Yourcode"),
        ("don't", "Don\u2019t share it", "Dont"),
        ("build*failed", "The build 7\nfailed today", "Failed build"),
        ("Build*", "Build 7", "Rebuild"),
        ("*failed", "It failed, then failed", "It failed once"),
        (".*failed.*", "It failed once", "It passed"),
        ("code.*", "Your code is 1", "Your cod"),
        ("^done$", "Done", "Done twice"),
        ("[0-9][0-9][0-9]", "Code 123", "Code 12"),
        ("lunch?", "Lunch?", "Lunch"),
        ("$5 (net)", "You owe $5 (net).", "You owe 5 net"),
        (r"\[urgent] a\|b\*", "[URGENT] a|b*", "u a|bc"),
    ],
)
@pytest.mark.parametrize("key", ["summary", "body"])
def test_a_pattern_is_looked_for_in_the_text(load, key, pattern, fitting, other):
    config = load(f"{key} = '''{pattern}'''")
    assert matches(config, MAIL, **{key: fitting})
    assert not matches(config, MAIL, **{key: other})
    assert not matches(config, MAIL, **{"body" if key == "summary" else "summary": fitting})


def test_no_text_makes_a_pattern_backtrack(load):
    # As a regular expression, this would not end within the life of the universe.
    assert not matches(load(f'body = "{"a*" * 100}b"'), MAIL, body="a" * 8192)


@pytest.mark.parametrize(
    ("matcher", "cause"),
    [
        (r"body = '\d{6}'", "body: .* regular expressions"),
        ('body = "[0-9]+"', "regular expressions"),
        ('body = "[0-9]{6}"', "regular expressions"),
        ('body = "a.+b"', "regular expressions"),
        (r'body = "\bcode"', "control character"),
        ('summary = "[urgent]"', "before it"),
        ('summary = "[9-0]"', "backwards"),
        ('summary = "\u200b"', "no visible"),
        (f'summary = "{"a" * 257}"', "at most 256"),
        ('category = "im|email"', "for several"),
        ('app = "/usr/bin/firefox"', "use program"),
        ("app = []", "not empty"),
        ("app = [1]", "text in quotes"),
        ('source = "unit:backup.service"', "a pin's id"),
        ('urgency = "high"', "one of low, normal, critical"),
        ("urgency = 2", "text in quotes"),
        ('program = "/usr/bin/fire*"', "no wildcards"),
        (f'program = "{shutil.which("ldd")}"', "a shell script"),
        ('app = "x"\nrun = []', "run must be"),
        ('app = "x"\nrun = true', "run must be"),
    ],
)
def test_what_could_not_match_is_refused_with_the_cause(load, matcher, cause):
    with pytest.raises(Failure, match=f"rule 1: .*{cause}"):
        load(matcher)


@pytest.mark.parametrize("name", ["Element [work]", "Slack | Acme", "Acme, Inc.", "Tab [1-9]"])
def test_a_name_that_looks_like_a_pattern_matches_that_name(load, name):
    config = load(f"app = '{name}'")
    assert matches(config, app(name)) and not matches(config, app(name.split()[0]))


def test_such_a_name_still_takes_a_star(load):
    assert matches(load('app = "* [work]"'), app("Element [work]"))


def test_check_config_points_out_a_name_that_may_be_meant_as_several(lab):
    config = lab.write("broker.toml", 'rule = [{ app = "Signal|Telegram", mute = true }]')
    assert "is one name" in lab.run("k230-notifications", "check-config", "--config", config).stdout


def test_a_claim_earns_nothing_that_is_meant_for_a_pin(load):
    assert not matches(load('source = "mail"'), app("Mail", "mail"), app_id="mail")
    config = load('source = "Chat"', "breakthrough = true")
    assert decide(config.rules, app("Chat"), Message("x")).effects.breakthrough is None


def test_a_program_is_still_matched_after_an_upgrade_moves_it(load, tmp_path):
    link = tmp_path / "current"
    link.symlink_to(tmp_path / "v1")
    config = load(f'program = "{link}"')
    link.unlink()
    link.symlink_to(tmp_path / "v2")
    programs = [app("A", None, str(tmp_path / name)) for name in ("v1", "v2", "v3")]
    assert [matches(config, each) for each in programs] == [True, True, False]


def test_a_rule_that_lowers_an_urgency_still_matches_it_after_a_reload(load):
    world = World(load('urgency = "critical"', 'priority = "ordinary"\nshow_previews = false'))
    world.send(app("Chat"), urgency=Urgency.CRITICAL)
    world.model.reconsider((), world.now)
    assert world.preview()["private"]


def test_a_mistyped_program_fails_the_check_but_does_not_stop_the_broker(lab):
    Broker(lab, config='[[rule]]\nprogram = "/usr/bin/firefxo"\nmute = true')
    check = ("k230-notifications", "check-config", "--config", lab.root / "broker.toml")
    result = lab.run(*check, check=False)
    for said in (result.stderr, lab.log("broker")):
        assert "there is no file /usr/bin/firefxo" in said
    assert result.returncode


def test_hiding_rules_hide_through_both_doors(lab, bus, mailer):
    matchers = ('app = "org.telegram.desktop"', 'source = "Mail"', 'body = "code"')
    rules = "".join(f"[[rule]]\n{each}\nshow_previews = false\n" for each in matchers)
    config = f'show_previews = true\nbanner_duration = "5m"\n{rules}'
    broker = Broker(lab, pins={mailer.path: pin("Mail")}, config=config, dbus=True)
    with App(bus) as chat:
        chat.notify("Shown")
        chat.notify("Hidden", desktop_entry=("s", "org.telegram.desktop"))
        mailer.emit("Hidden")
        event_id = chat.notify("Hidden", "Your <b>co</b>de")
    assert [each["private"] for each in broker.state()["banners"]] == [True, True, True, False]
    assert broker.request("explain", id=event_id)["rules"] == ["rule 3: body code"]
