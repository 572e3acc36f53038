"""Commands while no agent is running. The caller holds the vault's lock."""

from typing import Any

from . import consent, status, web
from .cards import Cards
from .config import load_config
from .revoker import Revoker
from .vault import Vault


async def obey(
    request: dict[str, Any], vault: Vault, config_file: str | None, socket: str | None
) -> dict[str, Any]:
    async with web.new_session() as session:
        revoker = Revoker(session, vault)
        if request["command"] == "enable":
            await consent.enable(request, session, vault, load_config(config_file))
        elif request["command"] == "disable":
            consent.disable(vault, forget=request["forget"])
            if vault.state.has_revoked_cards:
                await consent.try_to_withdraw_cards(Cards(socket))
        if request["command"] != "enable":
            await revoker.try_all()
    return status.describe(vault.state, fault=vault.fault, revocation_problems=revoker.problems)
