from tools.lab.triggers import Triggers


def show(stage):
    stage.say("The device speaks up by itself")
    Triggers(stage.lab)
    remind = "k230-triggers", "remind"
    stage.command(*remind, "--at", "9am", "friday", "Dentist")
    stage.command(*remind, "--at", "9am on the 1st", "--every", "month", "Pay the rent")
    stage.command(*remind, "--in", "1s", "--public", "Take the tea out")
    stage.await_card("Take the tea out")
