"""What the programs cost in the riscv64 machine. The processor is emulated."""

import json

from tests.vm import system
from tests.vm.handheld import BROKER, Handheld
from tools.bench.figures import spread

UNITS = (BROKER, "k230-shade", "k230-triggers", "k230-push-agent")
STARTS = 3

# Runs in the guest, so that the trips to the host are not timed.
TIMER = f"""
import json, socket, subprocess, time

def request(**fields):
    with socket.socket(socket.AF_UNIX) as broker:
        broker.connect({system.SOCKET!r})
        broker.sendall(json.dumps(fields).encode() + b"\\n")
        return broker.makefile("rb").readline()

def command(*words):
    subprocess.run(words, check=True, stdout=subprocess.DEVNULL)

def timed(count, work):
    for _ in range(count):
        start = time.perf_counter()
        work()
        yield time.perf_counter() - start

for number in range(64):
    request(operation="emit", summary=f"Message {{number}}", body="Some words. " * 10)
assert json.loads(request(operation="history"))["count"] == 64
print(json.dumps({{
    "history on the socket, 64 events": list(timed(50, lambda: request(operation="history"))),
    "k230-notifications history": list(timed(5, lambda: command({BROKER!r}, "history"))),
    "python3 -c pass": list(timed(5, lambda: command("python3", "-c", "pass"))),
}}))
"""


def start_seconds(vm, unit):
    """From systemd starting the program to the program saying that it is ready."""
    vm.systemctl("restart", unit)
    started, ready = (
        int(vm.systemctl("show", f"--property={name}TimestampMonotonic", "--value", unit))
        for name in ("ExecMainStart", "ActiveEnter")
    )
    return (ready - started) / 1e6


def private_mb(vm, unit):
    return int(vm.run("grep", "RssAnon", f"/proc/{vm.pid(unit)}/status").stdout.split()[1]) / 1024


def main():
    with Handheld() as vm:
        vm.install()
        # With nothing to follow, the agent would leave.
        vm.configure("push.toml", '[[topic]]\nurl = "http://127.0.0.1:2586/alerts"\n')
        times = json.loads(vm.run("python3", "-c", TIMER, user="shell").stdout)
        starts = {unit: [start_seconds(vm, unit) for _ in range(STARTS)] for unit in UNITS}
        memory = {unit: private_mb(vm, unit) for unit in UNITS}

    print("Emulated riscv64 (QEMU, one core, 1 GiB), not the board. Medians and ranges.\n")
    print(f"{'With 64 events kept':<34}{'Start-up, s':<24}Private memory, MB")
    for unit in UNITS:
        print(f"{unit:<34}{spread(starts[unit]):<24}{memory[unit]:.1f}")
    print(f"{'all four':<58}{sum(memory.values()):.1f}\n")
    for name, seconds in times.items():
        print(f"{name:<34}{spread(seconds, scale=1000)} ms")


if __name__ == "__main__":
    main()
