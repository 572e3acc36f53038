"""All doors at once, while each part is killed and frozen, and the runtime folder fills."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab import Lab, wait_for

from .device import Device
from .ledger import SECRET, Ledger

CALM_SHARE = 0.3  # at the end nothing is killed, so that a leak has time to show
GROWTH_MB, GROWTH_DESCRIPTORS = 2, 3


def play_round(device, ledger, dice, pool, *, may_kill):
    sends = [(door, ledger.new_summary()) for door in device.doors(dice)]
    outcomes = [pool.submit(door, summary) for door, summary in sends]
    if dice.random() < 0.5:
        device.misfortune(dice, may_kill=may_kill)
    for (door, summary), outcome in zip(sends, outcomes, strict=True):
        if (ttl := outcome.result()) is not None:
            ledger.accepted(summary, ttl, is_prompt=door not in (device.remind, device.push))
    ledger.audit(device.broker.events())
    ledger.dismissed(device.owner_acts(dice, list(ledger.present.values())))
    ledger.audit(device.broker.events())


def main(runtime, events, seed):
    print(f"Soak: {events} events, seed {seed}", flush=True)
    dice, ledger, costs = random.Random(seed), Ledger(), []
    with Lab(runtime) as lab, ThreadPoolExecutor(16) as pool:
        device = Device(lab)
        while ledger.sent < events:
            is_calm = ledger.sent > events * (1 - CALM_SHARE)
            play_round(device, ledger, dice, pool, may_kill=not is_calm)
            if is_calm:
                costs.append(device.costs())
        device.agent.retry()
        wait_for(lambda: ledger.audit(device.broker.events()) or not ledger.awaited, "all", 120)
        previews, logs = device.previews, lab.logs()

    assert previews and not [line for line in previews if SECRET in line]
    for name, log in logs.items():
        assert SECRET not in log, f"{name} logged private text"
        assert "Traceback" not in log, log
    print(f"  accounted for: {dict(ledger.fates)}, and {len(ledger.present)} present")
    print(f"  survived: {dict(device.misfortunes)}")
    print(f"  {len(previews)} previews and {len(logs)} logs hold no private text")
    for part in costs[0]:
        middle, end = (least(half, part) for half in (costs[len(costs) // 2 :][:5], costs[-5:]))
        print(f"  {part}: {middle[0]:.1f} to {end[0]:.1f} MB, {middle[1]} to {end[1]} descriptors")
        assert end[0] - middle[0] < GROWTH_MB and end[1] - middle[1] <= GROWTH_DESCRIPTORS


def least(costs, part):
    """Of a few readings, because work in flight holds memory and descriptors for a moment."""
    return [min(values) for values in zip(*(each[part] for each in costs), strict=True)]


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
