"""What each operation does. docs/protocol.md is the contract."""

import os
from collections.abc import Awaitable, Callable

from ... import __version__
from ...wire.errors import Refused
from ...wire.limits import MUTED_SOURCES
from ..broker import Broker
from ..identity.pins import why_unmatchable
from ..identity.processes import identify
from ..model.events import Sender
from ..model.names import APP_PREFIX, claimed_source
from ..model.views import Fields, dnd_view, muted_view
from ..responses import Taps
from ..storage.pictures import Unusable
from .notices import Listeners
from .peer import Peer
from .requests import Emit, Request, invalid, parse_emit
from .watchers import Watchers

# Fields to encode, a line that is ready, or None if the connection has become a stream.
Reply = Fields | bytes | None
Describe = Callable[[], Awaitable[Fields]]


class Operations:
    def __init__(
        self, broker: Broker, taps: Taps, listeners: Listeners, bus: Describe | None
    ) -> None:
        self._broker = broker
        self._model = broker.model
        self._taps = taps
        self._listeners = listeners
        self._watchers = Watchers(broker)
        self._describe_bus = bus
        self._table: dict[str, Callable[[Request, Peer], Awaitable[Reply]]] = {
            "emit": self._emit,
            "history": self._history,
            "watch": self._watch,
            "dismiss": self._dismiss,
            "dismiss-all": self._dismiss_all,
            "action": self._action,
            "invoke": self._invoke,
            "withdraw": self._withdraw,
            "listen": self._listen,
            "hide": self._hide,
            "dnd": self._dnd,
            "mute": self._mute,
            "unmute": self._unmute,
            "whoami": self._whoami,
            "inspect": self._inspect,
        }

    async def answer(self, line: bytes, peer: Peer) -> Reply:
        request = Request(line)
        operation = self._table.get(request.require("operation", str))
        if operation is None:
            raise Refused("unknown-operation")
        return await operation(request, peer)

    async def _emit(self, request: Request, peer: Peer) -> Reply:
        emit, sender = parse_emit(request), self._sender(peer)
        if not sender.source.verified:
            if emit.key and not sender.program:
                # Killed in mid-request, most likely. Its retry could not be told from a new event.
                raise Refused("not-trusted", "a key needs a sender that can still be identified")
            emit = Emit(emit.message, None, None, None, None)
        if emit.key and (known := self._model.id_for_key(sender.owner, emit.key)):
            return {"state": "accepted", "id": known}

        message, remarks = emit.message, {}
        if emit.on_behalf_of:
            source = claimed_source(emit.on_behalf_of, None, self._broker.reserved_names)
            sender = sender._replace(source=source)
        elif emit.container:
            message = message._replace(target=self._broker.sway.target(emit.container))
        with self._broker as now:
            if emit.picture_file:
                try:
                    message = message._replace(image=self._broker.pictures.keep(emit.picture_file))
                except Unusable as why:
                    remarks["detail"] = f"the picture was left out: {why}"
            quietly = sender.source.verified and message.progress is not None
            event_id = self._model.accept(sender, message, now, quietly=quietly)
            if emit.key:
                self._model.use_key(sender.owner, emit.key, event_id)
        return {"state": "accepted", "id": event_id, **remarks}

    async def _history(self, request: Request, peer: Peer) -> Reply:
        full = request.get("full", bool)
        return self._broker.state(with_events=True) if full else self._broker.history()

    async def _watch(self, request: Request, peer: Peer) -> Reply:
        self._watchers.add(peer.connection, with_events=request.get("events", bool) is not False)
        return None

    async def _dismiss(self, request: Request, peer: Peer) -> Reply:
        with self._broker:
            self._model.dismiss(request.require("id", int))
        return {"state": "dismissed"}

    async def _dismiss_all(self, request: Request, peer: Peer) -> Reply:
        with self._broker:
            return {"state": "dismissed", "remaining": self._model.dismiss_all()}

    async def _action(self, request: Request, peer: Peer) -> Reply:
        await self._taps.tap(request.require("id", int), _token(request))
        return {"state": "requested"}

    async def _invoke(self, request: Request, peer: Peer) -> Reply:
        event_id, index = request.require("id", int), request.require("index", int)
        await self._taps.press(event_id, index, _token(request))
        return {"state": "invoked"}

    async def _withdraw(self, request: Request, peer: Peer) -> Reply:
        event_id, tag = request.get("id", int), request.name("tag")
        if (event_id is None) == (tag is None):
            raise invalid("give either id or tag")
        owner, history = self._trusted_sender(peer).owner, self._model.history
        with self._broker as now:
            event = history.tagged(owner, tag) if event_id is None else history.get(event_id)
            if event is None or event.sender.owner != owner:
                raise Refused("event-gone")
            self._model.withdraw(event, now)
        return {"state": "withdrawn"}

    async def _listen(self, request: Request, peer: Peer) -> Reply:
        self._listeners.add(peer.connection, self._trusted_sender(peer).owner)
        return None

    async def _hide(self, request: Request, peer: Peer) -> Reply:
        with self._broker as now:
            self._model.hide_previews(now)
        return {"state": "hidden"}

    async def _dnd(self, request: Request, peer: Peer) -> Reply:
        mode, seconds = request.require("mode", str), request.seconds("seconds")
        if mode not in ("on", "off", "toggle") or (seconds and mode != "on"):
            raise invalid("mode must be on, off or toggle, and only on takes seconds")
        now, controls = self._broker.now(), self._model.controls
        if mode == "on" or (mode == "toggle" and not self._model.dnd(now).active):
            self._broker.set_controls(controls.silenced(seconds, now.wall))
        else:
            self._broker.set_controls(controls.unsilenced(self._model.config.quiet_hours, now.wall))
        return {"state": "set", "dnd": dnd_view(self._model.dnd(now))}

    async def _mute(self, request: Request, peer: Peer) -> Reply:
        source_id, muted = request.require("source_id", str), self._model.controls.muted
        name = muted.get(source_id) or self._broker.source_name(source_id)
        if name is None:
            raise invalid(f"no such source; an app's id is {APP_PREFIX}NAME, in lower case")
        if source_id not in muted and len(muted) >= MUTED_SOURCES:
            raise invalid(f"{MUTED_SOURCES} sources are muted already; unmute one, or write a rule")
        return self._set_muted({**muted, source_id: name})

    async def _unmute(self, request: Request, peer: Peer) -> Reply:
        source_id, muted = request.require("source_id", str), self._model.controls.muted
        return self._set_muted({each: name for each, name in muted.items() if each != source_id})

    async def _whoami(self, request: Request, peer: Peer) -> Reply:
        source, reason = identify(peer.process(), self._broker.pins)
        return {
            "state": "identified",
            "source_id": source.id,
            "source": source.name,
            "trust": source.trust,
            "reason": reason,
        }

    async def _inspect(self, request: Request, peer: Peer) -> Reply:
        windows = await self._broker.sway.look_now()
        return {
            "state": "inspected",
            "version": __version__,
            "pid": os.getpid(),
            "pins": [
                {"key": key, "source_id": source.id, "problem": why_unmatchable(key)}
                for key, source in self._broker.pins.items()
            ],
            "sway": windows and {"containers": len(windows.containers)},
            "bus": await self._describe_bus() if self._describe_bus else None,
            "journal": not self._broker.journal.failing,
        }

    def _set_muted(self, muted: dict[str, str]) -> Reply:
        self._broker.set_controls(self._model.controls._replace(muted=muted))
        return {"state": "set", "muted": muted_view(self._model.controls)}

    def _sender(self, peer: Peer) -> Sender:
        process = peer.process()
        source, _ = identify(process, self._broker.pins)
        return Sender(source, process.program, source.id)

    def _trusted_sender(self, peer: Peer) -> Sender:
        sender = self._sender(peer)
        if not sender.source.verified:
            raise Refused("not-trusted")
        return sender


def _token(request: Request) -> str | None:
    token = request.name("activation_token")
    if token and not token.isprintable():
        raise invalid("activation_token holds a control character")
    return token
