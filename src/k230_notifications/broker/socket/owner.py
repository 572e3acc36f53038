"""The operations with which a user interface lists notifications, and acts on them for the user."""

import math
from functools import partial

from ...wire import messages as m
from ...wire import operations
from ...wire.errors import Refused
from ...wire.limits import MISSED_PAGE, MISSED_ROW
from ...wire.text import clean
from ..broker import Broker
from ..model import views
from ..model.earlier import Entry
from ..responses import Responses
from .requests import Operations, Peer, invalid, read_request, seconds, short, within, word


def add_operations(table: Operations, broker: Broker) -> None:
    responses = Responses(broker)
    table.add(operations.HISTORY, m.AskHistory, partial(_history, broker))
    table.add(operations.WATCH, m.Watch, partial(_watch, broker))
    table.add(operations.EXPLAIN, m.OneEvent, partial(_explain, broker))
    table.add(operations.READ, m.Read, partial(_read, broker))
    table.add(operations.DISMISS, m.Choice, partial(_dismiss, broker))
    table.add(operations.DISMISS_ALL, m.DismissAll, partial(_dismiss_all, broker))
    table.add(operations.ACTION, m.Tap, partial(_tap, broker, responses))
    table.add(operations.INVOKE, m.Press, partial(_press, responses))
    table.add(operations.REPLY, m.TypedReply, partial(_reply, responses))
    table.add(operations.SNOOZE, m.Snooze, partial(_snooze, broker))
    table.add(operations.UNSNOOZE, m.OneEvent, partial(_unsnooze, broker))
    table.add(operations.HIDE, m.Hide, partial(_hide, broker))
    table.add(operations.HOLD, m.Hold, partial(_hold, broker))
    table.add(operations.REVEAL, m.OneEvent, partial(_reveal, broker))
    table.add(operations.SILENCE, m.Nothing, partial(_silence, broker))
    table.add(operations.EARLIER, m.AskEarlier, partial(_earlier, broker))
    table.add(operations.MISSED, m.AskMissed, partial(_missed, broker))
    table.add(operations.CLEAR_EARLIER, m.ClearEarlier, partial(_clear_earlier, broker))
    table.add(operations.CLEAR_MISSED, m.ClearMissed, partial(_clear_missed, broker))
    table.add(operations.RESTORE, m.Restore, partial(_restore, broker))


# History


def _history(broker: Broker, request: m.AskHistory, peer: Peer) -> bytes:
    if request.get("full"):
        return broker.state(with_events=True)
    return broker.history(for_a_shell=not request.get("peek"))


def _watch(broker: Broker, request: m.Watch, peer: Peer) -> None:
    with_events = request.get("events") is not False
    broker.watchers.add(peer.connection, partial(_from_watcher, broker), with_events=with_events)


def _from_watcher(broker: Broker, line: bytes) -> None:
    """Handle a line that a watcher wrote. Only `read` is allowed there, and it gets no reply."""
    request = read_request(line)
    if request.unchecked("operation") != "read":
        raise Refused("unknown-operation")
    broker.read_soon(request.each("ids", int))


def _explain(broker: Broker, request: m.OneEvent, peer: Peer) -> m.Explanation:
    with broker:
        event = broker.model.history.events.get(request["id"])
        return broker.model.endings.explain(request["id"], event)


def _read(broker: Broker, request: m.Read, peer: Peer) -> m.Done:
    with broker as now:
        broker.reading.shown(request["ids"], now)
    return {"state": "noted"}


def _dismiss(broker: Broker, request: m.Choice, peer: Peer) -> m.Done:
    with broker.by_owner() as now:
        if (event_id := _chosen(broker, request, dismissible=True)) == MISSED_ROW:
            broker.reading.dismiss_missed(now)
        else:
            broker.reading.dismiss(event_id, now)
    return {"state": "dismissed"}


def _dismiss_all(broker: Broker, request: m.DismissAll, peer: Peer) -> m.DismissedAll:
    with broker.by_owner() as now:
        remaining = broker.reading.dismiss_all(now, request.get("ids"))
    return {"state": "dismissed", "remaining": remaining}


async def _tap(broker: Broker, responses: Responses, request: m.Tap, peer: Peer) -> m.Done:
    with broker:
        event_id = _chosen(broker, request)
    if event_id == MISSED_ROW:
        with broker.by_owner() as now:
            broker.reading.restore_missed(now)
    else:
        await responses.tap(event_id, _token(request))
    return {"state": "requested"}


async def _press(responses: Responses, request: m.Press, peer: Peer) -> m.Done:
    await responses.press(request["id"], request["index"], _token(request))
    return {"state": "invoked"}


async def _reply(responses: Responses, request: m.TypedReply, peer: Peer) -> m.Done:
    if not request["text"].strip():
        raise invalid("a reply needs some text")
    await responses.reply(request["id"], clean(request["text"]))
    return {"state": "replied"}


def _snooze(broker: Broker, request: m.Snooze, peer: Peer) -> m.Done:
    seconds("seconds", request["seconds"])
    with broker.by_owner() as now:
        broker.reading.snooze(request["id"], request["seconds"], now)
    return {"state": "snoozed"}


def _unsnooze(broker: Broker, request: m.OneEvent, peer: Peer) -> m.Done:
    with broker.by_owner() as now:
        broker.reading.unsnooze(request["id"], now)
    return {"state": "restored"}


def _chosen(broker: Broker, request: m.Choice, *, dismissible: bool = False) -> int:
    event_id = request.get("id")
    if (event_id is None) != bool(request.get("latest")):
        raise invalid("id must be a whole number, unless latest is true in its place")
    return broker.reading.latest(dismissible=dismissible).id if event_id is None else event_id


def _token(request: m.Tap | m.Press) -> str | None:
    return word("activation_token", request.get("activation_token"))


# Banners


def _hide(broker: Broker, request: m.Hide, peer: Peer) -> m.Done:
    with broker.by_owner() as now:
        broker.reading.hide(request.get("id"), now)
    return {"state": "hidden"}


def _hold(broker: Broker, request: m.Hold, peer: Peer) -> m.Done:
    with broker as now:
        broker.reading.hold(request["id"], request["held"], now)
    return {"state": "set"}


def _reveal(broker: Broker, request: m.OneEvent, peer: Peer) -> m.Revealed:
    with broker.by_owner() as now:
        event = broker.reading.reveal(request["id"], now)
    shown = views.preview(event, broker.sway.windows.offer_action(event), now, revealed=True)
    return {"state": "revealed", "preview": shown}


def _silence(broker: Broker, request: m.Nothing, peer: Peer) -> m.Done:
    with broker.by_owner() as now:
        broker.reading.silence(now)
    return {"state": "silenced"}


# Earlier


def _earlier(broker: Broker, request: m.AskEarlier, peer: Peer) -> m.EarlierPage:
    limit = within("limit", request.get("limit"), 1, MISSED_PAGE) or MISSED_PAGE
    entries, earlier, after = _matching(broker, request), broker.model.earlier, request.get("after")
    rest = entries if after is None else [entry for entry in entries if entry.serial < after]
    page = [(entry, earlier.text(entry)) for entry in rest[:limit]]
    return {
        "state": "listed",
        "count": len(entries),
        "dropped": broker.model.history.notes.dropped,
        "events": [broker.views.entry(entry, text) for entry, text in page if text],
        "newest": earlier.last_serial,
        "next": rest[limit - 1].serial if len(rest) > limit else None,
    }


def _missed(broker: Broker, request: m.AskMissed, peer: Peer) -> m.EarlierPage:
    unread = m.AskEarlier(unread=True, after=request.get("after"), limit=request.get("limit"))
    return _earlier(broker, unread, peer)


def _clear_earlier(broker: Broker, request: m.ClearEarlier, peer: Peer) -> m.Counted:
    ids, through = request.get("ids"), request.get("through")
    if (ids is None) != bool(request.get("all")):
        raise invalid("give either ids or all")
    newest = math.inf if through is None else through
    with broker.by_owner():
        entries = [each for each in _matching(broker, request) if each.serial <= newest]
        entries = entries if ids is None else [each for each in entries if each.id in ids]
        broker.reading.clear(entries)
        if ids is None and not request.get("words") and not request.get("source_id"):
            broker.reading.reset_dropped()
    return {"state": "cleared", "count": len(entries)}


def _clear_missed(broker: Broker, request: m.ClearMissed, peer: Peer) -> m.Counted:
    unread = m.ClearEarlier(all=True, unread=True, through=request.get("through"))
    return _clear_earlier(broker, unread, peer)


def _restore(broker: Broker, request: m.Restore, peer: Peer) -> m.DoneTo:
    with broker.by_owner() as now:
        return {"state": "restored", "id": broker.reading.restore(now, request.get("id"))}


def _matching(broker: Broker, request: m.AskEarlier | m.ClearEarlier) -> list[Entry]:
    """Return the past events (Earlier's entries) that match the filters, newest first."""
    broker.catch_up()
    words = (short("words", request.get("words"), 1024) or "").replace("\0", " ").split()
    among = broker.store.search(words) if words else None
    entries = broker.model.earlier.newest_first(among, unread=bool(request.get("unread")))
    if source_id := request.get("source_id"):
        parts = f"{source_id}/"
        return [each for each in entries if f"{each.holder.source_id}/".startswith(parts)]
    return entries
