"""The operations for looking after the broker: `reload`, `explain` and `inspect`."""

import asyncio
import os
from collections.abc import Awaitable, Callable

from ... import __version__
from ...base.program import Failure
from ...wire import messages as m
from ...wire import operations
from ...wire.errors import Refused
from ..broker import Broker
from ..cues import Cues
from ..identity.pins import why_unmatchable
from ..model.events import PreviewLevel
from .operations import Operations
from .peer import Peer

DescribeBus = Callable[[], Awaitable[m.BusReport | None]]


class Upkeep:
    def __init__(
        self,
        table: Operations,
        broker: Broker,
        cues: Cues,
        reload: Callable[[], None],
        describe_bus: DescribeBus | None,
    ) -> None:
        self._broker = broker
        self._cues = cues
        self._reload_files = reload
        self._describe_bus = describe_bus or _no_bus
        table.add(operations.RELOAD, m.Nothing, self._reload)
        table.add(operations.EXPLAIN, m.OneEvent, self._explain)
        table.add(operations.INSPECT, m.Nothing, self._inspect)

    def _reload(self, request: m.Nothing, peer: Peer) -> m.Done:
        try:
            self._reload_files()
        except Failure as failure:
            raise Refused("bad-config", str(failure)) from failure
        return {"state": "reloaded"}

    def _explain(self, request: m.OneEvent, peer: Peer) -> m.Explanation:
        model = self._broker.model
        with self._broker:
            return model.endings.explain(request["id"], model.history.events.get(request["id"]))

    async def _inspect(self, request: m.Nothing, peer: Peer) -> m.Inspection:
        broker = self._broker
        windows, bus, cues = await asyncio.gather(
            broker.sway.look_now(), self._describe_bus(), self._cues.report()
        )
        return {
            "state": "inspected",
            "version": __version__,
            "pid": os.getpid(),
            "pins": [
                {"key": key, "source_id": source.id, "problem": why_unmatchable(key)}
                for key, source in broker.pins.items()
            ],
            "sway": {"containers": len(windows.containers)} if windows else None,
            "bus": bus,
            "journal": not broker.store.journal.failing,
            "saved": not broker.store.saving_fails,
            "previews": (broker.model.config.show_previews or PreviewLevel.HIDDEN).value,
            "cues": cues,
        }


async def _no_bus() -> None:
    return None
