"""How many events a user may have, and how fast they may make requests."""

import math

from .. import limits
from ..errors import Refusal
from ..model import Caller
from ..store import Transaction


async def make_room(tx: Transaction, caller: Caller, session_id: str, now: float) -> None:
    """A full session refuses only its own events."""
    most = (await tx.settings()).session_events
    if (in_all := await tx.expiry.unswept(caller.user)) < most:
        return
    if await tx.expiry.unswept(caller.user, caller.profile, session_id) >= most:
        user = f" --user {caller.name}" if caller.name else ""
        command = f"relieve{user} --session {session_id} --profile {caller.profile}"
        raise Refusal(
            "full",
            f"a user may have {most} unexpired events in a session; give them a shorter ttl,"
            f" or have the operator run `k230-push-relay {command}`",
        )
    if in_all >= most * limits.FULL_SESSIONS:
        await tx.expiry.expire_first(caller.user, int(now))


async def count_publication(tx: Transaction, user: int, per_second: int, now: float) -> None:
    """In the store, so that more servers give a runaway script no more."""
    rested_at = after_request(await tx.users.rested_at(user), per_second, now)
    await tx.users.save_rested_at(user, rested_at)


def after_request(rested_at: float, per_second: int, now: float) -> float:
    """A token bucket, kept as the time at which it will be full again."""
    if not now < rested_at < now + 2 * limits.BURST_SECONDS:  # or the clock has been set back
        rested_at = now
    rested_at += 1 / per_second
    if (wait := rested_at - now - limits.BURST_SECONDS) > 0:
        detail = f"a user may make {per_second} requests a second; slow down, or raise --rate"
        raise Refusal("rate-limited", detail, retry_after=math.ceil(wait))
    return rested_at
