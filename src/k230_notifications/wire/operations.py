"""Each operation's name, tied to its request and its reply so that mypy checks both ends.

Use one as in `client.call(operations.DISMISS({"id": 7}))`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Generic, TypeVar

    from . import messages as m

    Request = TypeVar("Request", bound=Mapping[str, object])
    Reply = TypeVar("Reply", bound=Mapping[str, object])

    class Call(tuple[str, Mapping[str, object]], Generic[Reply]): ...

    class Operation(str, Generic[Request, Reply]):
        def __call__(self, fields: Request) -> Call[Reply]: ...

else:

    class Operation(str):
        def __call__(self, fields):
            return self, fields


EMIT: Operation[m.Emit, m.Accepted] = Operation("emit")
ATTACH: Operation[m.Attach, m.Done] = Operation("attach")
WITHDRAW: Operation[m.Withdraw, m.Done] = Operation("withdraw")
ACK: Operation[m.Ack, m.Done] = Operation("ack")
# The first line of the reply is a `Done`, and the rest are notices.
LISTEN: Operation[m.Listen, m.Notice] = Operation("listen")
WHOAMI: Operation[m.Nothing, m.Identity] = Operation("whoami")

HISTORY: Operation[m.AskHistory, m.History] = Operation("history")
STATE: Operation[m.AskHistory, m.State] = Operation("history")  # the reply's shape if `full` is set
WATCH: Operation[m.Watch, m.State] = Operation("watch")
MISSED: Operation[m.AskMissed, m.EarlierPage] = Operation("missed")
EARLIER: Operation[m.AskEarlier, m.EarlierPage] = Operation("earlier")
CLEAR_EARLIER: Operation[m.ClearEarlier, m.Counted] = Operation("clear-earlier")
CLEAR_MISSED: Operation[m.ClearMissed, m.Counted] = Operation("clear-missed")

READ: Operation[m.Read, m.Done] = Operation("read")
DISMISS: Operation[m.Choice, m.Done] = Operation("dismiss")
DISMISS_ALL: Operation[m.DismissAll, m.DismissedAll] = Operation("dismiss-all")
RESTORE: Operation[m.Restore, m.DoneTo] = Operation("restore")
ACTION: Operation[m.Tap, m.Done] = Operation("action")
INVOKE: Operation[m.Press, m.Done] = Operation("invoke")
REPLY: Operation[m.TypedReply, m.Done] = Operation("reply")
SNOOZE: Operation[m.Snooze, m.Done] = Operation("snooze")
UNSNOOZE: Operation[m.OneEvent, m.Done] = Operation("unsnooze")
REVEAL: Operation[m.OneEvent, m.Revealed] = Operation("reveal")
HIDE: Operation[m.Hide, m.Done] = Operation("hide")
HOLD: Operation[m.Hold, m.Done] = Operation("hold")
SILENCE: Operation[m.Nothing, m.Done] = Operation("silence")

AWAY: Operation[m.Away, m.Done] = Operation("away")
BACK: Operation[m.Back, m.Done] = Operation("back")
DND: Operation[m.SetDnd, m.DndSet] = Operation("dnd")
MUTE: Operation[m.Mute, m.MutesSet] = Operation("mute")
UNMUTE: Operation[m.Unmute, m.MutesSet] = Operation("unmute")
PREVIEWS: Operation[m.SetPreviews, m.Done] = Operation("previews")

RELOAD: Operation[m.Nothing, m.Done] = Operation("reload")
EXPLAIN: Operation[m.OneEvent, m.Explanation] = Operation("explain")
INSPECT: Operation[m.Nothing, m.Inspection] = Operation("inspect")
