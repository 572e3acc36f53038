"""Each notification gets one close signal, with the right reason, after any action."""

import pytest
from jeepney import DBusErrorResponse

from k230_notifications.wire.errors import Refused
from tools.lab import Broker, wait_for
from tools.lab.app import App

EXPIRED, DISMISSED, WITHDRAWN, OTHER = 1, 2, 3, 4


def test_each_ending_has_its_reason(broker, app):
    timed = app.notify("Timed", timeout=50)
    wait_for(app.signals, "the expiry")
    dismissed, withdrawn, cleared = (app.notify(name) for name in "abc")
    broker.dismiss(dismissed)
    app.close(withdrawn)
    app.close(withdrawn)
    broker.dismiss_all()
    assert app.signals() == [
        ("NotificationClosed", timed, EXPIRED),
        ("NotificationClosed", dismissed, DISMISSED),
        ("NotificationClosed", withdrawn, WITHDRAWN),
        ("NotificationClosed", cleared, DISMISSED),
    ]


def test_a_hidden_banner_is_tapped_later_with_token_then_action_then_close(broker, app):
    event_id = app.notify("Message", actions=["default", "Open"])
    broker.request("hide")
    app.notify("Message, edited", replaces=event_id, actions=["default", "Open"])
    assert app.signals() == []
    broker.request("action", id=event_id, activation_token="abc")
    assert app.signals() == [
        ("ActivationToken", event_id, "abc"),
        ("ActionInvoked", event_id, "default"),
        ("NotificationClosed", event_id, DISMISSED),
    ]


def test_a_resident_notification_outlives_its_buttons(broker, app):
    event_id = app.notify("Song", actions=["next", "Next"], resident=("b", True))
    broker.invoke(event_id, 0)
    broker.invoke(event_id, 0)
    assert app.signals() == [("ActionInvoked", event_id, "next")] * 2


def test_a_transient_notification_ends_with_its_banner(broker, app):
    event_id = app.notify("Volume", transient=("b", True))
    broker.request("hide")
    assert app.signals() == [("NotificationClosed", event_id, EXPIRED)]
    assert broker.events() == []


def test_a_flood_is_told_of_each_eviction_and_spares_the_others(broker, mailer, app):
    mailer.emit("Alarm", priority="important")
    ids = [app.notify("Flood", app=f"Name {n}") for n in range(200)]
    kept = {event["id"] for event in broker.events()}
    assert "Alarm" in broker.summaries()
    assert app.signals() == [("NotificationClosed", n, OTHER) for n in ids if n not in kept]


def offers(broker):
    return [(e["actions"], e["action_available"], e["reply"]) for e in broker.events()]


@pytest.mark.parametrize("broker_runs", [True, False])
def test_when_an_app_quits_its_card_stays_and_its_dead_buttons_go(bus, broker, app, broker_runs):
    actions = ["default", "", "go", "Install", "inline-reply", "Reply"]
    app.notify("Still here", actions=actions)
    with App(bus) as gone:
        event_id = gone.notify("Update", actions=actions)
        assert offers(broker) == [(["Install"], True, "")] * 2
        if not broker_runs:
            broker.kill()
    if not broker_runs:
        broker.start()
    wait_for(lambda: offers(broker) == [([], False, None), (["Install"], True, "")], "the buttons")
    with pytest.raises(Refused, match="no-such-action"):
        broker.invoke(event_id, 0)


def test_ids_and_buttons_outlast_a_restart(bus, broker, app):
    first, second = (app.notify(name, actions=["ok", "OK"]) for name in "ab")
    broker.restart()
    bus.wait_for_server()
    assert app.notify("c") > second
    broker.invoke(first, 0)
    app.close(second)
    assert app.signals() == [
        ("ActionInvoked", first, "ok"),
        ("NotificationClosed", first, DISMISSED),
        ("NotificationClosed", second, WITHDRAWN),
    ]


def test_a_rule_keeps_what_a_web_app_takes_back(lab, bus):
    broker = Broker(lab, pins={}, config='[[rule]]\napp = "Firefox"\nkeep = true', dbus=True)
    with App(bus) as app:
        event_id = app.notify("Unread", app="Firefox", actions=["reply", "Reply"])
        app.close(event_id)
        state = broker.history(full=True)
        assert state["preview"] is None
        assert [(event["summary"], event["actions"]) for event in state["events"]] == [
            ("Unread", [])
        ]
        broker.dismiss_all()
        assert app.signals() == [("NotificationClosed", event_id, WITHDRAWN)]


def test_a_blocked_app_gets_its_id_before_its_close(lab, bus):
    broker = Broker(lab, pins={}, config='[[rule]]\napp = "Ads"\nblock = true', dbus=True)
    with App(bus) as app:
        event_id = app.notify("Buy", app="Ads")
        assert app.signals() == [("NotificationClosed", event_id, OTHER)]
    # libnotify drops a signal for an id that it has not been given yet, and would wait for ever.
    lab.run("notify-send", "-w", "-a", "Ads", "Buy", timeout=30)
    assert broker.events() == []


def test_a_call_with_the_wrong_arguments_is_refused(broker, app):
    with pytest.raises(DBusErrorResponse, match="InvalidArgs"):
        app.call("Notify", "s", "only a summary")
    with pytest.raises(DBusErrorResponse, match="UnknownMethod"):
        app.call("Explode")
    assert broker.events() == []
