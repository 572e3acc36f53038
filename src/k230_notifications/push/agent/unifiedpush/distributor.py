"""A UnifiedPush distributor: it receives push for the device's apps, so they need not run.

Each registration gets a secret topic on the owner's ntfy server, and one connection follows all the
topics. A message is saved in its app's queue in the same write that advances the topic's bookmark
(its read position), and leaves the queue when the app has answered the D-Bus call that carries it.
So each message arrives at least once. Messages are passed on unchanged: only the app can decrypt
them.

Each app has its own delivery task, an `AppCourier`, so an app that hangs or cannot be started
delays no other.
"""

import asyncio
import logging
from typing import TYPE_CHECKING, Any, NoReturn

from dbus_fast import Message, is_bus_name_valid
from dbus_fast.aio import MessageBus

from ....base import bus as session
from ....base.language import _
from ....base.tasks import Retry
from ....wire.text import cut
from ... import webpush
from ..cards import new_card
from ..config import NtfyAddress, Topic
from ..health import APPS, Health
from ..net import ntfy
from ..presenter import Presenter
from ..state.records import RegisteredApp
from ..state.vault import Vault
from ..topics.cursor import News
from ..topics.follower import Follower
from . import calls
from .calls import CONNECTOR, DISTRIBUTOR

if TYPE_CHECKING:
    from ....wire.messages import Emit

log = logging.getLogger(__name__)

NAME = calls.DISTRIBUTORS + "k230"
CATEGORY = "unifiedpush"  # the category of the cards about apps
MOST_APPS = 32
WAITING_MESSAGES = 500  # the limit on one app's queue, which then holds at most 2 MB
FIELD_BYTES = 100  # the specification's size limit for a token and for a description
# The back-off between tries to deliver to an app. It is long, because each try may start the app.
FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 1.0, 3600.0

# KDE's UnifiedPush library introspects a distributor to learn which version it speaks.
_INTROSPECTABLE = DISTRIBUTOR[0], "org.freedesktop.DBus.Introspectable"
_INTROSPECTION = f"""<node><interface name="{DISTRIBUTOR[1]}">
<method name="Register"><arg type="a{{sv}}"/><arg type="a{{sv}}" direction="out"/></method>
<method name="Unregister"><arg type="a{{sv}}"/></method>
</interface></node>"""


class Distributor:
    def __init__(
        self,
        service: NtfyAddress,
        vault: Vault,
        presenter: Presenter,
        health: Health,
        silence: float,
    ) -> None:
        self._service = service
        self._vault = vault
        self._apps = vault.state.apps
        self._presenter = presenter
        self._health = health
        self._silence = silence
        self._couriers: dict[Topic, AppCourier] = {}
        self._follower: Follower | None = None
        self.apps_changed = asyncio.Event()

    async def run(self) -> NoReturn:
        await calls.serve(
            NAME, self._handle, self._serve_apps, lambda why: self._health.report(APPS, str(why))
        )

    def reconnect(self) -> None:
        if self._follower:
            self._follower.reconnect()
        for courier in self._couriers.values():
            courier.hurry()

    def _handle(self, message: Message) -> Message | None:
        if calls.is_call_to(_INTROSPECTABLE, message):
            return Message.new_method_return(message, "s", [_INTROSPECTION])
        if calls.is_call_to(DISTRIBUTOR, message) and message.member == "Register":
            if reason := self._register(calls.fields_in(message)):
                return calls.new_reply(message, success="REGISTRATION_FAILED", reason=reason)
            return calls.new_reply(message, success="REGISTRATION_SUCCEEDED")
        if calls.is_call_to(DISTRIBUTOR, message) and message.member == "Unregister":
            self._unregister(str(calls.fields_in(message).get("token")))
            return Message.new_method_return(message)
        return None

    def _register(self, fields: dict[str, Any]) -> str | None:
        """Register an app, or return the reason for refusing. `AppCourier` sends the endpoint."""
        if not (app := _app_in(fields)):
            return "INTERNAL_ERROR"
        if (known := self._apps.get(app.token)) and not known.is_removed:
            if known.service != app.service:
                return "INTERNAL_ERROR"
            known.endpoint = None  # an app registers at each start, and is told its endpoint again
            if courier := self._couriers.get(self._topic_of(known)):
                courier.hurry()
            return None
        if len(self._apps) >= MOST_APPS:
            self._presenter.post(_card_about_room(app))
            return "ACTION_REQUIRED"
        self._apps[app.token] = app
        if not self._vault.try_save():
            del self._apps[app.token]
            return "INTERNAL_ERROR"
        self._presenter.post(_card_about_registration(app))
        self.apps_changed.set()
        return None

    def _unregister(self, token: str) -> None:
        if app := self._apps.get(token):
            app.is_removed = True
            self.apps_changed.set()

    async def _serve_apps(self, bus: MessageBus) -> NoReturn:
        """Follow the apps' topics and deliver their messages. Restart when an app comes or goes."""
        self._health.report(APPS, None)
        while True:
            self.apps_changed.clear()
            await self._forget_removed(bus)
            apps = [app for app in self._apps.values() if not app.is_removed]
            self._couriers = {self._topic_of(app): AppCourier(app, self._vault) for app in apps}
            try:
                async with asyncio.TaskGroup() as tasks:
                    work = [each.run(bus) for each in self._couriers.values()]
                    running = [*map(tasks.create_task, work), tasks.create_task(self._follow())]
                    await self.apps_changed.wait()
                    for task in running:
                        task.cancel()
            finally:
                self._health.forget(*(topic.address.url for topic in self._couriers))

    async def _forget_removed(self, bus: MessageBus) -> None:
        removed = [app for app in self._apps.values() if app.is_removed]
        for app in removed:
            del self._apps[app.token]
            self._vault.state.bookmarks.pop(self._topic_of(app).address.url, None)
        self._vault.try_save()
        for app in removed:
            await calls.tell(bus, _call_to(app, "Unregistered"))

    async def _follow(self) -> None:
        if topics := list(self._couriers):
            self._follower = Follower(
                topics, self._queue, self._vault, self._health, self._silence, _("the push service")
            )
            await self._follower.run()

    async def _queue(self, news: News) -> None:
        for topic in news.topics:
            await self._couriers[topic].wait_for_room()
            # Give the app its endpoint only now that the stream is open, because ntfy may refuse a
            # message for a topic that nobody follows.
            self._couriers[topic].offer_endpoint(ntfy.endpoint_of(topic.address))
        lossy = {topic.name for topic in news.lapsed}
        for topic, line in news.lines:
            is_message = line.event == "message" and 0 < len(line.content) <= webpush.MESSAGE_BYTES
            if is_message and not self._couriers[topic].add(line.id, line.content):
                lossy.add(topic.name)
        for service in lossy:
            self._presenter.post(_card_about_losses(service, news.opened_at))

    def _topic_of(self, app: RegisteredApp) -> Topic:
        return Topic(0, app.service, ntfy.secret_topic(self._service, app.secret))


class AppCourier:
    """Delivers one app's endpoint and messages, in order. D-Bus starts the app if necessary."""

    def __init__(self, app: RegisteredApp, vault: Vault) -> None:
        self._app = app
        self._vault = vault
        self._endpoint: str | None = None
        self._retry = Retry(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._is_failing = False
        self._woken = asyncio.Event()
        self._tried = asyncio.Event()

    def hurry(self) -> None:
        self._retry.hurry()
        self._woken.set()

    def offer_endpoint(self, endpoint: str) -> None:
        if endpoint != self._endpoint:
            self._endpoint = endpoint
            self.hurry()

    def add(self, message_id: str, content: bytes) -> bool:
        """Queue a message. Returns False if the oldest one was dropped to make room."""
        self._app.messages.append((message_id, content))
        self._woken.set()
        if has_overflowed := len(self._app.messages) > WAITING_MESSAGES:
            del self._app.messages[0]
        return not has_overflowed

    async def wait_for_room(self) -> None:
        """Wait until the queue has room for a batch from ntfy, or the app stops taking messages."""
        while (
            len(self._app.messages) + ntfy.BATCH_LINES > WAITING_MESSAGES and not self._is_failing
        ):
            self._tried.clear()
            await self._tried.wait()

    async def run(self, bus: MessageBus) -> NoReturn:
        while True:
            self._woken.clear()
            await self._deliver(bus)
            self._vault.try_save()
            if self._is_failing:
                await self._retry.wait()
            else:
                await self._woken.wait()
                self._retry.reset()

    async def _deliver(self, bus: MessageBus) -> None:
        app = self._app
        if self._endpoint and app.endpoint != self._endpoint:
            app.endpoint = self._endpoint
            await calls.tell(bus, _call_to(app, "NewEndpoint", endpoint=self._endpoint))
        while app.messages:
            message = app.messages[0]
            self._is_failing = not await self._hand_over(bus, *message)
            self._tried.set()
            if self._is_failing:
                log.info("%s is not taking its messages; %d wait", app.service, len(app.messages))
                return
            if app.messages[0] is message:  # a full queue may have dropped the message meanwhile
                del app.messages[0]

    async def _hand_over(self, bus: MessageBus, message_id: str, content: bytes) -> bool:
        call = _call_to(self._app, "Message", message=content, id=message_id)
        try:
            await session.call(bus, call, may_start=True, seconds=calls.PATIENCE_SECONDS)
        except session.Unavailable as error:
            return _is_apps_verdict(error.reply)
        return True


def _call_to(app: RegisteredApp, member: str, **fields: str | bytes) -> Message:
    return calls.new_call(app.service, CONNECTOR, member, token=app.token, **fields)


def _is_apps_verdict(error: Message | None) -> bool:
    """Whether the error is the app's own refusal of a message, which is then not retried.

    Retrying a refused message would block the rest of the queue. "No such object or method" is not
    a refusal, because an app that is still starting answers that way.
    """
    if error is None or error.sender == session.DRIVER[0]:
        return False
    return not str(error.error_name).startswith("org.freedesktop.DBus.Error.Unknown")


def _app_in(fields: dict[str, Any]) -> RegisteredApp | None:
    match {"description": ""} | fields:
        case {"service": str(service), "token": str(token), "description": str(description)} if (
            is_bus_name_valid(service)
            and not service.startswith(":")  # a name like ":1.42" ends when the app exits
            and 0 < len(token.encode()) <= FIELD_BYTES
        ):
            return RegisteredApp(service, token, cut(description, FIELD_BYTES))
    return None


def _card_about_registration(app: RegisteredApp) -> "Emit":
    summary = _("{app} now receives push messages").format(app=app.service)
    advice = _("To list or remove such apps, run k230-push-agent apps.")
    fields: Emit = {"category": CATEGORY, "hint": advice}
    return new_card(f"registered {app.service[:100]}", summary, app.description, fields)


def _card_about_room(app: RegisteredApp) -> "Emit":
    advice = _("Too many apps are registered. See `k230-push-agent apps`.")
    summary = _("{app} cannot receive push messages").format(app=app.service)
    return _card(f"refused {app.service[:100]}", summary, advice)


def _card_about_losses(service: str, time: int) -> "Emit":
    summary = _("Some messages for {app} may be lost").format(app=service)
    body = _("They waited longer than they could be kept. Open the app to catch up.")
    return {**_card(f"lost {service[:100]} {time}", summary, body), "quiet": True}


def _card(key: str, summary: str, body: str) -> "Emit":
    return new_card(key, summary, body, {"key": key, "category": CATEGORY})
