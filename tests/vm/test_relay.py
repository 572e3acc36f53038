"""The relay's database under its shipped unit: a folder, a repair, and the move to PostgreSQL."""

import json

from . import system

UNIT = ACCOUNT = "k230-push-relay"
URL = "http://127.0.0.1:8230"
EVENTS = f"{URL}/api/plugins/mobile-push/events"
FOLDER = "/var/lib/k230-push-relay"
DATABASE = f"postgresql:///{ACCOUNT}?host=/run/postgresql"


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
        vm.run(
            "dd", "if=/dev/zero", f"of={FOLDER}/relay.sqlite3", "bs=100", "count=1", "conv=notrunc"
        )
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
