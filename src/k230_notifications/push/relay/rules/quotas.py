"""How many events a user may have, and how fast they may make requests."""

import math

from .. import limits
from ..errors import Refusal
from ..model import Caller
from ..store import Transaction


async def make_room(tx: Transaction, caller: Caller, session_id: str, now: float) -> None:
    """Apply the quotas before an event is added.

    Refuses if the user has too many events in this session. If they have too many in all sessions
    together, the event with the least time left is expired early.
    """
    most = (await tx.settings()).session_events
    if (in_all := await tx.expiry.unswept(caller.user)) < most:
        return
    if await tx.expiry.unswept(caller.user, caller.inbox, session_id) >= most:
        owner = caller.grant.inbox_owner if caller.grant else None
        user = f" --user {caller.name}" if caller.name else ""
        if owner and not caller.name:
            user = f" --for {(await tx.users.names())[owner]}"
        command = f"relieve{user} --session {session_id} --profile {caller.profile}"
        raise Refusal(
            "full",
            f"a user may have {most} unexpired events in a session; give them a shorter ttl,"
            f" or have the operator run `k230-push-relay {command}`",
        )
    if in_all >= most * limits.FULL_SESSIONS:
        await tx.expiry.expire_first(caller.user, int(now))


def after_request(bucket_full_at: float, per_second: int, now: float) -> float:
    """Count a request against a token bucket, or refuse it if the bucket is empty.

    A bucket is stored as the time when it will be full again. Returns that time, updated.
    """
    # Start from a full bucket if it has refilled, or if the clock has been set back.
    if not now < bucket_full_at < now + 2 * limits.BURST_SECONDS:
        bucket_full_at = now
    bucket_full_at += 1 / per_second
    if (wait := bucket_full_at - now - limits.BURST_SECONDS) > 0:
        detail = f"a user may make {per_second} requests a second; slow down, or raise --rate"
        raise Refusal("rate-limited", detail, retry_after=math.ceil(wait))
    return bucket_full_at
