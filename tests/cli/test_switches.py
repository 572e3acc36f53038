import json
import subprocess
import time

from jeepney import message_bus

from tools.lab import Broker, pin
from tools.lab.app import NAME, App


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


def doctor(lab):
    nowhere = {"XDG_DATA_DIRS": str(lab.root / "nowhere")}
    return lab.run("k230-notifications", "doctor", check=False, env=nowhere)


def test_doctor_passes_a_sound_session(lab, sway, bus):
    Broker(lab, dbus=True)
    result = doctor(lab)
    assert result.returncode == 0, result.stdout
    for part in ("socket", "pins", "sway", "bus", "activation"):
        assert part in result.stdout


def test_doctor_says_how_to_mend_each_part(lab, bus):
    assert "k230-notifications serve" in doctor(lab).stdout
    leftover = bus.services / "org.knopwob.dunst.service"
    leftover.write_text(f"[D-BUS Service]\nName={NAME}\nExec=/bin/false\n")
    with App(bus) as rival:
        rival.send(message_bus.RequestName(NAME))
        Broker(lab, pins={"/opt/gone/mail": pin("Mail")}, dbus=True)
        result = doctor(lab)
    assert result.returncode == 1
    for advice in ("install the program", "start Sway", "stop that program", str(leftover)):
        assert advice in result.stdout
