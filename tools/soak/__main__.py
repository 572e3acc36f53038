"""All doors at once, while each part is killed and frozen, the network fails and the disk fills."""

import random
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tools.lab import Lab, wait_for

from .device import Device
from .ledger import SECRET, Ledger, names_in
from .network import Network

# How far each stage goes, and whether it kills. Costs are compared across the last, so the one
# before it lets the newest processes warm up.
STAGES = ((0.5, True), (0.7, True), (0.85, False), (1, False))
GROWTH_MB, GROWTH_DESCRIPTORS = 2, 3
SETTLE_SECONDS = 400  # a lost challenge is waited for for five minutes


def play_round(device, dice, pool, *, may_kill):
    doors = device.doors(dice)
    sends = [pool.submit(device.send, door, device.ledger.new_summary()) for door in doors]
    if dice.random() < 0.5:
        device.misfortune(dice, may_kill=may_kill)
    for send in sends:
        send.result()
    device.audit()
    device.owner_acts(dice)
    device.audit()


def is_settled(device, dice):
    device.audit()
    device.answer_questions(dice)
    return not any(outstanding(device).values())


def outstanding(device):
    return {
        "events": device.ledger.awaited,
        "questions": device.open_questions(),
        "answers": device.unheard_answers(),
        "pictures": device.cards_without_their_picture(),
        "messages for the app": device.app_messages - set(device.chat.messages()),
    }


def check_pictures(device):
    relay, content = device.relay, device.picture.read_bytes()
    assert all(relay.picture(event_id) in (content, None) for event_id in device.pictures.values())
    held = relay.stored_pictures()
    device.network.let_everything_expire()
    wait_for(lambda: relay.stored_pictures() == 0, "the pictures to expire")
    return held


def main(runtime, events, seed, transport):
    print(f"Soak: {events} events, seed {seed}, hints by {transport}", flush=True)
    dice, ledger, costs = random.Random(seed), Ledger(), []
    with Lab(runtime) as lab, ExitStack() as proxies, ThreadPoolExecutor(16) as pool:
        network = Network(lab, proxies, seed, is_direct=transport == "relay")
        device = Device(lab, network, ledger)
        network.misbehave()
        for share, may_kill in STAGES:
            while ledger.sent < share * events:
                play_round(device, dice, pool, may_kill=may_kill)
            if not may_kill:
                costs.append(device.costs_at_rest())
        network.behave()
        device.free_folder()
        device.send(device.pushed_picture, ledger.new_summary())
        device.agent.retry()
        try:
            wait_for(lambda: is_settled(device, dice), "everything to arrive", SETTLE_SECONDS)
        except AssertionError as error:
            error.add_note(f"Awaited: {outstanding(device)}. The agent: {device.agent.status()}")
            raise
        complaints = [e for e in ledger.history + ledger.earlier if "answer" in e["summary"]]
        missed = {name for e in ledger.earlier if e["unread"] for name in names_in(e)}
        device.flood()
        assert ledger.dropped and not ledger.lost & missed, "the flood pushed out what was missed"
        registrations = device.agent.status()["generation"]
        held = check_pictures(device)
        previews, logs = device.previews, lab.logs()

    assert device.pictures_shown and device.answers and not complaints, complaints
    assert previews and not [line for line in previews if SECRET in line]
    for name, log in logs.items():
        assert SECRET not in log, f"{name} logged private text"
        assert "Traceback" not in log, log
    print(f"  accounted for: {dict(ledger.totals())}; the broker dropped {ledger.dropped}")
    print(f"  {len(device.answers)} of {len(device.questions)} questions answered, each once")
    print(f"  {len(device.evicted_questions)} evicted to Earlier, because too many cards waited")
    print(f"  {len(device.app_messages)} messages reached their app")
    shown, sent = len(device.pictures_shown), len(device.pictures)
    print(f"  {shown} of {sent} pictures seen on their cards; {held} on the relay, and then none")
    for server, faults in network.faults.items():
        print(f"  the proxy before {server}: {dict(faults)}")
    print(f"  the agent registered {registrations} times")
    print(f"  survived: {dict(device.misfortunes)}")
    print(f"  {len(previews)} previews and {len(logs)} logs hold no private text")
    for part in costs[0]:
        middle, end = (reading[part] for reading in costs)
        print(f"  {part}: {middle[0]:.1f} to {end[0]:.1f} MB, {middle[1]} to {end[1]} descriptors")
        assert end[0] - middle[0] < GROWTH_MB and end[1] - middle[1] <= GROWTH_DESCRIPTORS


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
