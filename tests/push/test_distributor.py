"""The agent as a UnifiedPush distributor, between the real ntfy and apps on a real bus."""

import json
import os

import pytest
import pywebpush
import requests
from jeepney import DBusAddress, new_method_call
from jeepney.io.blocking import open_dbus_connection

from k230_notifications.push import webpush
from k230_notifications.push.agent.unifiedpush.distributor import MOST_APPS, NAME, WAITING_MESSAGES
from tools.lab import Broker, wait_for
from tools.lab.agent import Agent
from tools.lab.connector import DISTRIBUTOR, UNREADABLE, App, call_of
from tools.lab.ntfy import Ntfy
from tools.lab.proxy import Proxy
from tools.lab.relay import Relay


class Device:
    def __init__(self, lab, bus, ntfy, to_ntfy):
        self.lab, self.bus, self.ntfy, self.to_ntfy = lab, bus, ntfy, to_ntfy
        self.broker = Broker(lab)
        self.agent = Agent(lab, f'distributor = true\npush_service = "{to_ntfy.url}"')
        wait_for(lambda: bus.has_owner(NAME), "the distributor")

    def registered(self, service="org.example.Chat"):
        app = App(self.lab, self.bus, service)
        app.register()
        wait_for(app.endpoints, "the endpoint")
        return app

    def post(self, app, content):
        self.ntfy.publish(app.endpoints()[-1].rpartition("/")[2], content)

    def call(self, message):
        with open_dbus_connection(self.bus.address, auth_timeout=30) as connection:
            return connection.send_and_get_reply(message, timeout=30).body

    def queued(self):
        return [content for app in self.agent.stored().apps.values() for _, content in app.messages]

    def waiting(self):
        return len(self.queued())


@pytest.fixture
def device(lab, bus):
    ntfy = Ntfy(lab, visitor_subscriber_rate_limiting=True)
    with Proxy(ntfy.url) as to_ntfy:
        yield Device(lab, bus, ntfy, to_ntfy)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]


def test_each_app_gets_what_its_server_sent_over_one_connection(lab, device):
    chat, mail = device.registered(), device.registered("org.example.Mail")
    assert (
        "My chats"
        in device.broker.await_event(f"{chat.service} now receives push messages")["body"]
    )
    key, auth = webpush.new_private_key(), webpush.new_auth_secret()
    keys = {"p256dh": webpush.public_key(key), "auth": auth}
    subscription = {
        "endpoint": chat.endpoints()[0],
        "keys": {name: webpush.to_base64url(value) for name, value in keys.items()},
    }
    with requests.Session() as session:
        session.trust_env = False
        pywebpush.webpush(subscription, "Hello", timeout=30, requests_session=session)
    sent = [os.urandom(4096), b" text\r\n", b"\0"]
    for content in sent:
        device.post(mail, content)
    wait_for(lambda: chat.messages() and len(mail.messages()) == 3, "the messages")
    assert [webpush.decrypt(each, key, auth) for each in chat.messages()] == [b"Hello"]
    assert sorted(mail.messages()) == sorted(sent)

    topics = [each.endpoints()[0].rpartition("/")[2].partition("?")[0] for each in (chat, mail)]
    assert device.to_ntfy.seen("GET")[-1].target.startswith(f"/{','.join(topics)}/ws")
    listed = device.agent.run("apps").stdout
    assert listed == "org.example.Chat (My chats): ok\norg.example.Mail (My chats): ok\n"
    told = device.agent.log() + device.agent.run("status", "--json").stdout + lab.log("broker")
    assert not [topic for topic in topics if topic in told]


def test_an_app_keeps_its_endpoint_until_the_server_changes(lab, device):
    app = device.registered()
    app.quit()
    app.register()
    wait_for(lambda: len(app.endpoints()) == 2, "the endpoint again")
    device.agent.reload(f'distributor = true\npush_service = "{device.ntfy.url}"')
    wait_for(lambda: len(app.endpoints()) == 3, "the new endpoint")
    first, again, moved = app.endpoints()
    assert first == again and moved.startswith(device.ntfy.url)
    assert len(device.broker.events()) == 1


def test_messages_wait_across_a_reboot_and_the_bus_starts_their_app(device):
    app, other = device.registered(), device.registered("org.example.Mail")
    app.quit()
    for number, content in enumerate((b"first", UNREADABLE, b"last"), 1):
        device.post(app, content)
        wait_for(lambda number=number: device.waiting() == number, "the message to be saved")
    device.post(other, b"not held up")
    wait_for(other.messages, "the other app's message")
    device.agent.kill()
    device.ntfy.kill()  # so the messages can come only from the agent's saved queue
    app.install()
    device.agent.start()
    wait_for(lambda: device.waiting() == 0, "the delivery")
    assert app.messages() == [b"first", b"last"]


@pytest.mark.parametrize("is_running", [True, False])
def test_a_backlog_is_cut_to_the_bound_only_if_the_app_takes_none(device, is_running):
    app = device.registered()
    device.agent.kill()
    if not is_running:
        app.quit()
    sent = [b"%d" % number for number in range(WAITING_MESSAGES + 20)]
    for content in sent:
        device.post(app, content)
    device.agent.start()
    if not is_running:
        device.broker.await_event(f"Some messages for {app.service} may be lost")
        # The card comes with the first message that is dropped, while others are on their way.
        wait_for(lambda: device.queued()[-1] == sent[-1], "the whole backlog")
        app.register()
    wait_for(lambda: sent[-1] in app.messages(), "the last message", timeout=120)
    assert app.messages() == (sent if is_running else sent[20:])


def test_the_owner_or_the_app_ends_a_registration(device):
    chat, mail = device.registered(), device.registered("org.example.Mail")
    device.agent.stop()
    left = json.loads(device.agent.run("apps", "--remove", chat.service, "--json").stdout)
    assert [each["service"] for each in left] == [mail.service]
    assert "no such app" in device.agent.run("apps", "--remove", "x.y", check=False).stderr
    device.agent.start()
    wait_for(lambda: chat.calls("Unregistered"), "the app to be told")
    device.call(call_of("Unregister", token=f"token of {mail.service}"))
    wait_for(lambda: mail.calls("Unregistered"), "the confirmation")
    assert device.agent.run("apps").stdout == "no app is registered\n"
    assert device.agent.stored().apps == device.agent.stored().bookmarks == {}


def test_a_registration_that_breaks_the_rules_or_passes_the_limit_is_refused(device):
    def register(**fields):
        [reply] = device.call(call_of("Register", **fields))
        return reply.get("reason", reply["success"])[1]

    for number in range(MOST_APPS):
        assert register(service=f"a.n{number}", token=str(number)) == "REGISTRATION_SUCCEEDED"
    assert register(service="a.more", token="more") == "ACTION_REQUIRED"
    device.broker.await_event("a.more cannot receive push messages")
    for service, token in (
        ("a.b", "0"),
        ("a.b", ""),
        ("a.b", "x" * 101),
        (":1.1", "t"),
        ("a", "t"),
    ):
        assert register(service=service, token=token) == "INTERNAL_ERROR"
    assert register(token="no service") == "INTERNAL_ERROR"
    asked = DBusAddress(DISTRIBUTOR.object_path, NAME, "org.freedesktop.DBus.Introspectable")
    assert DISTRIBUTOR.interface in device.call(new_method_call(asked, "Introspect"))[0]


def test_it_outlives_the_bus_and_leaves_the_relays_hints_direct(lab, device):
    app, relay = device.registered(), Relay(lab)
    device.agent.enable(relay.url, relay.token)
    device.agent.wait_until("Active", direct=True)
    device.bus.kill()
    device.post(app, b"meanwhile")
    device.bus.start()
    app.register()
    wait_for(lambda: app.messages() == [b"meanwhile"], "the message")
