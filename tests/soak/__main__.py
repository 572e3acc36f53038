"""All doors at once, while each part is killed and frozen, and the runtime folder fills."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.lab import Lab, wait_for

from .device import Device
from .ledger import SECRET, Ledger

# How far each stage goes, and whether it kills. Costs are compared across the last, so the one
# before it lets the newest processes warm up.
STAGES = ((0.7, True), (0.85, False), (1, False))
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
        for share, may_kill in STAGES:
            while ledger.sent < share * events:
                play_round(device, ledger, dice, pool, may_kill=may_kill)
            if not may_kill:
                costs.append(device.costs_at_rest())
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
        middle, end = (reading[part] for reading in costs)
        print(f"  {part}: {middle[0]:.1f} to {end[0]:.1f} MB, {middle[1]} to {end[1]} descriptors")
        assert end[0] - middle[0] < GROWTH_MB and end[1] - middle[1] <= GROWTH_DESCRIPTORS


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]))
