"""`k230-notifications doctor`, against sessions in which each part works or does not."""

import pytest
from jeepney.bus_messages import message_bus

from tools.lab import Broker, pin
from tools.lab.app import NAME, App
from tools.lab.shade import Shade
from tools.lab.triggers import Triggers


def doctor(lab):
    nowhere = {"XDG_DATA_DIRS": str(lab.root / "nowhere")}
    return lab.run("k230-notifications", "doctor", check=False, env=nowhere)


def failures(result):
    return [line.split()[1] for line in result.stdout.splitlines() if line.startswith("FAIL")]


def test_it_passes_a_sound_session_and_then_names_each_part_that_stops(lab, sway, bus):
    broker, shade, triggers = Broker(lab, dbus=True), Shade(lab), Triggers(lab)
    result = doctor(lab)
    assert result.returncode == 0, result.stdout
    for part in ("socket", "pins", "sway", "bus", "shade", "triggers", "push", "activation"):
        assert f"ok    {part}:" in result.stdout
    assert "nothing can ring" in result.stdout  # the lab has no speaker

    shade.kill()
    result = doctor(lab)
    assert failures(result) == ["shade:"] and "nothing draws" in result.stdout
    triggers.kill()
    result = doctor(lab)
    assert failures(result) == ["shade:", "triggers:"] and "no reminder rings" in result.stdout
    broker.kill()
    result = doctor(lab)
    assert result.returncode == 1 and "k230-notifications serve" in result.stdout


def test_a_shell_that_polls_draws_in_the_shades_place(lab):
    broker = Broker(lab)
    broker.request("history")
    assert "note  shade: it is not running, and another shell draws" in doctor(lab).stdout


def test_it_says_how_to_mend_the_pins_sway_and_the_bus(lab, bus):
    leftover = bus.services / "org.knopwob.dunst.service"
    leftover.write_text(f"[D-BUS Service]\nName={NAME}\nExec=/bin/false\n")
    with App(bus) as rival:
        rival.send(message_bus.RequestName(NAME))
        Broker(lab, pins={"/opt/gone/mail": pin("Mail")}, dbus=True)
        result = doctor(lab)
    assert result.returncode == 1
    for advice in ("install the program", "start Sway", "stop that program", str(leftover)):
        assert advice in result.stdout


@pytest.mark.parametrize("text", ["", "not a service", "[D-BUS Service]\nName=org.other.App\n"])
def test_other_files_in_the_buses_folder_are_no_rivals(lab, text):
    lab.write(".local/share/dbus-1/services/other.service", text)
    assert "ok    activation:" in doctor(lab).stdout
