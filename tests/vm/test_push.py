"""Relay, ntfy and agent on the guest's loopback, the two of ours under their shipped units."""

from . import system

NTFY, RELAY = "http://127.0.0.1:2586", "http://127.0.0.1:8230"
DATA = ("--data", "/var/lib/k230-push-relay")


def test_a_push_reaches_the_broker(vm):
    vm.write("/etc/ntfy-test.yml", "listen-http: 127.0.0.1:2586\n")
    vm.spawn("push-service", "ntfy", "serve", "--config", "/etc/ntfy-test.yml", user="stranger")
    serve = " ".join(["k230-push-relay", *system.SHIPPED["k230-push-relay"]["arguments"]])
    options = f"--push-service {NTFY} --allow-endpoint {NTFY}"
    vm.override("k230-push-relay", f"[Service]\nExecStart=\nExecStart={serve} {options}\n")
    vm.write("/root/push-key", bytes(range(1, 33)), mode=0o600)
    vm.override("k230-push-agent", "[Service]\nLoadCredential=push-key:/root/push-key\n")
    vm.systemctl("start", "k230-push-relay", "k230-push-agent")

    token = vm.run("k230-push-relay", "user", "add", "owner", "--all", *DATA).stdout.strip()
    vm.run("k230-push-agent", "enable", RELAY, "--no-wait", input=token, user="shell", check=False)
    vm.wait_for(
        lambda: (
            vm.run("k230-push-agent", "status", user="shell", check=False).stdout[:6] == "Active"
        ),
        "the enrolment",
    )
    events = f"{RELAY}/api/plugins/mobile-push/events"
    vm.run("curl", "--fail", "-H", f"Authorization: Bearer {token}", "-d", "Pushed", events)

    assert vm.event("Pushed")["source"] == "Push"
    assert "push.key" not in vm.run("ls", "/var/lib/k230-notifications").stdout
    vm.systemctl("stop", "k230-push-relay", "k230-push-agent", "push-service")
