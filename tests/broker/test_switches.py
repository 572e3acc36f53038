"""Do Not Disturb, mutes and rules, against the real daemon."""

import datetime
import time
from pathlib import Path

import pytest

from k230_notifications.base.program import Failure
from k230_notifications.broker.config import load_settings
from k230_notifications.wire.errors import Refused
from tools.lab import Broker, wait_for
from tools.lab.docs import blocks


def previews(broker, summary="Hello", **fields):
    """Whether this event gets a banner, however slowly the test runs."""
    states = broker.watch()
    next(states)
    event_id = broker.emit(summary, **fields)
    state = next(s for s in states if event_id in [event["id"] for event in s["events"]])
    broker.dismiss_all()
    return state["preview"]


def test_do_not_disturb_lets_only_breakthrough_previews_show(broker):
    broker.request("dnd", mode="on")
    assert previews(broker) is None
    assert previews(broker, priority="important")["breakthrough"]
    assert not broker.request("dnd", mode="toggle")["dnd"]["active"]
    assert previews(broker)


def test_switches_survive_a_reboot(lab, broker):
    until = broker.request("dnd", mode="on", seconds=3600)["dnd"]["until"]
    broker.request("mute", source_id="mail")
    broker.reboot()
    state = broker.history(full=True)
    assert state["dnd"] == {"active": True, "until": until, "quiet_hours": False}
    assert state["muted"] == [{"source_id": "mail", "name": "Mail"}]


def test_every_new_switch_survives_a_reboot(broker):
    broker.request("sound", source_id="tests", on=False)
    broker.request("breakthrough", source_id="mail/work", on=True)
    broker.request("all-previews", level="source")
    broker.request("dnd-exceptions", alarms=False)
    broker.request("quiet-hours", mode="on", until="7am", **{"from": "22:00"})
    before = broker.request("quiet-hours", mode="off", days=["sat"])
    broker.reboot()
    assert broker.request("switches") == before | {"state": "listed"}
    found = {each["source_id"]: (each["sound"], each["breakthrough"]) for each in before["sources"]}
    assert found == {"tests": (False, False), "mail/work": (True, True)}
    assert (before["previews"], before["alarms"], before["second_calls"]) == ("source", False, True)
    week = before["quiet_hours"]
    assert (week["fri"], week["sat"]) == ({"from": "22:00", "until": "07:00"}, None)


def test_sources_are_listed_newest_first_with_the_values_in_force(lab, pins, mailer):
    broker = Broker(lab, pins=pins, config='[[rule]]\nsource = "tests"\nmute = true')

    def banners():
        return [(each["name"], each["banner"]) for each in broker.request("switches")["sources"]]

    mailer.emit("First")
    broker.emit("Second")
    assert banners() == [("Tests", False), ("Mail", True)]
    broker.request("unmute", source_id="tests")
    assert banners()[0] == ("Tests", True) and previews(broker)


@pytest.mark.parametrize(
    ("operation", "fields", "reason"),
    [
        ("sound", {"source_id": "nobody", "on": False}, "no such source"),
        ("quiet-hours", {"mode": "on", "until": "07:00"}, "both from and until"),
        ("quiet-hours", {"mode": "on", "from": "10", "until": "07:00"}, "morning or evening"),
        ("quiet-hours", {"mode": "off", "days": []}, "names no day"),
    ],
)
def test_a_bad_switch_is_refused(broker, operation, fields, reason):
    with pytest.raises(Refused, match=reason):
        broker.request(operation, **fields)


def test_do_not_disturb_follows_another_shells_file(lab, pins):
    tile = lab.root / "prefs/shell/do-not-disturb"
    broker = Broker(lab, pins=pins, config=f'dnd_file = "{tile}"')

    def await_dnd(active):
        wait_for(lambda: broker.state()["dnd"]["active"] is active, f"Do Not Disturb {active}")

    lab.write(tile, "on\n")  # this also creates the file's folder
    await_dnd(True)
    broker.restart()
    assert previews(broker) is None
    lab.write("draft", "off").replace(tile)
    await_dnd(False)
    lab.write(tile, "ON")
    await_dnd(True)
    tile.unlink()
    await_dnd(False)


def test_the_file_gives_quiet_hours_by_weekday_and_choices_in_any_case(lab):
    text = """
show_previews = "Source"
quiet_hours = [
  { from = "22:00", until = "07:00" },
  { from = "23:30", until = "9am", days = ["Friday", "SAT"] },
]
rule = [{ urgency = "Low", priority = "Important" }]
"""
    config = load_settings(str(lab.write("broker.toml", text))).config
    assert [config.quiet_hours[day].end.hour for day in range(7)] == [7, 7, 7, 7, 9, 9, 7]
    assert (config.show_previews, config.rules[0].effects.priority) == ("source", 1)


def test_the_manuals_commands_succeed(lab, broker):
    [example] = blocks("docs/switches.md", "sh")
    assert lab.run("bash", "-ec", example).stderr == ""


def test_a_period_ends_with_no_request_to_prompt_it(broker):
    broker.request("dnd", mode="on", seconds=1)
    assert next(state for state in broker.watch() if not state["dnd"]["active"])


def test_a_muted_source_fills_history_without_banners(broker):
    broker.request("mute", source_id="tests")
    assert previews(broker, priority="critical") is None
    assert broker.request("unmute", source_id="tests")["muted"] == []
    assert previews(broker)


def test_a_mute_can_end_by_itself(broker):
    assert broker.request("mute", source_id="tests", seconds=1)["muted"][0]["until"]
    assert next(state for state in broker.watch() if not state["muted"])
    assert previews(broker)


def test_each_source_can_have_its_own_previews(lab, broker):
    broker.request("previews", source_id="tests", level="source")
    broker.reboot()
    banner = previews(broker)
    assert (banner["source"], banner["summary"]) == ("Tests", "New notification")
    broker.request("previews", source_id="tests", level="text")
    assert previews(broker)["summary"] == "Hello"
    assert previews(broker, private=True)["source"] == "Notification"
    broker.request("previews", source_id="tests")
    assert previews(broker)["source"] == "Notification"


def test_a_part_of_a_sender_is_muted_alone_or_with_the_whole(broker):
    alarm, battery = ({"id": name.lower(), "name": name} for name in ("Alarm", "Battery"))
    broker.request("mute", source_id="tests/alarm")
    assert previews(broker, subsource=alarm) is None
    assert previews(broker, subsource=battery, private=False)["source"] == "Battery"
    broker.request("mute", source_id="tests")
    assert previews(broker, subsource=battery) is None


def test_until_morning_ends_at_seven(lab, pins):
    lab.env["TZ"] = "UTC"
    broker, before = Broker(lab, pins=pins), time.time()
    until = broker.request("dnd", mode="morning")["dnd"]["until"]
    assert until % 86400 == 7 * 3600 and before < until <= time.time() + 86400


def test_a_switch_that_cannot_be_saved_says_so_and_still_holds(lab, pins):
    (lab.root / ".local").touch()
    broker = Broker(lab, pins=pins)
    with pytest.raises(Refused, match="not-saved"):
        broker.request("dnd", mode="on")
    assert previews(broker) is None


def test_damaged_switches_do_not_stop_the_broker(lab, pins):
    damaged = lab.write(".local/state/k230-notifications/controls.cbor", b"\xa3\x67ver")
    broker = Broker(lab, pins=pins)
    broker.restart()
    assert broker.summaries() == ["controls.cbor was damaged"]
    assert previews(broker)
    assert Path(f"{damaged}.damaged").read_bytes() == b"\xa3\x67ver"


def test_quiet_hours_are_in_force_until_switched_off(lab, pins):
    now, hour = datetime.datetime.now(datetime.UTC), datetime.timedelta(hours=1)
    lab.env["TZ"] = "UTC"
    config = f'[quiet_hours]\nfrom = "{now - hour:%H:%M}"\nuntil = "{now + hour:%H:%M}"'
    broker = Broker(lab, pins=pins, config=config)
    assert broker.history(full=True)["dnd"]["quiet_hours"] and previews(broker) is None
    broker.request("dnd", mode="off")
    broker.reboot()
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
        ('[quiet_hours]\nfrom = "9pm"\nuntil = "7am"\ndays = ["weekend"]', "some of mon"),
        ('dnd_file = "quiet"', "absolute path"),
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
        load_settings(str(lab.write("broker.toml", text)))
