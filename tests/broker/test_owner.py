"""Do Not Disturb, mutes and rules, against the real daemon."""

import datetime
import math
import shutil
from pathlib import Path

import pytest

from k230_notifications.base.program import Failure
from k230_notifications.broker.config import load_config
from k230_notifications.broker.model.controls import Controls, Period
from k230_notifications.broker.storage.controls import load_controls
from k230_notifications.wire.errors import Refused
from tests.lab import Broker, wait_for


def previews(broker, summary="Hello", **fields):
    """Whether this event gets a banner, however slowly the test runs."""
    states = broker.watch()
    next(states)
    event_id = broker.emit(summary, **fields)
    state = next(s for s in states if event_id in [event["id"] for event in s["events"]])
    broker.dismiss_all()
    return state["preview"]


def reboot(lab, broker):
    broker.kill()
    shutil.rmtree(Path(lab.socket).parent)
    broker.start()


def test_do_not_disturb_lets_only_breakthrough_previews_show(broker):
    broker.request("dnd", mode="on")
    assert previews(broker) is None
    assert previews(broker, priority="important")["breakthrough"]
    assert not broker.request("dnd", mode="toggle")["dnd"]["active"]
    assert previews(broker)


def test_switches_survive_a_reboot_and_history_does_not(lab, broker):
    broker.emit("Private")
    until = broker.request("dnd", mode="on", seconds=3600)["dnd"]["until"]
    broker.request("mute", source_id="mail")
    reboot(lab, broker)
    state = broker.history(full=True)
    assert state["dnd"] == {"active": True, "until": until, "quiet_hours": False}
    assert (state["muted"], state["events"]) == ([{"source_id": "mail", "name": "Mail"}], [])


def test_a_period_ends_with_no_request_to_prompt_it(broker):
    broker.request("dnd", mode="on", seconds=1)
    assert next(state for state in broker.watch() if not state["dnd"]["active"])


def test_a_muted_source_fills_history_without_banners(broker):
    broker.request("mute", source_id="tests")
    assert previews(broker, priority="critical") is None
    assert broker.request("unmute", source_id="tests")["muted"] == []
    assert previews(broker)


def test_a_switch_that_cannot_be_saved_says_so_and_still_holds(lab, broker):
    (lab.root / ".local").touch()
    with pytest.raises(Refused, match="not-saved"):
        broker.request("dnd", mode="on")
    assert previews(broker) is None


def test_damaged_switches_do_not_stop_the_broker(lab, pins):
    damaged = lab.write(".local/state/k230-notifications/controls.cbor", b"\xa3\x67ver")
    assert previews(Broker(lab, pins=pins))
    assert "controls.cbor" in lab.log("broker")
    assert Path(f"{damaged}.unread").read_bytes() == b"\xa3\x67ver"


def test_version_1_switches_open_whole():
    saved = load_controls(Path(__file__).with_name("samples") / "controls-v1.cbor")
    assert saved == Controls(Period(-math.inf, math.inf), Period(1.0, 2.0), {"app:chat": "Chat"})


def test_quiet_hours_are_in_force_until_switched_off(lab, pins):
    now, hour = datetime.datetime.now(datetime.UTC), datetime.timedelta(hours=1)
    lab.env["TZ"] = "UTC"
    config = f'[quiet_hours]\nfrom = "{now - hour:%H:%M}"\nuntil = "{now + hour:%H:%M}"'
    broker = Broker(lab, pins=pins, config=config)
    assert broker.history(full=True)["dnd"]["quiet_hours"] and previews(broker) is None
    broker.request("dnd", mode="off")
    reboot(lab, broker)
    assert previews(broker)


RULES = """
rule = [
  { category = "spam", block = true },
  { category = "news", mute = true },
  { category = "door", show_previews = true, priority = "important" },
  { source = "tests", category = "call", breakthrough = true },
]
"""


def test_each_effect_of_a_rule(lab, pins):
    broker = Broker(lab, pins=pins, config=RULES)
    blocked = broker.emit("Buy", category="spam")
    assert broker.events() == [] and broker.emit("Next") > blocked
    broker.dismiss_all()
    assert previews(broker, category="news.local") is None
    door = previews(broker, "Knock", category="door")
    assert (door["summary"], door["priority"]) == ("Knock", "important")
    broker.request("dnd", mode="on")
    assert previews(broker, category="call")["breakthrough"]


def test_sighup_reloads_and_a_bad_file_changes_nothing(lab, pins):
    broker = Broker(lab, pins=pins, config="")
    assert previews(broker)["summary"] == "New notification"
    lab.write("broker.toml", "show_previews = true")
    broker.reload()
    assert previews(broker)["summary"] == "Hello"
    lab.write("broker.toml", "show_preview = false")
    broker.reload()
    wait_for(lambda: "unknown key 'show_preview'" in lab.log("broker"))
    assert previews(broker)["summary"] == "Hello"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('show_previews = "true"', "true or false, without quotes"),
        ("show_previews = True", "not valid TOML"),
        ('[quiet_hours]\nfrom = "22:00"', "both from and until"),
        ('[quiet_hours]\nfrom = "10"\nuntil = "7am"', "morning or evening"),
        ('[rule]\napp = "x"\nmute = true', "double brackets"),
        ("[[rule]]\nmute = true", "rule 1: say what it applies to"),
        ('[[rule]]\napp = "x"', "say what it does"),
        ('[[rule]]\napp = ""\nmute = true', "not empty"),
        ('[[rule]]\napp = "x"\nmuted = true', "unknown key 'muted'"),
        ('[[rule]]\napp = "x"\npriority = "high"', "one of ordinary"),
        ('[[rule]]\napp = "x"\nbreakthrough = true', "can claim an app's name"),
        ('[[rule]]\nsource = "app:x"\nbreakthrough = true', 'write app = "x"'),
        ('[[rule]]\nprogram = "/usr/bin/notify-send"\nbreakthrough = true', "sends for anyone"),
        ('[[rule]]\nprogram = "firefox"\nmute = true', "absolute path"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(lab, text, reason):
    with pytest.raises(Failure, match=reason):
        load_config(str(lab.write("broker.toml", text)))
