import json
import subprocess
import time

from k230_notifications.cli.switches import quiet_hours_words


def test_dnd_takes_each_form(broker, cli):
    def dnd(*words):
        return json.loads(cli("dnd", *words).stdout)["dnd"]

    modes = [(), ("on",), (), ("toggle",), ("toggle",), ("off",)]
    assert [dnd(*mode)["active"] for mode in modes] == [False, True, True, False, True, False]
    before = time.time()
    assert before - 1 <= dnd("for", "1h", "30m")["until"] - 5400 <= time.time() + 1


def test_mute_and_unmute(broker, cli):
    cli("mute", "app:Chat")
    assert [each["source_id"] for each in broker.history(full=True)["muted"]] == ["app:chat"]
    cli("unmute", "app:CHAT")
    assert broker.history(full=True)["muted"] == []


def test_status_follows_through_a_restart_and_shows_no_text(lab, broker, cli):
    follower = lab.spawn("k230-notifications", "status", "--follow", stdout=subprocess.PIPE)

    def look():
        return json.loads(follower.stdout.readline())

    none = {"text": "0", "alt": "none", "class": "none", "unread": 0, "missed": 0}
    assert look() == none | {"tooltip": "No notifications."}
    broker.emit("<b>secret</b>", private=False)
    one = none | {"text": "1", "alt": "notification", "class": "notification", "unread": 1}
    assert (
        look()
        == one | {"tooltip": "1 notification. Unread: 1."}
        == json.loads(cli("status").stdout)
    )
    cli("dnd", "on")
    assert look()["class"] == "dnd-notification"
    broker.kill()
    assert look()["class"] == "away"
    broker.start()
    assert look()["class"] == "dnd-notification"


def test_mute_says_when_it_knows_no_such_source(broker, cli):
    assert "no notification has come from app:chat lately" in cli("mute", "app:chat").stderr
    assert "write app:chat" in cli("mute", "Chat", check=False).stderr
    assert cli("mute", "system").stderr == ""


def test_each_switch_has_its_command(broker, cli):
    cli("sound", "APP:Chat", "Off")
    cli("breakthrough", "app:chat", "on")
    cli("previews", "text")
    cli("dnd-allow", "second-calls", "off")
    cli("quiet-hours", "10", "PM", "to", "7am")
    cli("quiet-hours", "23:30-9am", "--days", "Friday,sat")
    cli("quiet-hours", "off", "--days", "sun-mon")
    found = json.loads(cli("switches").stdout)
    [chat] = found["sources"]
    assert (chat["sound"], chat["breakthrough"], chat["previews"]) == (False, True, "text")
    assert (found["alarms"], found["second_calls"]) == (True, False)
    assert quiet_hours_words(found["quiet_hours"]) == (
        "22:00 to 07:00 on tue, wed, thu; 23:30 to 09:00 on fri, sat"
    )
    cli("previews", "all", "default")
    assert json.loads(cli("switches").stdout)["previews"] == "hidden"
    assert "not a list of days" in cli("quiet-hours", "off", "--days", "x", check=False).stderr
