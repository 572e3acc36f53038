"""What `Notify` and `CloseNotification` do to the model."""

import contextlib
import functools
from collections.abc import Iterable

from dbus_fast import DBusError, ErrorType

from ..broker import Broker
from ..identity.apps import App, Claim, recognise
from ..identity.processes import Process, identify
from ..model.events import Event, Message, Now, Reason, Sender
from ..model.missed import replacing_tag
from ..storage.pictures import Unusable
from .bus import Bus
from .callers import KNOWN_CALLERS, Caller
from .ids import Ids
from .levels import IMPLIED_TAG, Bar
from .notify_arguments import Notification, Picture

# A close this soon after our own signal is the app tidying up, and no word on the message.
ECHO_SECONDS = 5.0


class Posting:
    def __init__(self, broker: Broker, bus: Bus) -> None:
        self._broker = broker
        self._model = broker.model
        self._bus = bus
        self._ids = Ids(broker.model.history)
        self._app = functools.lru_cache(KNOWN_CALLERS)(self._recognise)
        for event in broker.model.history.events.values():
            if event.restored and event.sender.app_names:
                broker.model.resends.expect(event)
        broker.on_configure.append(self._app.cache_clear)
        broker.on_close.append(self._closed)

    def notify(self, caller: Caller, notification: Notification) -> int:
        claim, icon_path, images, replaces_id, bar, fields = notification
        sender, app_id, wm_class, pid, own_icon = self._app(caller.process, claim)
        fields.update(connection=caller.connection, app_id=app_id, wm_class=wm_class, pid=pid)
        with self._broker as now:
            if not sender.source.verified:
                if icon_path or own_icon:
                    fields["icon_file"] = self._keep(filter(None, (icon_path, own_icon)))
                if claim.icon and sender.source.icon not in (claim.icon, None):
                    images.append(claim.icon)  # its desktop file's icon has taken that place
            if images:
                fields["image"] = self._keep(images)
            message, earlier = self._placed(sender, Message(**fields), replaces_id, now)
            quietly = bar is Bar.PROGRESS and _advances(earlier, message)
            event_id = self._model.accept(sender, message, now, replacing=earlier, quietly=quietly)
        self._ids.issued(sender.program, replaces_id, event_id)
        return event_id

    async def close(self, caller: Caller, asked: int) -> None:
        """Closing one that has gone is no error: apps expect that of mako, dunst and GNOME."""
        source, _ = identify(caller.process, self._broker.pins)
        now = self._broker.now()
        named = self._ids.to_close(caller, asked)
        for event in named:
            connection = event.message.connection
            connected = connection == caller.connection or await self._bus.has(connection)
            if caller.may_close(source, event, sender_connected=bool(connected)):
                with self._broker as now:
                    self._model.withdraw_own(event.sender.owner, event.id, now)
                return
        missed = self._missed(self._ids.real(caller.process.program, asked))
        if missed and caller.may_close(source, missed, sender_connected=False):
            with self._broker:
                entry = self._model.missed.entries.get(missed.id)
                if entry and now.boot > entry.left + ECHO_SECONDS:
                    self._model.missed.remove(entry.id)
        elif named:
            raise DBusError(ErrorType.ACCESS_DENIED, "that notification belongs to another app")

    def _recognise(self, process: Process, claim: Claim) -> App:
        return recognise(process, claim, self._broker.pins, self._broker.reserved_names)

    def _placed(
        self, sender: Sender, message: Message, replaces_id: int, now: Now
    ) -> tuple[Message, Event | None]:
        """The message with its tag, and the event whose place it takes."""
        tag, earlier = message.tag, None
        if replaces_id and (earlier := self._ids.to_replace(sender, replaces_id)):
            is_implied = (earlier.message.tag or "").startswith(IMPLIED_TAG)
            tag = tag or (None if is_implied and not message.level else earlier.message.tag)
        elif replaces_id:
            tag = tag or replacing_tag(replaces_id)
            missed = self._missed(self._ids.real(sender.program, replaces_id))
            if missed:
                self._model.withdraw_own(sender.owner, missed.id, now)
        earlier = earlier or self._model.history.tagged(sender.owner, tag)
        return message if tag == message.tag else message._replace(tag=tag), earlier

    def _missed(self, event_id: int) -> Event | None:
        """One that came over the bus since this boot. No app remembers an older id."""
        entry = self._model.missed.entries.get(event_id)
        event = entry and entry.arrived > 0 and self._broker.store.missed_files.event(event_id)
        return event if event and event.sender.app_names else None

    def _keep(self, pictures: Iterable[Picture]) -> str | None:
        for picture in pictures:
            if isinstance(picture, str) and not picture.startswith("/"):
                return picture
            with contextlib.suppress(Unusable):
                return self._broker.pictures.keep(picture)
        return None

    def _closed(self, event: Event, reason: Reason) -> None:
        if event.message.connection:
            self._model.resends.told(event, reason, self._model.history.events.values())


def _advances(earlier: Event | None, message: Message) -> bool:
    """Work alerts once, however often it reports."""
    if earlier is None or earlier.message.level:
        return False
    before, after = earlier.message.progress, message.progress
    return before is not None and after is not None and after >= before
