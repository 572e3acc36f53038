"""Senders' pictures, good and bad."""

import io
import os
import re
import struct
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from k230_notifications.shade import decoder
from k230_notifications.shade.icon_theme import find_icon
from tools.lab import wait_for
from tools.lab.probes import private_mb
from tools.lab.shade import drawn, look, png, start_player

GREEN, BLUE, ACCENT = (10, 200, 30), (0, 0, 200), (0x8F, 0xB8, 0xFF)
GOOD = png(64, 64, lambda _: bytes(GREEN) * 64)
SVG = '<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8">{}</svg>'
BLUE_SVG = SVG.format('<rect width="8" height="8" fill="#0000c8"/>')


@pytest.fixture
def broker_config():
    """Allow text on banners, so that no card grows a "Show text on banners" button."""
    return "show_previews = true"


def text_bomb():
    """Return a small PNG whose compressed comments unpack to about 150 MB."""
    data = b"zTXt" + b"Comment\0\0" + zlib.compress(b"a" * 7_000_000, 9)
    chunk = struct.pack(">I", len(data) - 4) + data + struct.pack(">I", zlib.crc32(data))
    return GOOD[:33] + chunk * 22 + GOOD[33:]


def decode(lab, *paths, limits=""):
    """Run the decoder. Return the size of each picture it wrote, and its peak memory in MB."""
    script = f"""if True:
        import resource, subprocess, sys
        code = "from k230_notifications.shade import decoder; {limits}decoder.main()"
        subprocess.run([sys.executable, "-c", code, *sys.argv[1:]])
        print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024, file=sys.stderr)"""
    result = lab.run("python", "-c", script, *(w for path in paths for w in (32, path)), text=False)
    output, sizes = io.BytesIO(result.stdout), []
    while header := output.read(decoder.HEADER.size):
        sizes.append(decoder.HEADER.unpack(header)[:2])
        output.read(4 * sizes[-1][0] * sizes[-1][1])
    return sizes, int(result.stderr.split()[-1])


def test_the_decoder_fits_what_it_can_draw_and_passes_over_the_rest(lab):
    files = {
        "wide.png": png(128, 64, lambda _: bytes(GREEN) * 128),
        "small.svg": BLUE_SVG,
        "cut.png": GOOD[:20],
        "empty": b"",
        "text": b"hello",
    }
    os.mkfifo(lab.root / "pipe")
    paths = [*(lab.write(*file) for file in files.items()), lab.root / "pipe", lab.root / "absent"]
    assert decode(lab, *paths)[0] == [(32, 16), (32, 32), *[(0, 0)] * 5]


@pytest.mark.parametrize("bomb", [text_bomb, lambda: png(8000, 8000, lambda _: bytes(24000))])
def test_the_decoder_keeps_to_its_memory(lab, bomb):
    assert decode(lab, lab.write("bomb.png", bomb()))[1] < 120


def test_the_decoder_keeps_to_its_time(lab):
    noise = '<feTurbulence baseFrequency="0.5" numOctaves="9"/>' * 2000
    slow = SVG.format(
        f'<filter id="f">{noise}</filter>' + '<path d="M0 0h8v8z" filter="url(#f)"/>' * 2000
    )
    paths = lab.write("good.png", GOOD), lab.write("slow.svg", slow)
    assert decode(lab, *paths, limits="decoder.SECONDS = 2; ")[0] == [(32, 32)]


def test_the_decoder_ends_quietly_when_the_shade_has_gone(lab):
    reading, writing = os.pipe()
    os.close(reading)
    command = sys.executable, "-m", decoder.__name__, "32", "mail-unread"
    result = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, env=lab.env)
    os.close(writing)
    assert (result.returncode, result.stderr) == (0, b"")


def test_an_svg_cannot_draw_another_file(lab, broker, shade, person):
    secret = lab.write("secret.png", GOOD)
    image = f'<image href="file://{secret}" width="8" height="4"/>'
    content = SVG.format(f'<rect width="8" height="8" fill="#0000c8"/>{image}')
    start_player(lab, "Music", lab.write("art.svg", content))
    shade.order("open")
    assert drawn(lab, BLUE).count(GREEN) == 0


def test_a_bad_picture_leaves_no_tile_and_spoils_no_other(lab, broker, shade, person):
    pictures = {"good": GOOD, "vector": BLUE_SVG, "cut": GOOD[:40], "bomb": text_bomb()}
    for name, content in pictures.items():
        broker.emit(name, image=str(lab.write(name, content)))
    shade.order("open")
    drawn(lab, GREEN)
    drawn(lab, BLUE)
    wait_for(lambda: person.find("cut").box[3] < person.find("good").box[3], "the tile to go")
    pid = shade.process.pid
    wait_for(lambda: not Path(f"/proc/{pid}/task/{pid}/children").read_text(), "the decoder to end")
    assert private_mb(pid) < 60


def test_an_apps_svg_icon_is_drawn(lab, broker, shade, person):
    lab.run("notify-send", "-i", lab.write("icon.svg", BLUE_SVG), "Hello")
    shade.order("open")
    wait_for(lambda: look(lab).count(BLUE) > 1000, "the icon")


@pytest.mark.parametrize("shade_config", ["pictures = false"])
def test_they_can_be_switched_off(lab, broker, shade, person):
    broker.emit("Plain")
    broker.emit("Pictured", image=str(lab.write("good.png", GOOD)))
    shade.order("open")
    assert person.find("Pictured").box[3] == person.find("Plain").box[3]


def test_an_icon_is_found_in_the_theme_and_a_symbolic_one_takes_our_colour(lab, broker, shade):
    index = "[Icon Theme]\nDirectories=s\n[s]\nType=Scalable\n"
    lab.write(".local/share/icons/hicolor/index.theme", index)
    lab.write(".local/share/icons/hicolor/s/square.svg", BLUE_SVG)
    lab.write(".local/share/icons/hicolor/s/mask-symbolic.svg", BLUE_SVG)
    lab.run("notify-send", "-a", "One", "-i", "mask", "Symbolic")
    wait_for(lambda: look(lab).count(ACCENT) > 1000, "the symbolic icon")
    assert look(lab).count(BLUE) == 0
    lab.run("notify-send", "-a", "Two", "-i", "square", "Coloured")
    shade.order("open")
    wait_for(lambda: look(lab).count(BLUE) > 1000, "the coloured icon")


def test_the_search_for_an_icon_follows_the_specification(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    sizes = "Directories=16,64,128\n[16]\nSize=16\n[64]\nSize=64\n[128]\nSize=128\n"
    files = {
        "icons/Own/index.theme": f"[Icon Theme]\nInherits=Broken,Parent\n{sizes}",
        "icons/Parent/index.theme": f"[Icon Theme]\nInherits=Own\n{sizes}",
        "icons/Broken/index.theme": "no section",
        **dict.fromkeys((f"icons/Own/{size}/a.png" for size in (16, 64, 128)), ""),
        **dict.fromkeys(("icons/Parent/64/a.png", "icons/Parent/16/b.png", "pixmaps/c.png"), ""),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(content)
    assert find_icon("a", 36, "Own") == f"{tmp_path}/icons/Own/64/a.png"
    assert find_icon("a", 500, "Own") == f"{tmp_path}/icons/Own/128/a.png"
    assert find_icon("b-symbolic", 36, "Own") == f"{tmp_path}/icons/Parent/16/b.png"
    assert find_icon("c", 36, "Own") == f"{tmp_path}/pixmaps/c.png"
    assert re.search("Adwaita/.*/mail-unread-symbolic", find_icon("mail-unread", 36, "Own"))
    assert find_icon("../64/a", 36, "Own") is find_icon("no-such-icon", 36, "Own") is None


def test_a_screen_of_more_pictures_than_the_cache_holds_comes_to_rest(lab):
    """A 2160x3840 screen shows 64 cards, each with an icon and a picture: too many to cache."""
    script = """if True:
        import sys
        from gi.repository import GLib
        from k230_notifications.shade.clients.pictures import Pictures

        def lay_out():
            screen = [pictures.get(sys.argv[1], 32, str(number)) for number in range(128)]
            seen.update(picture.image for picture in screen if picture.image)
            if all(picture.image for picture in screen):
                loop.quit()

        loop, pictures, seen = GLib.MainLoop(), Pictures(lay_out), set()
        lay_out()
        loop.run()
        print(len(seen))"""
    assert lab.run("python", "-c", script, lab.write("good.png", GOOD)).stdout == "128\n"
