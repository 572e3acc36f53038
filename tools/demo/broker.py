from k230_notifications.cli.terminal import earlier_table


def show(stage):
    broker = stage.broker
    stage.say("An unknown sender asks for a public, critical notification, and gets neither")
    stage.command(
        "k230-notifications", "emit", "Your PIN is 4711", "--priority=critical", "--public"
    )
    print("The banner may show: {source}: {summary}".format_map(broker.history()["preview"]))

    stage.say("A pinned program is shown under its own name, and a tap focuses its window")
    window = stage.sway.open_window("mail")
    other = stage.sway.open_window("other")
    body = "The tram leaves at ten past. I have the tickets 🎟️"
    event = stage.mailer.emit("Lunch on Thursday?", body, private=False, target=window)
    print("The banner may show: {source}: {summary}".format_map(broker.history()["preview"]))
    stage.command("k230-notifications", "action", str(event))
    print(f"The focus went from window {other} to window {stage.sway.focused()}.")

    stage.say("Any app can notify over D-Bus, under the name that it claims")
    download = ["-a", "Files", "-i", "folder-download", "-h", "int:value:64"]
    stage.command("notify-send", *download, "Copying photos", "412 of 640")
    stage.await_card("Copying photos")

    stage.say("What times out before anyone has read it is kept in Earlier")
    stage.command("notify-send", "-a", "Backup", "-t", "500", "--wait", "Backup failed", "No space")
    print(earlier_table(broker.earlier(), ""))
    stage.command("k230-notifications", "explain", str(broker.missed()["events"][0]["id"]))

    stage.say("What is unread outlasts a reboot")
    broker.reboot()
    stage.await_card("Copying photos")
