from tests.lab.triggers import Triggers


def show(stage):
    stage.say("The device speaks up by itself")
    Triggers(stage.lab)
    stage.command("k230-triggers", "remind", "--in", "1s", "Take the tea out")
    stage.await_card("Take the tea out")
