# Boots NixOS in a VM to check that the services start, that the broker recognises trusted programs
# behind Nix's wrappers, and that switching to a new configuration keeps the notifications.
{
  name = "handheld-notifications";
  globalTimeout = 3600;

  nodes.machine =
    { pkgs, ... }:
    {
      imports = [
        ../../board/qemu.nix
        ../../modules/relay.nix
        ./senders.nix
      ];

      environment.systemPackages = [ pkgs.libnotify ];
      users.users.stranger.isNormalUser = true;

      services.k230-push-relay.enable = true;
      services.handheld-notifications.push.enable = true;

      specialisation = {
        renamed.configuration.services.handheld-notifications.trusted.wrapped.name = "Renamed";
        restarted.configuration.systemd.services.k230-notifications.environment.GENERATION = "2";
      };
    };

  testScript = ''
    import json
    import shlex

    BUS = "DBUS_SESSION_BUS_ADDRESS=unix:path=/run/shell-bus/bus"

    def as_shell(command):
        return machine.succeed(f"runuser -u shell -- env {BUS} sh -c {shlex.quote(command)}")

    def emit(sender, summary):
        request = json.dumps({"operation": "emit", "summary": summary})
        as_shell(f"echo {shlex.quote(request)} | {sender}")

    def sources():
        reply = as_shell("""echo '{"operation":"history"}' | wrapped-socat""")
        return {event["summary"]: event["source"] for event in json.loads(reply)["events"]}

    def switch(name):
        machine.succeed(f"/run/booted-system/specialisation/{name}/bin/switch-to-configuration test")

    with subtest("every part starts"):
        machine.wait_for_unit("multi-user.target", timeout=1800)
        for part in ("notifications", "shade", "triggers", "push-agent.socket", "push-relay"):
            machine.wait_until_succeeds(f"systemctl is-active k230-{part}", timeout=600)

    with subtest("senders are told apart"):
        emit("wrapped-socat", "from-wrapped")
        emit("script-sender", "from-script")
        machine.succeed("systemctl start unit-sender")
        machine.succeed("k230-notifications emit from-root")
        as_shell("k230-notifications emit from-anyone")
        as_shell("notify-send --app-name Mail from-app")
        expected = {
            "from-wrapped": "wrapped",
            "from-script": "script",
            "from-unit": "unit",
            "from-root": "System",
            "from-anyone": "Unknown source",
            "from-app": "Mail (unverified)",
        }
        assert expected.items() <= sources().items(), sources()

    with subtest("another user is refused"):
        machine.fail("runuser -u stranger -- k230-notifications history")

    with subtest("the broker is hardened"):
        machine.succeed("systemd-analyze security --threshold=20 k230-notifications")

    with subtest("a changed pin takes effect"):
        switch("renamed")

        def is_renamed(_):
            emit("wrapped-socat", "after-switch")
            return sources()["after-switch"] == "Renamed"

        retry(is_renamed)

    with subtest("a switch that restarts the broker keeps the history"):
        main_pid = "systemctl show --property=MainPID k230-notifications"
        before = machine.succeed(main_pid)
        switch("restarted")
        assert machine.succeed(main_pid) != before
        assert expected.keys() <= sources().keys(), sources()
  '';
}
