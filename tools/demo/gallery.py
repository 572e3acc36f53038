"""The manual's pictures. Run `scripts/run python -m tools.demo.gallery`, and copy from build/."""

import math
import os
import time
from pathlib import Path

import cairo

from tools.lab import Broker, Bus, Lab, PinnedSender, Sway, pin, wait_for
from tools.lab.shade import Person, Shade, start_player

from .shade import SUNSET

CONFIG = 'banner_duration = "30s"\nshow_previews = true'
GAP, RADIUS = 40, 44


def photograph(lab):
    time.sleep(1.5)
    lab.run("grim", lab.root / "screen.png")
    return cairo.ImageSurface.create_from_png(str(lab.root / "screen.png"))


def save(name, screens, *, width=None):
    """Side by side, with round corners. `width` keeps only the right-hand part of each."""
    width, height = width or screens[0].get_width(), screens[0].get_height()
    sheet = cairo.ImageSurface(cairo.FORMAT_ARGB32, len(screens) * (width + GAP) - GAP, height)
    canvas = cairo.Context(sheet)
    left, top, right, bottom = RADIUS, RADIUS, width - RADIUS, height - RADIUS
    radius = RADIUS if height != 1080 else 0
    for screen in screens:
        if radius:
            corners = [(right, bottom), (left, bottom), (left, top), (right, top)]
            for turn, centre in enumerate(corners):
                canvas.arc(*centre, radius, turn * math.pi / 2, (turn + 1) * math.pi / 2)
        else:
            canvas.rectangle(0, 0, width, height)
        canvas.set_source_surface(screen, width - screen.get_width(), 0)
        canvas.fill()
        canvas.translate(width + GAP, 0)
    sheet.write_to_png(str(Path(os.environ["K230_OUTPUT"], name)))


def main():
    with Lab() as lab:
        sway = Sway(lab, config="default_border none\nseat * hide_cursor 100")
        bus, chat = Bus(lab), PinnedSender(lab)
        pins = {chat.path: pin("Chat", "mail-unread")}
        broker = Broker(lab, pins=pins, config=CONFIG, dbus=True)
        person, shade, sunset = Person(sway, bus), Shade(lab), lab.write("sunset.svg", SUNSET)
        sway.open_window("terminal")
        lab.spawn("wvkbd-mobintl", "--hidden", "-H", 400)

        def send():
            broker.dismiss_all()
            body = "The tram leaves at ten past. I have the tickets, so just bring a coat."
            lunch = {"image": str(sunset), "reply": True, "link": "https://example.org/trams"}
            chat.emit("Lunch by the sea? 🌊", body, private=False, **lunch)
            copying = {"progress": 64, "on_behalf_of": "Files", "private": False}
            chat.emit("Copying photos", "412 of 640", **copying)

        def call():
            phone = {"id": "phone", "name": "Phone", "icon": "call-start"}
            ringing = {"category": "call.incoming", "priority": "important", "private": False}
            buttons = {"actions": ["Decline", "Answer"], "subsource": phone}
            return chat.emit("Front door", "Incoming call", **ringing, **buttons)

        for number in range(3):
            chat.emit(f"Backup {number} failed", ttl=0.01, quiet=True)
        wait_for(lambda: broker.state()["missed"] == 3, "them to be missed")
        send()
        ringing = call()
        screens = [photograph(lab)]
        broker.dismiss(ringing)
        player = start_player(lab, "Music", sunset)
        shade.order("open")
        person.find("Low Tide")
        screens.append(photograph(lab))
        player.kill()
        person.wait_until_gone("Low Tide")
        person.reader.activate(person.find("Reply"))
        person.find("Send")
        person.type("On my way")
        save("shade.png", [*screens, photograph(lab)])
        person.press("Escape")
        sway.command("output * resolution 1232x568")
        save("shade-landscape.png", [photograph(lab)])
        shade.order("close")
        sway.command("output * resolution 1920x1080")
        send()
        call()
        banners = photograph(lab)
        start_player(lab, "Music", sunset)
        shade.order("open")
        person.find("Low Tide")
        save("shade-laptop.png", [banners, photograph(lab)], width=760)


if __name__ == "__main__":
    main()
