"""The operations of a program that notifies."""

from ...wire import messages as m
from ...wire import operations
from ...wire.errors import Refused
from ..broker import Broker
from ..identity.processes import identify, socket_sender
from ..model.events import Sender
from ..model.names import claimed_source, subsource
from ..storage.pictures import Unusable
from .emit import Emit, ignored_fields, parse_emit
from .notices import Listeners
from .operations import Operations
from .peer import Peer
from .requests import invalid, short
from .stream import has_hung_up


class Sending:
    def __init__(self, table: Operations, broker: Broker, listeners: Listeners) -> None:
        self._broker = broker
        self._model = broker.model
        self._listeners = listeners
        table.add(operations.EMIT, m.Emit, self._emit)
        table.add(operations.WITHDRAW, m.Withdraw, self._withdraw)
        table.add(operations.LISTEN, m.Listen, self._listen)
        table.add(operations.WHOAMI, m.Nothing, self._whoami)

    def _emit(self, request: m.Emit, peer: Peer) -> m.Accepted | None:
        emit, sender = parse_emit(request), self._sender(peer)
        if request.get("waiting") and has_hung_up(peer.connection):
            return None  # it has reported a timeout, and may send this again
        trusted = sender.source.verified
        if not trusted:
            if emit.message.key and not sender.program:
                # Killed in mid-request, most likely. Its retry could not be told from a new event.
                raise Refused("not-trusted", "a key needs a sender that can still be identified")
            emit = Emit(emit.message._replace(key=None))
        reply = self._accept(self._shown_as(sender, emit), emit)
        if ignored := ignored_fields(request, trusted=trusted):
            reply["ignored"] = ignored
        return reply

    def _accept(self, sender: Sender, emit: Emit) -> m.Accepted:
        message, reply = emit.message, m.Accepted(state="accepted", id=0)
        if emit.container and sender.source.verified:
            message = message._replace(target=self._broker.sway.target(emit.container))
        with self._broker as now:
            if emit.picture_file:
                try:
                    message = message._replace(image=self._broker.pictures.keep(emit.picture_file))
                except Unusable as why:
                    reply["detail"] = f"the picture was left out: {why}"
                self._broker.publish_soon()  # which deletes the copy if nothing comes to use it
            if message.key and (known := self._model.repeat(sender, message, now)):
                reply["id"], reply["known"] = known
            else:
                quietly = sender.source.verified and message.progress is not None
                quietly = quietly and not message.level
                reply["id"] = self._model.accept(sender, message, now, quietly=quietly)
        return reply

    def _shown_as(self, sender: Sender, emit: Emit) -> Sender:
        reserved = self._broker.reserved_names
        if emit.on_behalf_of:
            return sender._replace(source=claimed_source(emit.on_behalf_of, None, reserved))
        if emit.subsource:
            return sender._replace(source=subsource(sender.source, emit.subsource, reserved))
        return sender

    def _withdraw(self, request: m.Withdraw, peer: Peer) -> m.Done:
        event_id, tag = request.get("id"), short("tag", request.get("tag"))
        if (event_id is None) == (tag is None):
            raise invalid("give either id or tag")
        owner = self._trusted_sender(peer).owner
        with self._broker as now:
            if not self._model.withdraw_own(owner, tag or event_id or 0, now):
                raise Refused("event-gone")
        return {"state": "withdrawn"}

    def _listen(self, request: m.Listen, peer: Peer) -> None:
        owner = self._trusted_sender(peer).owner
        self._listeners.add(peer.connection, owner, reads=bool(request.get("reads")))

    def _whoami(self, request: m.Nothing, peer: Peer) -> m.Identity:
        source, reason = identify(peer.process(), self._broker.pins)
        return {
            "state": "identified",
            "source_id": source.id,
            "source": source.name,
            "trust": source.trust,
            "reason": reason,
        }

    def _sender(self, peer: Peer) -> Sender:
        return socket_sender(peer.process(), self._broker.pins)

    def _trusted_sender(self, peer: Peer) -> Sender:
        sender = self._sender(peer)
        if not sender.source.verified:
            raise Refused("not-trusted")
        return sender
