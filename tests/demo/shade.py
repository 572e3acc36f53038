import time

from tests.lab import wait_for
from tests.lab.shade import BANNER, CARD, Shade, look


def show(stage):
    stage.say("The banner and the shade")
    shade = Shade(stage.lab)
    stage.broker.request("hide")
    stage.mailer.emit("会議は三時からです", "مرحبا · See you there 👋", private=False)
    if stage.windowed:
        input("Pull down from the top edge of the Sway window, and swipe a card. Enter ends. ")
        return
    _photograph(stage, "banner", BANNER)
    shade.order("open")
    _photograph(stage, "shade", CARD)
    stage.sway.command("output * resolution 1232x568")
    _photograph(stage, "shade-landscape", CARD)


def _photograph(stage, name, colour):
    def settled():
        before = look(stage.lab)
        time.sleep(0.4)
        return before.count(colour) > 10_000 and before.rgb == look(stage.lab).rgb

    wait_for(settled, name)
    stage.lab.run("grim", stage.output / f"demo-{name}.png")
    print(f"Saved build/demo-{name}.png")
