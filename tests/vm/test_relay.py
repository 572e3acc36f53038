"""The relay under systemd: its shipped unit on both engines, and the manual's unit."""

import json

from tools.lab.docs import blocks

from . import system

UNIT = ACCOUNT = "k230-push-relay"
URL = "http://127.0.0.1:8230"
EVENTS = f"{URL}/api/plugins/mobile-push/events"
FOLDER = "/var/lib/k230-push-relay"
DATABASE = f"postgresql:///{ACCOUNT}?host=/run/postgresql"
SPOIL_AN_INDEX = """
import sqlite3, sys
database = sqlite3.connect(sys.argv[1])
query = "SELECT rootpage FROM sqlite_schema WHERE name = 'events_by_expiry'"
[page] = database.execute(query).fetchone()
database.close()
with open(sys.argv[1], "r+b") as file:
    file.seek((page - 1) * 4096)
    file.write(bytes(16))
"""


def serve(vm, *options):
    command = " ".join([UNIT, *system.SHIPPED[UNIT]["arguments"], *options])
    vm.override(UNIT, f"[Service]\nExecStart=\nExecStart={command}\n")
    vm.systemctl("restart", UNIT)


def test_the_database_is_repaired_and_moves_to_postgresql(vm):
    def curl(*options):
        return json.loads(vm.run("curl", "-sS", "--fail-with-body", "-u", login, *options).stdout)

    def publish(title):
        curl("-d", title, f"{EVENTS}?kind=turn_done")
        return [event["title"] for event in curl(EVENTS)["events"]]

    try:
        vm.run("rm", "-rf", FOLDER)
        serve(vm)
        login = ":" + vm.run(UNIT, "user", "add", "owner", "--all", "--data", FOLDER).stdout.strip()
        assert publish("First") == ["First"]

        vm.systemctl("stop", UNIT)
        vm.run("python3", "-c", SPOIL_AN_INDEX, f"{FOLDER}/relay.sqlite3", user=ACCOUNT)
        vm.systemctl("start", UNIT)
        assert publish("Repaired") == ["First", "Repaired"] and "was damaged" in vm.log(UNIT)

        vm.systemctl("stop", UNIT)
        vm.start_postgresql()
        create = (
            "-c",
            f'CREATE ROLE "{ACCOUNT}" LOGIN',
            "-c",
            f'CREATE DATABASE "{ACCOUNT}" OWNER "{ACCOUNT}"',
        )
        vm.run("psql", *create, user="postgres")
        vm.run(UNIT, "migrate", "--data", FOLDER, "--database", DATABASE, user=ACCOUNT)
        serve(vm, "--database", DATABASE)
        assert publish("Moved") == ["First", "Repaired", "Moved"]
        assert curl(f"{URL}/healthz") == {"status": "ok"}
        metrics = vm.run("curl", "-sS", f"{URL}/metrics").stdout
        assert "k230_push_relay_events_accepted_total 1.0" in metrics
        vm.run("systemd-analyze", "security", "--threshold=20", UNIT)
    finally:
        vm.run("systemctl", "stop", UNIT, "postgresql@*", check=False)
        vm.run("rm", "-rf", FOLDER, f"/etc/systemd/system/{UNIT}.service.d")
        vm.systemctl("daemon-reload")


def test_the_manuals_unit_serves_a_private_inbox(vm):
    name = "relay-from-the-manual"
    path = f"/etc/systemd/system/{name}.service"
    try:
        vm.systemctl("stop", UNIT)
        vm.run("rm", "-rf", FOLDER)
        # The emulated processor can need longer to start than systemd's default allows.
        vm.write(path, blocks("docs/relay.md", "ini")[0] + "[Service]\nTimeoutStartSec=300\n")
        vm.systemctl("daemon-reload")
        vm.systemctl("start", name)
        token = vm.run(UNIT, "user", "add", "me", "--data", FOLDER).stdout.strip()
        curl = ("curl", "-sS", "--fail-with-body", "-u", f":{token}")
        vm.run(*curl, "-d", "Hello", f"{EVENTS}?kind=turn_done")
        assert [e["title"] for e in json.loads(vm.run(*curl, EVENTS).stdout)["events"]] == ["Hello"]
    finally:
        vm.run("systemctl", "stop", name, check=False)
        vm.run("rm", "-rf", FOLDER, path)
        vm.systemctl("daemon-reload")
