import time

from tools.lab import wait_for
from tools.lab.shade import BANNER, CARD, Shade, look, start_player

SUNSET = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">
  <linearGradient id="sky" x2="0" y2="1">
    <stop stop-color="#ff7a59"/><stop offset="0.7" stop-color="#e0bf8a"/>
  </linearGradient>
  <rect width="100" height="100" fill="url(#sky)"/>
  <circle cx="64" cy="54" r="14" fill="#ffeeaa"/>
  <path d="M0 62Q25 68 50 62T100 62V100H0z" fill="#17406e"/>
</svg>"""


def show(stage):
    lab, mailer = stage.lab, stage.mailer
    stage.say("The banner and the shade")
    shade, sunset = Shade(lab), lab.write("sunset.svg", SUNSET)
    start_player(lab, "Music", sunset)
    stage.broker.request("hide")
    mailer.emit("会議は三時からです", "مرحبا · See you there 👋", private=False)
    mailer.emit(
        "Lunch by the sea? 🌊",
        "The tram leaves at ten past. I have the tickets, so just bring a coat.",
        image=str(sunset),
        reply=True,
        link="https://example.org/timetable",
    )
    call = {"category": "call.incoming", "priority": "important", "private": False}
    mailer.emit("Incoming call", "Front door", actions=["Decline", "Answer"], **call)
    if stage.windowed:
        input("Pull down from the window's top edge. Swipe a card, or hold one. Enter ends. ")
        return
    _photograph(stage, "banner", BANNER)
    shade.order("open")
    _photograph(stage, "shade", CARD)
    for name, size in (("shade-landscape", "1232x568"), ("shade-laptop", "1920x1080")):
        stage.sway.command(f"output * resolution {size}")
        _photograph(stage, name, CARD)


def _photograph(stage, name, colour):
    def settled():
        before = look(stage.lab)
        time.sleep(1)
        return before.count(colour) > 10_000 and before.rgb == look(stage.lab).rgb

    wait_for(settled, name)
    stage.lab.run("grim", stage.output / f"demo-{name}.png")
    print(f"Saved build/demo-{name}.png")
