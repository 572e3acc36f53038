"""The manual's pictures. Run `scripts/run python -m tools.demo.gallery`, and copy from build/."""

import math
import os
import time
from pathlib import Path

import cairo

from tools.lab import Broker, Bus, Lab, PinnedSender, Sway, pin, wait_for
from tools.lab.shade import Person, Shade, look, start_player
from tools.lab.triggers import Triggers

from .shade import SUNSET

CONFIG = 'banner_duration = "30s"\nshow_previews = true'
GAP, RADIUS = 40, 44
SEA = 0x17, 0x40, 0x6E  # in the sunset
HOUR = 3600
MISSED = [
    ("Backup", "drive-harddisk", "Backup failed", "The second disk is full.", 22 * HOUR),
    ("Calendar", "x-office-calendar", "Dentist", "Moved to Thursday at 09:30", 5 * HOUR),
    ("Home", "go-home", "Parcel", "Left with the neighbour at number 12", 2 * HOUR),
]


def source(name, icon):
    return {"id": name.lower(), "name": name, "icon": icon}


def photograph(lab):
    time.sleep(1.5)  # for animations to end, and icons to be decoded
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
        Triggers(lab).ask("add-reminder", text="Water the plants", at="07:30", repeat="daily")
        lab.spawn("wvkbd-mobintl", "--hidden", "-H", 400)

        sway.open_window("terminal")

        def press(*names):
            for name in names:
                person.reader.activate(person.find(name))

        def send():
            broker.dismiss_all()
            links = [{"url": "https://door.example/live", "label": "Live view"}]
            door = {"image": str(sunset), "links": links, "subsource": source("Home", "go-home")}
            chat.emit("Doorbell", "Somebody is at the front door", private=False, **door)
            for line in ("Lunch by the sea? 🌊", "The tram leaves at ten past."):
                chat.emit("Ana", line, private=False, reply=True, actions=["Mark as read"])

        def call():
            ringing = {"category": "call.incoming", "priority": "important", "private": False}
            buttons = {"actions": ["Decline", "Answer"], "subsource": source("Phone", "call-start")}
            return chat.emit("Front door", "Incoming call", **ringing, **buttons)

        for name, icon, summary, body, age in MISSED:
            past = {"age": age, "ttl": 0.01, "subsource": source(name, icon)}
            chat.emit(summary, body, quiet=True, **past)
        wait_for(lambda: broker.state()["missed"] == len(MISSED), "them to be missed")
        send()
        ringing = call()
        screens = [photograph(lab)]
        shade.order("glance")
        glance = photograph(lab)
        person.pointer.swipe(284, 1150, 0, -600)
        broker.dismiss(ringing)
        shade.order("open")
        wait_for(lambda: look(lab).count(SEA) > 500, "the picture")
        screens.append(photograph(lab))
        press("Reply")
        person.find("Send")
        person.type("On my way")
        save("shade.png", [*screens, photograph(lab), glance])
        press("Back")

        pages = []
        for path in (["Earlier"], ["Settings", "Chat"], ["Reminders", "Tomorrow", "07"]):
            person.pointer.move(284, 600)
            person.find("Clear all")
            person.pointer.wheel(20)
            press(*path)
            person.aim("Back")
            person.pointer.wheel(-20)
            pages.append(photograph(lab))
            press("Back")
        save("shade-pages.png", pages)

        person.pointer.wheel(-20)
        sway.command("output * resolution 1232x568")
        save("shade-landscape.png", [photograph(lab)])
        shade.order("close")
        sway.command("output * resolution 1920x1080")
        send()
        ringing = call()
        banners = photograph(lab)
        broker.dismiss(ringing)
        start_player(lab, "Music", sunset)
        shade.order("open")
        person.find("Low Tide")
        wait_for(lambda: look(lab).count(SEA) > 1500, "both pictures")
        save("shade-laptop.png", [banners, photograph(lab)], width=760)


if __name__ == "__main__":
    main()
