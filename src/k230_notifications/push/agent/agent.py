"""The running agent: it starts the other parts, obeys commands, and leaves when it is idle."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Coroutine
from typing import Any

from ...base import control
from ...base.broker_link import BrokerLink
from ...base.memory import release_memory
from ...base.network import NetworkWatch
from ...base.program import Failure
from ...base.service import signal_ready
from ...base.tasks import spawn, wait_until_set
from . import CONTROL_SOCKET, consent, status
from .config import SHOWABLE_KINDS, Config, load_config
from .health import ANSWERS, BROKER, ENDPOINT, RELAY, STATE, TRANSPORT, Health
from .net.trouble import LONGEST_WAIT_SECONDS
from .presenter import Presenter
from .relay.revocations import Revoker
from .relay.subscription import Subscription
from .state.vault import Vault
from .topics.follower import Follower, by_server

log = logging.getLogger(__name__)

IDLE_SECONDS = 5.0  # commands come in runs, and a start costs seconds on the board
LAST_COMMAND_SECONDS = 0.5


async def serve(
    vault: Vault, config: Config, config_file: str | None, socket: str | None, *, on_demand: bool
) -> None:
    """With `on_demand`, systemd holds the control socket and starts the agent when it is used."""
    agent = Agent(vault, BrokerLink(socket), config)
    asyncio.get_running_loop().add_signal_handler(
        signal.SIGHUP, lambda: spawn(agent.reload(config_file))
    )
    await agent.run(on_demand=on_demand)


class Agent:
    def __init__(self, vault: Vault, link: BrokerLink, config: Config) -> None:
        self._vault = vault
        self._link = link
        self._config = config
        self._health = Health(config.outage)
        self._presenter = Presenter(link, vault, self._health)
        self._revoker = Revoker(vault)
        self._subscription: Subscription | None = None
        self._followers: list[Follower] = []
        self._sources: list[asyncio.Task[None]] = []
        self._changing = asyncio.Lock()
        self._was_asked = asyncio.Event()

    async def run(self, *, on_demand: bool) -> None:
        self._start_sources()
        work = self._presenter.run(), self._revoker.run(), self._health.announce(self._link)
        tasks = [spawn(each) for each in work]
        try:
            with contextlib.closing(NetworkWatch(self._hurry)):
                await self._take_commands(on_demand=on_demand)
        finally:
            await self._stop_sources()
            await _cancel(tasks)

    async def reload(self, config_file: str | None) -> None:
        try:
            config = load_config(config_file)
        except Failure as failure:
            log.warning("keeping the old configuration: %s", failure)
            return
        async with self._changing:
            await self._stop_sources()
            self._config = config
            self._health.outage_seconds = config.outage
            self._start_sources()
        self._was_asked.set()
        log.info("reloaded the configuration")

    async def _take_commands(self, *, on_demand: bool) -> None:
        with contextlib.ExitStack() as stack:
            try:
                path = self._vault.path.with_name(CONTROL_SOCKET)
                stack.callback((await control.serve(path, self._answer)).close)
            except OSError as error:  # a read-only folder must not stop notifications
                log.warning("commands cannot reach the agent: %s", error.strerror)
            release_memory()
            signal_ready()
            await (self._wait_until_idle() if on_demand else asyncio.Event().wait())
        await asyncio.sleep(LAST_COMMAND_SECONDS)  # for one that was accepted just then
        async with self._changing:
            pass
        if not self._is_idle():
            raise Failure("a command came as the agent was leaving; it must start again")
        log.info("nothing to follow; leaving until the next command")

    async def _wait_until_idle(self) -> None:
        wait = IDLE_SECONDS
        while True:
            self._was_asked.clear()
            await wait_until_set(self._was_asked, None if self._has_sources() else wait)
            if not self._was_asked.is_set() and self._is_idle():
                return
            # A revocation can be owed for days.
            wait = IDLE_SECONDS if self._was_asked.is_set() else min(2 * wait, LONGEST_WAIT_SECONDS)

    def _has_sources(self) -> bool:
        return bool(self._vault.state.enrolment or self._config.topics or self._vault.fault)

    def _is_idle(self) -> bool:
        owes = self._revoker.is_trying or self._vault.state.has_revoked_cards
        is_busy = self._presenter.is_busy or self._changing.locked()
        return not (self._has_sources() or owes or is_busy)

    async def _answer(self, request: dict[str, Any]) -> dict[str, Any]:
        try:
            if request.get("command") != "status":
                async with self._changing:
                    await self._obey(request)
        finally:
            self._was_asked.set()
        return self._status()

    async def _obey(self, request: dict[str, Any]) -> None:
        match request.get("command"):
            case "enable":
                await consent.enable(request, self._vault, self._config)
                await self._restart_sources()
            case "token":
                await consent.replace_token(request["token"], self._vault)
                await self._restart_sources()
            case "disable":
                await self._disable(forget=request["forget"])
            case "retry":
                await self._retry()
            case _:
                raise Failure("the agent has no such command; restart it if it was upgraded")

    async def _disable(self, *, forget: bool) -> None:
        await self._stop_sources()
        try:
            consent.disable(self._vault, forget=forget)
        finally:
            await consent.try_to_withdraw_cards(self._vault, self._presenter)
            self._start_sources()
            self._revoker.hurry()

    async def _retry(self) -> None:
        if self._vault.fault:
            await self._stop_sources()
            self._vault.load()
            self._start_sources()
            self._presenter.resend()
        self._hurry()

    def _hurry(self) -> None:
        self._revoker.hurry()
        if self._subscription:
            self._subscription.hurry()
        for follower in self._followers:
            follower.reconnect()

    def _start_sources(self) -> None:
        """Start all that depends on the consent or the configuration.

        State that cannot be opened holds no enrolment, so only the configured topics start.
        """
        vault, presenter, config = self._vault, self._presenter, self._config
        self._health.report(STATE, vault.fault, announce_in=0)
        if enrolment := vault.state.enrolment:
            self._subscription = presenter.responder = Subscription(
                enrolment, vault, presenter, self._health, config
            )
        else:
            presenter.responder = None
        self._followers = [
            Follower(topics, vault.state, presenter, self._health, config)
            for topics in by_server(config.topics)
        ]
        work: list[Coroutine[None, None, None]] = [each.run() for each in self._followers]
        work.append(self._follow_relay())
        if config.shown_kinds != set(SHOWABLE_KINDS):
            work.append(presenter.withdraw_relays(keep=config.shown_kinds))
        self._sources = [spawn(each) for each in work]

    async def _stop_sources(self) -> None:
        self._subscription, self._followers = None, []
        await _cancel(self._sources)
        topics = [topic.address.url for topic in self._config.topics]
        self._health.forget(RELAY, TRANSPORT, ENDPOINT, ANSWERS, *topics)

    async def _restart_sources(self) -> None:
        await self._stop_sources()
        self._start_sources()

    async def _follow_relay(self) -> None:
        if self._vault.state.has_revoked_cards:
            await self._presenter.withdraw_relays()
            self._vault.state.has_revoked_cards = False
            self._presenter.save()
        if self._subscription:
            await self._subscription.run()

    def _status(self) -> dict[str, Any]:
        problems = self._health.problems
        parts = RELAY, TRANSPORT, ENDPOINT, STATE, BROKER
        return status.describe(
            self._vault.state,
            fault=self._vault.fault,
            is_running=True,
            is_connected=bool(self._subscription and self._subscription.is_connected),
            problems=[*dict.fromkeys(problems[part] for part in parts if part in problems)],
            revocation_problems=self._revoker.problems,
            topics=[
                (topic.label, problems.get(topic.address.url) or problems.get(BROKER))
                for topic in self._config.topics
            ],
        )


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
