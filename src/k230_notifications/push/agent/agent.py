"""The running agent: it starts the other parts, carries out commands, and can exit when idle."""

import asyncio
import contextlib
import logging
import signal
from typing import TYPE_CHECKING, Any

from ...base import control
from ...base.broker_link import BrokerLink
from ...base.language import _
from ...base.memory import release_memory, return_large_blocks
from ...base.network import NetworkWatch
from ...base.program import Failure
from ...base.service import signal_ready
from ...base.tasks import spawn, wait_until_set
from . import CONTROL_SOCKET, consent, status
from .config import SHOWABLE_KINDS, Config, load_config
from .health import ANSWERS, APPS, BROKER, ENDPOINT, RELAY, STATE, TRANSPORT, Health
from .net import ntfy
from .net.trouble import LONGEST_WAIT_SECONDS
from .presenter import Presenter
from .relay.events import CARD_KINDS
from .relay.link import RelayLink
from .relay.revocations import Revoker
from .state.records import RegisteredApp
from .state.vault import Vault
from .topics import messages
from .topics.cursor import News
from .topics.follower import Follower, by_server

if TYPE_CHECKING:
    from .unifiedpush.distributor import Distributor

log = logging.getLogger(__name__)

# How long an idle agent waits before it exits. Commands often come several at a time, and starting
# the agent takes seconds on the board.
IDLE_SECONDS = 5.0
LAST_COMMAND_SECONDS = 0.5
SAVE_AGAIN_SECONDS = 10.0


async def serve(
    vault: Vault, config: Config, config_file: str | None, socket: str | None, *, on_demand: bool
) -> None:
    """Run the agent until it is stopped.

    With `on_demand`, systemd holds the control socket and starts the agent for each command, so
    the agent also exits when it has nothing to do.
    """
    return_large_blocks()  # asyncio's 256 KiB buffers and pictures would stay in the heap
    agent = Agent(vault, BrokerLink(socket), config)
    asyncio.get_running_loop().add_signal_handler(
        signal.SIGHUP, lambda: spawn(agent.reload(config_file))
    )
    await agent.run(on_demand=on_demand)


class Agent:
    """Runs the agent's parts. Restarts its inputs (relay, topics, apps) when settings change."""

    def __init__(self, vault: Vault, link: BrokerLink, config: Config) -> None:
        self._vault = vault
        self._link = link
        self._config = config
        self._health = Health(config.outage)
        vault.report = self._note_save
        self._next_save: asyncio.TimerHandle | None = None
        self._presenter = Presenter(link, vault, self._health)
        self._revoker = Revoker(vault)
        self._relay_link: RelayLink | None = None
        self._distributor: Distributor | None = None
        self._streams: list[Follower | Distributor] = []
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
        # A client may have connected just before the socket closed. Let its command finish.
        await asyncio.sleep(LAST_COMMAND_SECONDS)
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
            # An unsent revocation can keep the agent running for days, so check ever less often.
            wait = IDLE_SECONDS if self._was_asked.is_set() else min(2 * wait, LONGEST_WAIT_SECONDS)

    def _has_sources(self) -> bool:
        return bool(self._vault.state.enrolment or self._streams or self._vault.fault)

    def _is_idle(self) -> bool:
        owes = self._revoker.is_trying or self._vault.state.has_revoked_cards
        is_busy = bool(self._vault.state.outbox) or self._changing.locked()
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
            case "remove-app":
                consent.remove_app(request["service"], self._vault)
                if self._distributor:
                    self._distributor.apps_changed.set()
            case "retry":
                await self._retry()
            case _:
                raise Failure("the agent has no such command; restart it if it was upgraded")

    async def _disable(self, *, forget: bool) -> None:
        await self._stop_sources()
        try:
            consent.disable(self._vault, forget=forget)
        finally:
            await consent.try_to_erase_cards(self._vault, self._presenter)
            self._start_sources()
            self._revoker.hurry()

    async def _retry(self) -> None:
        if self._vault.fault:
            await self._stop_sources()
            self._vault.load()
            self._start_sources()
            self._presenter.send_outbox()
        self._hurry()

    def _note_save(self, problem: str | None) -> None:
        """Record the outcome of a save, and schedule another try if it failed."""
        self._health.report(STATE, problem, announce_in=0)
        if self._next_save:
            self._next_save.cancel()
        if problem and not self._vault.fault:
            loop = asyncio.get_running_loop()
            self._next_save = loop.call_later(SAVE_AGAIN_SECONDS, self._vault.try_save)

    def _hurry(self) -> None:
        """Reconnect now, without waiting out any back-off, as after a change of network."""
        self._revoker.hurry()
        if self._relay_link:
            self._relay_link.hurry()
        for stream in self._streams:
            stream.reconnect()

    def _start_sources(self) -> None:
        """Start the parts that depend on the enrolment or the configuration.

        If the state file cannot be opened, only the ntfy topics in push.toml are followed.
        """
        vault, presenter, config = self._vault, self._presenter, self._config
        self._health.report(STATE, vault.fault, announce_in=0)
        if enrolment := vault.state.enrolment:
            self._relay_link = RelayLink(enrolment, vault, presenter, self._health, config)
        presenter.respond = self._relay_link.responder.take if self._relay_link else None
        self._streams = [
            Follower(topics, self._show, vault, self._health, config.silence)
            for topics in by_server(config.topics)
        ]
        if config.distributor and config.push_service and not vault.fault:
            from .unifiedpush.distributor import Distributor

            self._distributor = Distributor(
                config.push_service, vault, presenter, self._health, config.silence
            )
            self._streams.append(self._distributor)
        self._sources = [spawn(each.run()) for each in self._streams]
        self._sources.append(spawn(self._follow_relay()))

    async def _stop_sources(self) -> None:
        self._relay_link, self._distributor, self._streams = None, None, []
        await _cancel(self._sources)
        topics = [topic.address.url for topic in self._config.topics]
        self._health.forget(RELAY, TRANSPORT, ENDPOINT, ANSWERS, APPS, *topics)

    async def _restart_sources(self) -> None:
        await self._stop_sources()
        self._start_sources()

    async def _show(self, news: News) -> None:
        await self._presenter.apply(messages.changes_of(news))

    async def _follow_relay(self) -> None:
        state = self._vault.state
        if state.has_revoked_cards:
            await self._presenter.erase(CARD_KINDS)
            state.has_revoked_cards = False
            self._vault.try_save()
        await self._presenter.erase(set(SHOWABLE_KINDS) - self._config.shown_kinds)
        if self._relay_link:
            await self._relay_link.run()

    def _status(self) -> dict[str, Any]:
        problems = self._health.problems
        parts = RELAY, TRANSPORT, ENDPOINT, STATE, BROKER
        return status.describe(
            self._vault.state,
            fault=self._vault.fault,
            is_running=True,
            is_connected=bool(self._relay_link and self._relay_link.is_connected),
            problems=[*dict.fromkeys(problems[part] for part in parts if part in problems)],
            revocation_problems=self._revoker.problems,
            topics=[
                (topic.label, problems.get(BROKER) or self._health.problem_of(topic.address.url))
                for topic in self._config.topics
            ],
            app_problem=self._app_problem,
        )

    def _app_problem(self, app: RegisteredApp) -> str | None:
        if not (self._config.distributor and self._config.push_service):
            return _("push.toml does not have distributor = true")
        topic = ntfy.secret_topic(self._config.push_service, app.secret)
        return self._health.problem_of(APPS) or self._health.problem_of(topic.url)


async def _cancel(tasks: list[asyncio.Task[None]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
