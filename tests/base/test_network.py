"""Noticing network changes, in a private network namespace that has only a loopback."""

import subprocess
import sys

import pytest

NAMESPACE = ("unshare", "--user", "--map-root-user", "--net")

WATCH = """
import asyncio, subprocess
from k230_notifications.base.network import NetworkWatch, is_offline

def ip(words):
    subprocess.run(["ip", *words.split()], check=True)

async def main():
    ip("link set lo up")
    changes = asyncio.Queue()
    watch = NetworkWatch(lambda: changes.put_nowait(is_offline()))
    print(is_offline())
    for change in ("route add 192.0.2.0/24", "addr add 198.51.100.1/32", "route del 192.0.2.0/24"):
        ip(f"{change} dev lo")
        print(await changes.get())
    watch.close()

asyncio.run(main())
"""


def test_each_change_of_route_or_address_is_told_with_whether_there_is_a_network(lab):
    if subprocess.run([*NAMESPACE, "true"], capture_output=True).returncode:
        pytest.skip("this kernel gives users no namespaces")
    offline = lab.run(*NAMESPACE, sys.executable, "-c", WATCH).stdout.split()
    assert offline == ["True", "False", "False", "True"]
