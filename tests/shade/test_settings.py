"""The settings page, on the real broker."""

from tools.lab import wait_for


def test_each_of_a_source_s_switches_is_flipped_by_touch(broker, shade, person):
    def stored(field):
        return broker.request("switches")["sources"][0][field]

    broker.emit("Chatter")
    shade.order("open")
    person.tap("Settings")
    person.find("Sources")
    person.tap("Mail")
    for label, field, flipped in (
        ("Sound", "sound", False),
        ("Text on the banner", "previews", "text"),
        ("Passes Do Not Disturb", "breakthrough", True),
        ("Banner", "banner", False),
    ):
        before, shown = stored(field), person.find(label).checked
        person.tap(label)
        wait_for(lambda label=label, shown=shown: person.find(label).checked != shown, label)
        assert stored(field) == flipped
        person.tap(label)
        wait_for(lambda label=label, shown=shown: person.find(label).checked == shown, label)
        assert stored(field) == before


def test_quiet_hours_differ_by_weekday_and_alarms_can_be_silenced(broker, shade, person):
    def ends():
        hours = broker.request("switches")["quiet_hours"]
        return [hours[day] and hours[day]["until"] for day in ("mon", "sun")]

    shade.order("open")
    for name in ("Settings", "Add quiet hours", "Sunday", "Save"):
        person.tap(name)
    person.find("22:00–07:00")
    for name in ("Add quiet hours", "Until 07:00", "09", "Save"):
        person.tap(name)
    assert person.find("22:00–09:00").description == "Sun" and ends() == ["07:00", "09:00"]
    for name in ("22:00–07:00", "Remove"):
        person.tap(name)
    person.wait_until_gone("22:00–07:00")
    assert ends() == [None, "09:00"]
    person.tap("Alarms still ring")
    wait_for(lambda: not broker.request("switches")["alarms"], "the switch")
