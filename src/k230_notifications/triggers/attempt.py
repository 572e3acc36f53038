"""Calling a type's code, once. Whatever that code does, the result is an `Outcome`."""

import traceback
from dataclasses import dataclass, field
from typing import NamedTuple

import cbor2

from ..wire.text import cut, one_line
from .cards import parcel_of
from .clock import YEAR_SECONDS, local, unix_time
from .contract import Content, Context, Kind, NotificationType, Scheduled
from .state import Parcel

FIRED, QUIET = "fired", "quiet"
# A device that wakes ten years late more likely has a wrong clock, so it waits for a better one.
IMPLAUSIBLE_SECONDS = 10 * YEAR_SECONDS
CLOCK_PATIENCE_SECONDS = 3600


class Press(NamedTuple):
    subject: str
    button: int


class Occasion(NamedTuple):
    context: Context
    after: float = 0  # how far the schedule has been served
    fired_for: float | None = None
    press: Press | None = None


@dataclass
class Outcome:
    result: str | None = None  # None if nothing was checked
    waits_for: str | None = None
    memory: bytes | None = None  # None if the attempt did not finish
    resolved: list[str] = field(default_factory=list)
    parcels: dict[str, Parcel] = field(default_factory=dict)  # by tag
    scheduled: float | None = None
    trace: str = ""


def attempt(kind: Kind, occasion: Occasion) -> Outcome:
    context = occasion.context
    if waits_for := sign_in(kind, context):
        return Outcome(waits_for=waits_for)
    try:
        instance = kind.type()
        if occasion.press:
            instance.pressed(context, *occasion.press)
            outcome = Outcome()
        elif isinstance(instance.trigger, Scheduled):
            outcome = _follow_schedule(instance, occasion)
        elif instance.should_fire(context):
            outcome = _fire(instance, context, due=None)
        else:
            outcome = Outcome(QUIET)
        outcome.memory = cbor2.dumps(context.memory)
        outcome.resolved = list(map(str, context.resolved))
    except BaseException as error:  # sys.exit too: it must end only this check
        return Outcome(f"failed: {describe(error)}", trace=traceback.format_exc())
    return outcome


def sign_in(kind: Kind, context: Context) -> str | None:
    """What the type must wait for, if its account is not ready."""
    if kind.type.account:
        try:
            context.session = kind.type.account.refresh()
        except BaseException as error:
            return f"its account ({describe(error)})"
        if context.session is None:
            return "a sign-in"
    return None


def contents_of(instance: NotificationType, context: Context) -> list[Content]:
    made = instance.content(context)
    contents = [made] if isinstance(made, Content) else list(made)
    if not all(isinstance(each, Content) for each in contents):
        raise TypeError("content must return a Content, or a list of them")
    return contents


def describe(error: BaseException) -> str:
    text = "".join(traceback.format_exception_only(error)[-1:])
    return cut(one_line(text.encode(errors="replace").decode()).strip(), 200)


def _follow_schedule(instance: NotificationType, occasion: Occasion) -> Outcome:
    context, now = occasion.context, occasion.context.moment
    planned = instance.next_time(context, local(occasion.after))
    due = None if planned is None else unix_time(planned)
    if due is None or due == occasion.fired_for:
        return Outcome()
    if due > now.wall:
        return Outcome(scheduled=due)
    if now.wall - due > IMPLAUSIBLE_SECONDS and now.boot < CLOCK_PATIENCE_SECONDS:
        return Outcome(waits_for="the clock to be set")
    outcome = _fire(instance, context, due)
    outcome.scheduled = due
    return outcome


def _fire(instance: NotificationType, context: Context, due: float | None) -> Outcome:
    parcels = {}
    for content in contents_of(instance, context):
        if due is not None and content.due is None:
            content = content._replace(due=local(due))
        parcel = parcel_of(type(instance), content, context.moment)
        parcels[parcel.tag] = parcel
    return Outcome(FIRED, parcels=parcels)
