"""The commands that enable, change and disable push. They work with or without a running agent."""

import asyncio
import contextlib
from dataclasses import replace
from typing import Any

from ...base.broker_link import BrokerLink
from ...base.program import Failure
from . import status
from .config import Config, load_config
from .health import Health
from .net.trouble import Trouble
from .presenter import Presenter
from .relay.client import Relay, Superseded, Unknown
from .relay.events import CARD_KINDS
from .relay.revocations import Revoker
from .relay.transports import push_service
from .state.enrolment import ACTIVE, Enrolment, RelayLogin
from .state.vault import Vault

BROKER_SECONDS = 3.0  # how long `disable` waits for the broker; the agent erases cards later


async def enable(request: dict[str, Any], vault: Vault, config: Config) -> None:
    """Check that the relay can serve this device, and then save a new enrolment."""
    if vault.fault:
        raise Failure(vault.fault)
    if current := vault.state.enrolment:
        advice = "run `k230-push-agent disable` first, or `token` to change only the token"
        raise Failure(f"push is already enabled for {current.account.url}; {advice}")
    account = RelayLogin(request["url"], request["token"], request["profile"])
    enrolment = Enrolment(account, request["sessions"], request["distributor"])
    try:
        capabilities = await Relay(account).capabilities(enrolment.scope)
        if enrolment.distributor:
            from .unifiedpush.connector import check_installed

            await check_installed(enrolment.distributor)
        else:
            push_service(config, capabilities)
    except Trouble as trouble:
        raise Failure(f"not enabled: {trouble}") from trouble
    vault.state.enrolment = enrolment
    vault.state.answers = {}  # a damaged state file may have kept answers for an earlier relay
    try:
        vault.save()
    except Failure:
        vault.state.enrolment = None
        raise


async def replace_token(token: str, vault: Vault) -> None:
    """Store a new token, if the relay accepts it and it belongs to the same user of the relay."""
    if vault.fault:
        raise Failure(vault.fault)
    if (enrolment := vault.state.enrolment) is None:
        raise Failure("push is off; give the token to `k230-push-agent enable`")
    old, new = enrolment.account, replace(enrolment.account, token=token)
    relay = Relay(new)
    try:
        await relay.capabilities(enrolment.scope)
        if enrolment.phase == ACTIVE:
            await relay.page(enrolment, enrolment.cursor, limit=1)
    except Unknown:
        advice = "to change user, run `k230-push-agent disable`, then `enable`"
        raise Failure(f"the token's user does not have this installation; {advice}") from None
    except Superseded:
        pass  # the token's user owns the installation; only its registration is out of date
    except Trouble as trouble:
        raise Failure(f"not replaced: {trouble}") from trouble
    enrolment.account = new
    try:
        vault.save()
    except Failure:
        enrolment.account = old
        raise


def disable(vault: Vault, *, forget: bool) -> None:
    """Erase the enrolment on this device, and leave a revocation for `Revoker` to send."""
    if forget and vault.fault:
        vault.start_afresh()
    if vault.fault:
        raise Failure(vault.fault)
    if forget:
        vault.state.revocations = []
    vault.state.disable()
    try:
        vault.save()
    except Failure as failure:
        raise Failure(f"{failure}; mend that and disable again, or push comes back") from failure


def remove_app(service: str, vault: Vault) -> None:
    if vault.fault:
        raise Failure(vault.fault)
    apps = [app for app in vault.state.apps.values() if app.service == service]
    if not apps:
        raise Failure("no such app is registered; see `k230-push-agent apps`")
    for app in apps:
        app.is_removed, app.messages = True, []
    vault.save()


async def try_to_erase_cards(vault: Vault, presenter: Presenter) -> None:
    if vault.state.has_revoked_cards:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(BROKER_SECONDS):
                await presenter.erase(CARD_KINDS)
                vault.try_save()


async def obey_without_agent(
    request: dict[str, Any], vault: Vault, config_file: str | None, socket: str | None
) -> dict[str, Any]:
    """Carry out a command while no agent runs. The caller holds the vault's lock."""
    revoker = Revoker(vault)
    if request["command"] == "enable":
        await enable(request, vault, load_config(config_file))
    elif request["command"] == "token":
        await replace_token(request["token"], vault)
    elif request["command"] == "remove-app":
        remove_app(request["service"], vault)
    else:
        if request["command"] == "disable":
            disable(vault, forget=request["forget"])
            await try_to_erase_cards(vault, Presenter(BrokerLink(socket), vault, Health(0)))
        await revoker.try_all()
    return status.describe(vault.state, fault=vault.fault, revocation_problems=revoker.problems)
