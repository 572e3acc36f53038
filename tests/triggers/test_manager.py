"""A real `k230-triggers run` with a real broker."""

import datetime
import json
import shutil
from pathlib import Path

import pytest

from tools.lab import Broker, wait_for
from tools.lab.docs import blocks
from tools.lab.triggers import SENSORS, Triggers

PLUGIN = """
import sys, time
from datetime import timedelta
from k230_notifications.triggers import *

class Plugin(NotificationType):
    id = "{id}"
    trigger = Poll(timedelta(hours=1))
    {members}

    def should_fire(self, context):
        {check}

    def content(self, context):
        return Content("From {id}")
"""


def plugin(type_id, check="return True", members=""):
    return PLUGIN.format(id=type_id, check=check, members=members)


def check(name, script, more=""):
    command = json.dumps(["sh", "-c", script])
    return f'[check.{name}]\ncommand = {command}\nthrottle = "12h"\nsummary = "{name}"\n{more}\n'


def test_a_check_fires_on_exit_0_with_its_output_and_once_in_its_throttle(lab, broker):
    count = lab.root / "count"
    config = check("backup", f"echo >>{count}; echo 9 days; echo old") + check("quiet", "exit 1")
    triggers = Triggers(lab, config)
    card = broker.await_event("backup")
    assert (card["source"], card["verified"], card["body"]) == ("backup", True, "9 days\nold")
    assert (triggers.result("backup"), triggers.result("quiet")) == ("fired", "quiet")
    triggers.restart()
    next_run = datetime.datetime.fromisoformat(triggers.row("backup")["next_run"])
    assert next_run - datetime.datetime.now().astimezone() > datetime.timedelta(hours=11)
    assert (count.read_text(), broker.summaries()) == ("\n", ["backup"])


@pytest.mark.parametrize("mode", [None, 0o600], ids=["exit 127", "exit 126"])
def test_a_check_that_cannot_run_has_failed_and_says_so_once_until_it_runs(lab, broker, mode):
    script = lab.root / "script"
    if mode:
        lab.write("script", "exit 1").chmod(mode)
    triggers = Triggers(lab, check("backup", str(script)).replace("12h", "1s"))
    card = broker.await_event("The check backup cannot run")
    assert triggers.result("backup").startswith("failed") and "exit status 12" in card["body"]
    triggers.restart()
    next_run = triggers.row("backup")["next_run"]
    wait_for(lambda: triggers.row("backup")["next_run"] not in (None, next_run), "another check")
    triggers.settle()
    assert [each["id"] for each in broker.events()] == [card["id"]]
    lab.write("script", "exit 1").chmod(0o700)
    wait_for(lambda: broker.events() == [], "the card to go")
    assert triggers.result("backup") == "quiet"


def test_a_check_gets_the_owners_python_and_a_priority_in_any_case(lab, broker):
    python = lab.write("bin/python3", "#!/bin/sh\necho mine")
    python.chmod(0o700)
    env = {"PATH": f"{python.parent}:{lab.env['PATH']}"}
    Triggers(lab, check("which", "python3", 'priority = "Important"'), env=env)
    card = broker.await_event("which")
    assert (card["body"], card["priority"]) == ("mine", "important")


def test_a_ttl_expires_with_no_manager_to_prompt_it(lab, broker):
    triggers = Triggers(lab, check("brief", "true", 'ttl = "3s"'))
    broker.await_event("brief")
    triggers.kill()
    wait_for(lambda: broker.events() == [], "the expiry")


def test_any_output_becomes_a_body(lab, broker):
    Triggers(lab, check("noisy", r"printf '\377\033[2J'; yes '\"' | head -c 3000000"))
    body = broker.await_event("noisy")["body"]
    assert body.startswith("\ufffd") and "\x1b" not in body and body.endswith("…")


def test_what_hangs_raises_or_is_broken_is_named_and_harms_no_other(lab, broker):
    config = check("slow", "sleep 600", 'timeout = "1s"')
    config += '[check.absent]\ncommand = ["no-such-program"]\nthrottle = "1h"\nsummary = "x"\n'
    triggers = Triggers(lab, config, start=False)
    triggers.plugin("hangs", plugin("hangs", "time.sleep(600)", "timeout = timedelta(seconds=1)"))
    triggers.plugin("exits", plugin("exits", "sys.exit(3)"))
    triggers.plugin("typo", "def oops(:\n")
    triggers.plugin("needs", "import no_such_module\n")
    triggers.plugin("twin", plugin("reminder"))
    triggers.plugin("vague", plugin("vague", members="ttl = 60"))
    triggers.plugin("works", plugin("works"))
    triggers.start()
    broker.await_event("From works")
    assert triggers.result("hangs") == "failed: no answer in 1 s"
    assert triggers.result("exits") == "failed: SystemExit: 3"
    assert "killed" in triggers.result("slow")
    assert "no-such-program" in triggers.result("absent")
    problems = [
        "typo.py is broken: SyntaxError",
        "needs.py is broken: ModuleNotFoundError",
        "twin.py: the id reminder is taken by a built-in type",
        "vague.py: Plugin needs a timedelta above zero for ttl",
    ]
    checked = triggers.run("check-config", check=False)
    for problem in problems:
        for told in (triggers.run("list").stdout, triggers.log(), checked.stderr):
            assert problem in told
    assert sorted(broker.summaries()) == ["From works", "The check absent cannot run"]
    triggers.process.terminate()
    assert triggers.process.wait(30) == 0


def test_an_installed_package_adds_a_type_by_entry_point(lab, broker):
    lab.write("site/weather.py", plugin("rain"))
    lab.write("site/weather-1.dist-info/METADATA", "Name: weather\nVersion: 1\n")
    entry = "[k230_notifications.triggers]\nrain = weather:Plugin\n"
    lab.write("site/weather-1.dist-info/entry_points.txt", entry)
    Triggers(lab, env={"PYTHONPATH": str(lab.root / "site")})
    assert broker.await_event("From rain")["source_id"] == "triggers/rain"


def test_a_plugin_can_use_tls(lab, broker):
    triggers = Triggers(lab, start=False)
    triggers.plugin("secure", plugin("secure", "import ssl; return ssl.create_default_context()"))
    triggers.start()
    assert triggers.result("secure") == "fired"


def test_each_kind_of_image_reaches_the_broker(lab, broker):
    triggers = Triggers(lab, start=False)
    file = f"__import__('pathlib').Path('{lab.write('picture.png', b'on disk')}')"
    for name, image in {"icon": "'alarm'", "file": file, "bytes": "b'in memory'"}.items():
        triggers.plugin(name, plugin(name, members=f"image = {image}; group = 'Pictures'"))
    triggers.start()
    assert broker.await_event("From icon")["image"] == "alarm"
    assert Path(broker.await_event("From file")["image"]).read_bytes() == b"on disk"
    assert Path(broker.await_event("From bytes")["image"]).read_bytes() == b"in memory"
    assert broker.await_event("From bytes")["group"] == "Pictures"


def test_what_fires_while_the_broker_is_away_arrives_once(lab):
    triggers = Triggers(lab, check("early", "true", "stack = true"))
    triggers.result("early")
    triggers.kill()
    undelivered = (triggers.folder / "triggers.sqlite3").read_bytes()
    triggers.start()
    broker = Broker(lab)
    broker.dismiss(broker.await_event("early")["id"])
    # Restore the old database, as if the service died after sending the card but before saving
    # that.
    triggers.kill()
    (triggers.folder / "triggers.sqlite3").write_bytes(undelivered)
    triggers.start()
    triggers.remind("--in", "1s", "Later")
    broker.await_event("Later")
    assert broker.summaries() == ["Later"]


def test_toggles_hold_with_or_without_a_manager(lab, broker):
    triggers = Triggers(lab, check("backup", "true"), start=False)
    triggers.run("disable", "backup")
    assert "backup            disabled" in triggers.run("list").stdout
    assert "not running" in triggers.run("list").stdout
    triggers.start()
    assert (triggers.row("backup")["state"], broker.events()) == ("disabled", [])
    triggers.run("enable", "backup")
    broker.await_event("backup")
    assert "no type 'bakup'" in triggers.run("enable", "bakup", check=False).stderr


def test_a_reboot_frees_an_ongoing_card_even_if_the_triggers_never_return(lab, broker):
    triggers = Triggers(lab, start=False)
    triggers.plugin("stuck", plugin("stuck", members="channel = Channel('critical', ongoing=True)"))
    triggers.start()
    assert not broker.await_event("From stuck")["dismissible"]
    triggers.kill()
    broker.reboot()
    assert broker.await_event("From stuck")["dismissible"]


@pytest.mark.parametrize("how", ["disable", "remove"])
def test_an_ongoing_card_goes_with_its_type(lab, broker, how):
    triggers = Triggers(lab, start=False)
    triggers.plugin("stuck", plugin("stuck", members="channel = Channel('critical', ongoing=True)"))
    triggers.start()
    assert broker.await_event("From stuck")["ongoing"]
    if how == "disable":
        triggers.run("disable", "stuck")
    else:
        shutil.rmtree(lab.root / ".config/k230-notifications/triggers")
        triggers.restart()
    wait_for(lambda: broker.events() == [], "the withdrawal")


@pytest.mark.parametrize("running", [True, False])
def test_a_test_shows_a_card_that_can_be_dismissed_and_saves_nothing(lab, broker, running):
    triggers = Triggers(lab, start=running)
    assert "would not fire" in triggers.run("test", "battery-critical").stdout
    [card] = broker.events()
    assert (card["summary"], card["source"]) == ("Battery critical", "Critical battery")
    assert (card["group"], card["dismissible"]) == ("Test", True)
    assert not (triggers.folder / "triggers.sqlite3").exists()


def test_a_reminder_passes_do_not_disturb_and_snoozes(lab, broker):
    triggers = Triggers(lab, "[type.reminder]\nsnooze_minutes = 0.02")
    broker.request("dnd", mode="on")
    states = broker.watch(events=False)
    next(states)
    triggers.remind("--in", "1s", "Take", "the", "tea", "out")
    preview = next(state["preview"] for state in states if state["preview"])
    card = broker.await_event("Take the tea out")
    assert preview["id"] == card["id"] and "tea" not in str(preview)
    assert card["actions"] == ["Snooze", "Stop"]
    broker.invoke(card["id"], 0)
    wait_for(lambda: [each["id"] for each in broker.events()] == [card["id"] + 1], "the next ring")
    assert broker.summaries() == ["Take the tea out"]
    assert "tea" not in triggers.log()


def test_reminders_are_added_listed_and_cancelled_with_no_manager(lab, broker):
    triggers = Triggers(lab, start=False)
    [gone] = triggers.remind("--in", "1s", "Cancelled")
    triggers.remind("--at", "7am", "--weekdays", "Stand \x1b[31mup")
    triggers.remind("--in", "1s", "Kept")
    triggers.run("remind", "--cancel", gone["id"])
    listed = triggers.run("remind", "--list").stdout
    assert "every weekday  Stand up" in listed and "Cancelled" not in listed
    triggers.start()
    broker.await_event("Kept")
    assert [each["repeats"] for each in triggers.remind("--list")] == ["every weekday"]
    assert "Cancelled" not in broker.summaries()


def test_reminders_are_edited_paused_and_skipped_by_command(lab, broker):
    triggers = Triggers(lab, start=False)
    [added] = triggers.remind("--at", "7am", "--every", "2w", "--public", "Bins")
    [edited] = triggers.remind("--edit", 1, "--private", "Glass")
    assert edited == added | {"text": "Glass", "public": False}
    [skipped] = triggers.remind("--skip", 1)
    first, second = (datetime.datetime.fromisoformat(each["due"]) for each in (added, skipped))
    assert (second.date() - first.date()).days == 14
    triggers.remind("--pause", 1)
    assert "paused  every 2 weeks  Glass" in triggers.run("remind", "--list").stdout
    assert triggers.remind("--resume", 1) == [skipped]
    assert "takes no text" in triggers.run("remind", "--skip", 1, "--daily", check=False).stderr


def test_reminders_added_at_once_are_all_kept(lab, broker):
    triggers = Triggers(lab)
    adding = [lab.spawn("k230-triggers", "remind", "--in", "1h", n) for n in range(8)]
    assert [process.wait(60) for process in adding] == [0] * 8
    assert sorted(each["text"] for each in triggers.remind("--list")) == list("01234567")


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--in 10 Tea", "needs a unit"),
        ("--at 9am Dentist on friday", "in quotes"),
        ("--at 7 Tea", "morning or evening"),
        ("--in 1h --daily Tea", "only --at can repeat"),
        ("--in 1h", "say what"),
        ("--in 1h " + "x" * 501, "500 bytes"),
        ("--cancel 9", "no reminder 9"),
    ],
)
def test_a_bad_reminder_is_refused_with_the_reason(lab, words, reason):
    triggers = Triggers(lab, start=False)
    result = triggers.run("remind", *words.split(), check=False)
    assert result.returncode == 1 and reason in result.stderr and result.stderr.count("\n") == 1
    assert triggers.remind("--list") == []


@pytest.mark.parametrize(
    ("config", "reason"),
    [
        ('[check.a]\ncommand = "true"\nthrottle = "1h"\nsummary = "x"', "command must be a list"),
        ('[check.a]\ncommand = ["true"]\nthrottle = 12\nsummary = "x"', "needs a unit"),
        ('[check.a]\ncommand = ["true"]\nsummary = "x"', "throttle must say"),
        (check("a", "true", 'tll = "1h"'), "unknown key 'tll'"),
        (check("a", "true", 'priority = "high"'), "priority must be one of"),
        (check("memory", "true"), "the id memory is taken"),
        ("[type.battery-low]\npercent = -1", "percent must be from 0 to 100"),
        ("[type.battery-critical]\npercent = 101", "percent must be from 0 to 100"),
        ("[type.temperature]\ncelsius = inf", "celsius must be from 20 to 125"),
        ("[type.memory]\navailable_percent = nan", "available_percent must be from"),
        ("[type.disk-space]\nfree_percent = 500", "free_percent must be from"),
        ("[type.reminder]\nsnooze_minutes = 0", "snooze_minutes must be from"),
        ("[type.reminder]\nsnooze = 5", "unknown key 'snooze'"),
        ("[type.batery]\nenabled = false", "[type.batery], but no such type"),
    ],
)
def test_a_mistake_in_the_configuration_is_named(lab, config, reason):
    triggers = Triggers(lab, config, sensors=SENSORS, start=False)
    assert reason in triggers.run("check-config", check=False).stderr


def test_it_speaks_portuguese_with_plurals(lab, broker):
    triggers = Triggers(lab, start=False, env={"LANGUAGE": "pt_PT"})
    for number in range(9):
        triggers.remind("--in", "0.01s", number)
    triggers.start()
    broker.await_event("9 lembretes")
    triggers.remind("--in", "1s", "Chá")
    assert broker.await_event("Chá")["actions"] == ["Adiar", "Parar"]


def test_a_second_manager_is_refused(lab):
    assert "already running" in Triggers(lab).run("run", check=False).stderr


def test_the_manuals_reminders_are_taken(lab):
    Triggers(lab, start=False)
    for example in blocks("docs/reminders.md", "sh"):
        lab.run("sh", "-ec", example)


def test_the_manuals_configuration_is_valid(lab):
    examples = [*blocks("docs/triggers.md", "toml"), *blocks("docs/reminders.md", "toml")]
    for number, example in enumerate(examples):
        if "entry-points" not in example:
            path = lab.write(f"example-{number}.toml", example)
            assert lab.run("k230-triggers", "check-config", "--config", path).stdout[:2] == "ok"


@pytest.mark.parametrize(("days", "body"), [(3, "3 days left"), (1, "1 day left"), (4, None)])
def test_the_manuals_deadline_plugin(lab, broker, days, body):
    now = datetime.datetime.now(datetime.UTC)
    zone = f"UTC{now.hour - 12:+}"  # it is about noon there, so the date cannot change meanwhile
    due = now.date() + datetime.timedelta(days=days)
    file = lab.write("due.txt", f"{due}\n")
    triggers = Triggers(lab, f'[type.deadline]\nfile = "{file}"', start=False, env={"TZ": zone})
    triggers.plugin("deadline", blocks("docs/triggers.md", "python")[0])
    triggers.start()
    assert triggers.result("deadline") == ("fired" if body else "quiet")
    assert not body or broker.await_event("The deadline is near")["body"] == body
