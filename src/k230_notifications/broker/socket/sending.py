"""The operations that senders use: `emit`, `attach`, `withdraw`, `listen`, `ack` and `whoami`."""

from functools import partial

from ...base.times import LONGEST_SECONDS
from ...wire import messages as m
from ...wire import operations
from ...wire.errors import Refused
from ...wire.limits import BUTTONS, CONTEXT_BYTES, LARGEST_ID, LINE_BYTES, LINK_BYTES
from ...wire.text import clean, cut, one_line
from ..broker import Broker
from ..identity.processes import identify, socket_sender
from ..model.events import (
    PRIORITIES,
    URGENCIES,
    Actions,
    Button,
    Event,
    Keeping,
    Link,
    Look,
    Manner,
    Message,
    Reason,
    Sender,
    Source,
    Trust,
    Window,
)
from ..model.links import is_link, links_in
from ..model.names import claimed_source, is_icon_name, is_sound, subsource
from ..storage.pictures import Unusable
from .requests import Operations, Peer, invalid, seconds, short, within, word
from .streams import has_hung_up

# The `emit` fields that only a trusted sender may use. Each maps to its default values, which an
# untrusted sender can give without the field being reported as ignored.
_NEEDS_TRUST: dict[str, tuple[object, ...]] = {
    "priority": ("ordinary",),
    "urgency": ("low", "normal"),
    "private": (True,),
    **dict.fromkeys(("target", "ttl", "progress", "subsource"), ()),
    **dict.fromkeys(("group", "image", "key", "on_behalf_of", "sound", "placeholder"), ("",)),
    **dict.fromkeys(("context", "hint"), ("",)),
    **dict.fromkeys(("ongoing", "resident", "storable", "tap", "reply", "age"), (False,)),
    **dict.fromkeys(("public_actions", "durable", "update", "resolved"), (False,)),
    "actions": ([],),
}


def add_operations(table: Operations, broker: Broker) -> None:
    table.add(operations.EMIT, m.Emit, partial(_emit, broker))
    table.add(operations.ATTACH, m.Attach, partial(_attach, broker))
    table.add(operations.WITHDRAW, m.Withdraw, partial(_withdraw, broker))
    table.add(operations.LISTEN, m.Listen, partial(_listen, broker))
    table.add(operations.ACK, m.Ack, partial(_ack, broker))
    table.add(operations.WHOAMI, m.Nothing, partial(_whoami, broker))


def _emit(broker: Broker, request: m.Emit, peer: Peer) -> m.Accepted | None:
    message, sender = parse_emit(request), socket_sender(peer.process(), broker.pins)
    trusted, shown_as = sender.source.verified, _shown_as(broker, sender.source, request)
    if request.get("waiting") and has_hung_up(peer.connection):
        return None  # the client has timed out, and may send the request again
    if trusted:
        reply = _accept_trusted(broker, sender._replace(source=shown_as), message, request)
    elif message.key and not sender.program:
        # The sender was most likely killed in mid-request. Without its identity, the broker could
        # not match the key of a retry, and would show the event twice.
        raise Refused("not-trusted", "a key needs a sender that can still be identified")
    else:
        with broker as now:
            reply = {"state": "accepted", "id": broker.model.accept(sender, message, now)}
    if ignored := _ignored_fields(request, trusted=trusted):
        reply["ignored"] = ignored
    return reply


def _accept_trusted(broker: Broker, sender: Sender, message: Message, asked: m.Emit) -> m.Accepted:
    model, reply = broker.model, m.Accepted(state="accepted", id=0)
    if (container := asked.get("target")) and sender.source.verified:
        message = message._replace(window=Window(broker.sway.target(container)))
    with broker as now:
        if message.key and (known := model.known(sender.identity, message.key)):
            reply["id"], reply["known"] = known
            if broker.store.saving_fails:
                broker.store.save(now)
        else:
            try:
                message = _with_image(broker, message, message.look.image)
            except Unusable as why:
                message = _with_image(broker, message, None)
                reply["detail"] = f"the picture was left out: {why}"
            if asked.get("resolved"):
                reply["id"] = model.resolve(sender, message, now)
            else:
                old = model.history.tagged(sender.identity, message.tag)
                quietly = bool(asked.get("update")) or _reports_progress(sender, message, old)
                reply["id"] = model.accept(sender, message, now, quietly=quietly)
    if message.keeping.durable and broker.store.saving_fails:
        raise Refused("not-saved", "the card is shown, but is not on disk yet; send it again")
    return reply


def _reports_progress(sender: Sender, message: Message, old: Event | None) -> bool:
    """Whether the message only updates a progress bar, and so should not alert again."""
    is_work = sender.source.verified and message.look.progress is not None
    return bool(is_work and old and not message.look.level and not message.rewords(old.message))


def _with_image(broker: Broker, message: Message, image: str | None) -> Message:
    """Return the message with its image set to an icon name, or to the broker's copy of a file.

    Raises Unusable if the file cannot be used.
    """
    if image and image.startswith("/"):
        image = broker.keep_picture(image)
    return message._replace(look=message.look._replace(image=image))


def _shown_as(broker: Broker, own: Source, request: m.Emit) -> Source:
    name, part = short("on_behalf_of", request.get("on_behalf_of")), _subsource(request)
    claimed = claimed_source(name, None, broker.reserved_names) if name else None
    if not part:
        return claimed or own
    source = subsource(own, part, broker.reserved_names)
    return claimed._replace(id=source.id, parent=own) if claimed else source


def _attach(broker: Broker, request: m.Attach, peer: Peer) -> m.Done:
    identity, image = _trusted_identity(broker, peer), _image(request["image"])
    with broker:
        if not (event := broker.model.history.tagged(identity, request["tag"])):
            raise Refused("event-gone")
        try:
            broker.model.update(event.id, message=_with_image(broker, event.message, image))
        except Unusable as why:
            raise invalid(f"the picture was left out: {why}") from None
    return {"state": "attached"}


def _withdraw(broker: Broker, request: m.Withdraw, peer: Peer) -> m.Done:
    event_id, tag = request.get("id"), short("tag", request.get("tag"))
    part, category, every = request.get("part"), request.get("category"), request.get("all")
    if [event_id is not None, *map(bool, (tag, part, category, every))].count(True) != 1:
        raise invalid("give either id or tag, or else one of part, category and all")
    identity, model = _trusted_identity(broker, peer), broker.model

    def matches(event: Event) -> bool:
        if part:
            return event.sender.source.id == f"{identity}/{part}"
        return not category or event.message.category == category

    with broker as now:
        if part or category or every:
            model.withdraw_all(identity, matches, now, everything=bool(every))
        elif request.get("to_earlier"):
            event = model.history.tagged(identity, tag) or model.history.get(event_id or 0)
            if event.sender.identity != identity or event.detached:
                raise Refused("event-gone")
            model.close(event, Reason.WITHDRAWN, now)
        elif not model.withdraw(identity, tag or event_id or 0, now):
            raise Refused("event-gone")
    return {"state": "withdrawn"}


def _listen(broker: Broker, request: m.Listen, peer: Peer) -> None:
    identity = _trusted_identity(broker, peer)
    kept = broker.model.history.notices_for(identity).values()
    broker.listeners.add(peer.connection, identity, request, kept)


def _ack(broker: Broker, request: m.Ack, peer: Peer) -> m.Done:
    with broker:
        broker.model.acknowledge(_trusted_identity(broker, peer), request["receipt"])
    return {"state": "noted"}


def _whoami(broker: Broker, request: m.Nothing, peer: Peer) -> m.Identity:
    source, reason = identify(peer.process(), broker.pins)
    return {
        "state": "identified",
        "source_id": source.id,
        "source": source.name,
        "trust": source.trust,
        "reason": reason,
    }


def _trusted_identity(broker: Broker, peer: Peer) -> str:
    sender = socket_sender(peer.process(), broker.pins)
    if not sender.source.verified:
        raise Refused("not-trusted")
    return sender.identity


# The fields of `emit`


def parse_emit(fields: m.Emit) -> Message:
    """Build the message as requested. `policy.grant` later removes what the sender may not use."""
    summary, body = clean(fields.get("summary") or ""), clean(fields.get("body") or "")
    if (sound := fields.get("sound") or None) and not is_sound(sound):
        raise invalid("sound must be a name in the sound theme or an absolute path")
    within("target", fields.get("target"), 1, LARGEST_ID)
    progress = within("progress", fields.get("progress"), 0, 100)
    transient = bool(fields.get("transient"))
    message = Message(
        summary,
        body,
        tag=short("tag", fields.get("tag")),
        key=short("key", fields.get("key")),
        category=_line("category", fields.get("category")),
        group=_line("group", fields.get("group")),
        links=links_in(f"{summary}\n{body}", _links(fields)),
        priority=PRIORITIES[fields.get("priority") or "ordinary"],
        urgency=URGENCIES[fields.get("urgency") or "normal"],
        private=fields.get("private"),
        ongoing=bool(fields.get("ongoing")),
        look=Look(
            progress,
            level=transient and progress is not None,
            image=_image(fields.get("image")),
            hint=_line("hint", fields.get("hint"), 4 * LINE_BYTES),
        ),
        actions=_actions(fields),
        manner=Manner(
            sound,
            silent=bool(fields.get("silent")),
            quiet=bool(fields.get("quiet")),
            breakthrough=fields.get("breakthrough") is not False,
            discreet=bool(fields.get("discreet")),
        ),
        keeping=Keeping(
            ttl=seconds("ttl", fields.get("ttl")),
            age=within("age", fields.get("age"), 0.0, float(LONGEST_SECONDS)) or 0.0,
            transient=transient,
            storable=bool(fields.get("storable")),
            durable=bool(fields.get("durable")),
        ),
    )
    if not summary.strip() and not body.strip():
        raise invalid("a notification needs a summary or a body")
    return message


def _ignored_fields(fields: m.Emit, *, trusted: bool) -> list[str]:
    """Return the names of the request's fields that the broker ignores from this sender."""
    bad_links = ["links"] * any(not is_link(link["url"]) for link in fields.get("links") or ())
    if not trusted:
        asked = [(name, value) for name, value in fields.items() if name in _NEEDS_TRUST]
        return [name for name, value in asked if value not in _NEEDS_TRUST[name]] + bad_links
    for_another, critical = fields.get("on_behalf_of"), fields.get("priority") == "critical"
    ignored = {
        "ongoing": fields.get("ongoing") and (for_another or not critical),
        "priority": for_another and critical,
        "target": for_another and fields.get("target"),
        "private": for_another and fields.get("private") is False,
    }
    return [name for name, is_ignored in ignored.items() if is_ignored] + bad_links


def _line(name: str, value: str | None, most_bytes: int = LINE_BYTES) -> str | None:
    return value and one_line(value) if short(name, value, most_bytes) else None


def _image(image: str | None) -> str | None:
    if image and not is_icon_name(image) and not (image.startswith("/") and "\0" not in image):
        raise invalid("image must be an icon's name or an absolute path")
    return image or None


def _links(fields: m.Emit) -> tuple[Link, ...]:
    if (url := fields.get("link")) and not is_link(url):
        raise invalid(f"link must be an http or https address of at most {LINK_BYTES} bytes")
    labelled = [
        Link(each["url"], cut(one_line(each.get("label") or ""), LINE_BYTES))
        for each in fields.get("links") or ()
    ]
    return (Link(url), *labelled) if url else tuple(labelled)


def _actions(fields: m.Emit) -> Actions:
    labels, placeholder = (
        fields.get("actions") or (),
        _line("placeholder", fields.get("placeholder")),
    )
    if len(labels) > BUTTONS or not all(label.strip() for label in labels):
        raise invalid(f"actions holds at most {BUTTONS} labels, none of them empty")
    return Actions(
        tuple(Button(one_line(label)) for label in labels),
        tap=bool(fields.get("tap")),
        reply=(placeholder or "") if fields.get("reply") else None,
        resident=bool(fields.get("resident")),
        public_buttons=bool(fields.get("public_actions")),
        context=short("context", fields.get("context"), CONTEXT_BYTES),
    )


def _subsource(fields: m.Emit) -> Source | None:
    if not (part := fields.get("subsource")):
        return None
    part_id, icon = word("id", part["id"]), part.get("icon") or None
    if not part_id or (icon and not is_icon_name(icon)):
        raise invalid("a subsource needs an id, and its icon must be a name")
    return Source(part_id, short("name", part["name"]) or "", icon, Trust.PINNED)
