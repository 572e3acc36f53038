"""Giving and withdrawing consent, whether or not the agent is running."""

import asyncio
import contextlib
from typing import Any

import aiohttp

from ...base.program import Failure
from .backoff import Trouble
from .cards import Cards
from .config import Config
from .relay_client import Relay
from .state import Account, Enrolment
from .subscription import push_service
from .vault import Vault

BROKER_SECONDS = 3.0  # after this the cards are left for when the broker is back


async def enable(
    request: dict[str, Any], session: aiohttp.ClientSession, vault: Vault, config: Config
) -> None:
    """Nothing is stored, or told of this device, until the relay has proved able to serve it."""
    if vault.fault:
        raise Failure(vault.fault)
    if current := vault.state.enrolment:
        advice = "run `k230-push-agent disable` first"
        raise Failure(f"push is already enabled for {current.account.url}; {advice}")
    account = Account(request["url"], request["token"], request["profile"])
    enrolment = Enrolment(account, request["sessions"], request["distributor"])
    try:
        capabilities = await Relay(session, account).capabilities(enrolment.scope)
        if enrolment.distributor:
            from .unifiedpush import check_installed

            await check_installed(enrolment.distributor)
        else:
            push_service(config, capabilities)
    except Trouble as trouble:
        raise Failure(f"not enabled: {trouble}") from trouble
    vault.state.enrolment = enrolment
    try:
        vault.save()
    except Failure:
        vault.state.enrolment = None
        raise


def disable(vault: Vault, *, forget: bool) -> None:
    """The local half. What the relay must be told is left in the state for `Revoker`."""
    if forget and vault.fault:
        vault.set_aside()
    if vault.fault:
        raise Failure(vault.fault)
    if forget:
        vault.state.revocations = []
    vault.state.disable()
    try:
        vault.save()
    except Failure as failure:
        raise Failure(f"{failure}; mend that and disable again, or push comes back") from failure


async def try_to_withdraw_cards(cards: Cards) -> None:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(BROKER_SECONDS):
            await cards.withdraw_pushed()
