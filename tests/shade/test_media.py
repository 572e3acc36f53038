import pytest

from tools.lab import wait_for
from tools.lab.shade import drawn, png, start_player

RED = (200, 0, 0)


def connections(bus, pid):
    """Return how many connections process `pid` has to the bus."""
    names = bus.ask("ListNames")
    assert names
    return sum(bus.pid_of(name) == pid for name in names if ":" in name)


def test_the_card_shows_and_drives_a_player_while_the_shade_is_open(lab, bus, shade, person):
    art = lab.write("cover art.png", png(300, 300, lambda _: bytes(RED) * 300))
    closed = connections(bus, shade.process.pid)
    shade.order("open")
    person.find("All caught up")
    player = start_player(lab, "Music", art)
    assert person.find("Music: Low Tide").description == "The Breakwaters"
    drawn(lab, RED)
    person.tap("Pause")
    person.tap("Play")
    person.tap("Next")
    person.find("Night Ferry")
    assert lab.log("player").split()[-3:] == ["PlayPause", "PlayPause", "Next"]
    assert connections(bus, shade.process.pid) == closed + 1
    shade.order("close")
    wait_for(lambda: connections(bus, shade.process.pid) == closed, "it to leave the bus")
    person.wait_until_gone("Night Ferry")
    shade.order("open")
    person.find("Night Ferry")
    player.kill()
    person.wait_until_gone("Night Ferry")


@pytest.mark.parametrize("shade_config", ["media = false"])
def test_it_can_be_switched_off(lab, bus, shade, person):
    closed = connections(bus, shade.process.pid)
    shade.order("open")
    person.find("All caught up")
    assert connections(bus, shade.process.pid) == closed
