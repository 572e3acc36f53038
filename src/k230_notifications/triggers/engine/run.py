"""Running one alert's code once. Even an exception in that code becomes a `RunResult`."""

import traceback
from dataclasses import dataclass, field
from typing import NamedTuple

import cbor2

from ...wire.text import cut, one_line
from ..api import Content, Context, NotificationType, Scheduled
from ..clock import CLOCK_PATIENCE_SECONDS, IMPLAUSIBLE_SECONDS, local, unix_time
from .cards import QueuedCard, card_of
from .state import ConfiguredType, Press

FIRED, QUIET = "fired", "quiet"
# The values of `waits_for`: what an alert needs before it can run.
NETWORK, SIGN_IN, CLOCK = "the network", "a sign-in", "the clock to be set"


class CannotRun(Exception):
    """A failure that lasts until the owner fixes something. A card reports it once."""


class RunInput(NamedTuple):
    context: Context
    after: float = 0  # scheduled times up to this Unix time are already handled
    fired_for: float | None = None
    press: Press | None = None


@dataclass
class RunResult:
    result: str | None = None  # FIRED, QUIET or a failure's text; None if nothing was checked
    waits_for: str | None = None
    why_cannot_run: str | None = None  # the text of a `CannotRun`
    # `context.memory`, the values to save for the next run, as CBOR. None if the run failed.
    memory: bytes | None = None
    resolved: list[str] = field(default_factory=list)
    cards: dict[str, QueuedCard] = field(default_factory=dict)  # by tag
    scheduled: float | None = None
    trace: str = ""


def run_type(configured: ConfiguredType, given: RunInput) -> RunResult:
    context = given.context
    if waits_for := sign_in(configured, context):
        return RunResult(waits_for=waits_for)
    try:
        instance = configured.type()
        if given.press:
            instance.pressed(context, *given.press)
            outcome = RunResult()
        elif isinstance(instance.trigger, Scheduled):
            outcome = _follow_schedule(instance, instance.trigger, given)
        elif instance.should_fire(context):
            outcome = _fire(instance, context, due=None)
        else:
            outcome = RunResult(QUIET)
        outcome.memory = cbor2.dumps(context.memory)
        outcome.resolved = list(map(str, context.resolved))
    except CannotRun as error:
        return RunResult(f"failed: cannot run: {error}", why_cannot_run=str(error))
    except BaseException as error:  # even sys.exit() must end only this check
        return RunResult(f"failed: {describe(error)}", trace=traceback.format_exc())
    return outcome


def sign_in(configured: ConfiguredType, context: Context) -> str | None:
    """Put the alert's sign-in session in `context`. Return None, or else what it must wait for."""
    if configured.type.account:
        try:
            context.session = configured.type.account.refresh()
        except BaseException as error:
            return f"its account ({describe(error)})"
        if context.session is None:
            return SIGN_IN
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


def _follow_schedule(instance: NotificationType, trigger: Scheduled, given: RunInput) -> RunResult:
    context, now = given.context, given.context.moment

    def next_time(after: float) -> float | None:
        planned = instance.next_time(context, local(after))
        return None if planned is None else unix_time(planned)

    due = next_time(given.after)
    if due is not None and due == given.fired_for:  # that time has fired already, so look past it
        due = next_time(max(due, given.after))
    if due is None or due == given.fired_for:
        return RunResult()
    if due > now.wall:
        return RunResult(scheduled=due)
    doubts_clock = now.wall - due > IMPLAUSIBLE_SECONDS and now.boot < CLOCK_PATIENCE_SECONDS
    if doubts_clock and not trigger.keeps_track:
        return RunResult(waits_for=CLOCK)
    outcome = _fire(instance, context, due)
    outcome.scheduled = due
    return outcome


def _fire(instance: NotificationType, context: Context, due: float | None) -> RunResult:
    cards = {}
    for content in contents_of(instance, context):
        if due is not None and content.due is None:
            content = content._replace(due=local(due))
        card = card_of(type(instance), content, context.moment)
        cards[card.tag] = card
    return RunResult(FIRED, cards=cards)
