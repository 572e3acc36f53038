"""Telling a relay that push was disabled here, with retries until the relay has heard."""

import asyncio
import contextlib
import logging
from typing import NoReturn

from ....base.language import _
from ....base.program import Failure
from ....base.tasks import Retry
from ..net.trouble import FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS, Trouble
from ..state.enrolment import Revocation
from ..state.vault import Vault
from .client import Relay, Unknown

log = logging.getLogger(__name__)


class Revoker:
    def __init__(self, vault: Vault) -> None:
        self.problems: dict[str, str] = {}  # why each revocation failed, by installation id
        self.is_trying = True  # False once every revocation is sent, or refused for good
        self._vault = vault
        self._retry = Retry(FIRST_WAIT_SECONDS, LONGEST_WAIT_SECONDS)
        self._woken = asyncio.Event()

    def hurry(self) -> None:
        self.problems.clear()
        self.is_trying = True
        self._retry.hurry()
        self._woken.set()

    async def run(self) -> NoReturn:
        while True:
            self._woken.clear()
            if await self.try_all():
                await self._retry.wait()
            else:
                self.is_trying = self._woken.is_set()
                await self._woken.wait()

    async def try_all(self) -> bool:
        """Send each revocation. Returns whether any failed in a way that is worth a retry."""
        return any(await asyncio.gather(*map(self._try, self._vault.state.revocations)))

    async def _try(self, revocation: Revocation) -> bool:
        installation_id = revocation.installation_id
        if revocation.distributor:
            from ..unifiedpush.connector import unregister

            # A failure is harmless: the key that decrypts this endpoint's messages is erased.
            with contextlib.suppress(Trouble):
                await unregister(revocation.distributor, revocation.transport_token)
        try:
            if revocation.reached_relay:
                await Relay(revocation.account).revoke(installation_id)
        except Trouble as trouble:
            reason = str(trouble)
            if is_final := trouble.needs_owner or isinstance(trouble, Unknown):
                reason = _("the relay refuses; its operator can revoke it, then `disable --forget`")
            if self.problems.get(installation_id) != reason:
                log.warning("a revocation is still owed: %s", reason)
            self.problems[installation_id] = reason
            return not is_final
        state = self._vault.state
        state.revocations = [each for each in state.revocations if each is not revocation]
        with contextlib.suppress(Failure):  # at worst, a restart sends the revocation again
            self._vault.save()
        return False
