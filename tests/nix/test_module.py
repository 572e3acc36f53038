"""Tests the units and files that the NixOS modules generate, and the settings that they refuse."""

import json
import re
import sys
import tomllib

import pytest

from tests.vm import system
from tools.lab.docs import CHECKOUT, blocks

OPTION = "services.handheld-notifications"
UNITS = """config: with builtins; let inherit (config.systemd) units; in
  mapAttrs (_: unit: unit.text)
    (removeAttrs units (filter (name: match "k230-.*" name == null) (attrNames units)))"""
FAILURES = "config: map (a: a.message) (builtins.filter (a: !a.assertion) config.assertions)"
# Unit keys that hold an installation's own paths, so `service_lines` leaves them out.
ITS_OWN = {"Environment", "ExecStart", "ExecReload"}


def service_lines(text):
    lines = re.findall(r"^\[Service\]\n(.*?)(?=^\[|\Z)", text, re.MULTILINE | re.DOTALL)[0]
    pairs = (line.partition("=")[::2] for line in lines.splitlines() if line)
    return sorted((key, value) for key, value in pairs if key not in ITS_OWN and key[:2] != "X-")


@pytest.fixture(scope="module")
def units(nix):
    return nix.system("", UNITS)


@pytest.mark.parametrize(
    "name", ["k230-notifications", "k230-shade", "k230-triggers", "k230-push-agent"]
)
def test_the_units_are_those_that_the_riscv64_machine_runs(units, name):
    generated = units[f"{name}.service"]
    assert service_lines(generated) == service_lines(system.units()[name])
    command = re.search(r"^ExecStart=(.*)", generated, re.MULTILINE)[1].replace('"', "")
    tested = re.search(r"^ExecStart=(.*)", system.units()[name], re.MULTILINE)[1]
    assert re.fullmatch(rf"/nix/store/\S+-riscv64-\S+/bin/{tested}", command)
    for variable, value in system.SESSION.items():
        assert f'"{variable}={value}"' in generated


def test_so_is_the_agents_socket(units):
    tested = system.sockets()["k230-push-agent"].partition("[Socket]")[2]
    assert set(tested.split()) <= set(units["k230-push-agent.socket"].split())
    assert "Requires=k230-push-agent.socket" in units["k230-push-agent.service"]


def test_a_change_of_pins_reloads_the_broker_and_restarts_nothing(nix, units):
    changed = nix.system(f'{{ {OPTION}.trusted.push.name = "Server"; }}', UNITS)
    name = "k230-notifications.service"
    difference = set(changed.pop(name).splitlines()) - set(units[name].splitlines())
    assert [line.partition("=")[0] for line in difference] == ["X-Reload-Triggers"]
    assert changed.items() <= units.items()


def test_parts_can_be_left_out(nix):
    off = "shade.enable = false; triggers.enable = false; dbus = false;"
    units = nix.system(f"{{ {OPTION} = {{ {off} }}; }}", UNITS)
    assert not {"k230-shade.service", "k230-triggers.service"} & units.keys()
    assert "--dbus" not in units["k230-notifications.service"]


def test_cues_get_their_rules_their_theme_and_a_system_wide_player(nix):
    module = """{ modulesPath, ... }: {
      imports = [ "${modulesPath}/profiles/minimal.nix" ];
      services.pipewire = { enable = true; systemWide = true; };
    }"""
    found = nix.system(
        f"({module})",
        f"""config: {{
          udev = config.services.udev.extraRules;
          polkit = config.security.polkit.extraConfig;
          theme = config.xdg.sounds.enable;
          group = config.users.groups.pipewire.members;
          inherit (config.{OPTION}.settings.cues) player;
        }}""",
    )
    chown = r'KERNEL=="k230::kbd_backlight", RUN\+="/nix/store/\S+-riscv64-\S+/bin/chown shell '
    assert re.search(chown, found.pop("udev"))
    assert 'subject.user == "shell"' in found.pop("polkit")
    assert found == {"theme": True, "group": ["shell"], "player": ["pw-play"]}


def test_a_cross_build_checks_each_file_with_the_build_machines_own_parser(nix):
    pin = f"({{ pkgs, ... }}: {{ {OPTION}.trusted.music.executable = pkgs.hello; }})"
    programs = {"broker.toml": "k230-notifications", "trusted.json": "k230-notifications"}
    programs |= {"shade.toml": "k230-shade", "triggers.toml": "k230-triggers"}
    programs |= {"push.toml": "k230-push-agent"}
    files = " ".join(map(json.dumps, programs))
    source = 'config.environment.etc."k230-notifications/${file}".source.drvPath'
    paths = nix.system(pin, f"config: map (file: {source}) [ {files} ]")
    for program, path in zip(programs.values(), paths, strict=True):
        derivation = nix.derivation(path)
        assert derivation["system"] == "x86_64-linux"
        assert "check-config" in json.dumps(derivation["env"])
        [checker] = [each for each in derivation["inputDrvs"] if f"-{program}-" in each]
        assert "riscv64" not in checker
    pins = json.loads(json.loads(nix.derivation(paths[1])["env"]["__json"])["pins"])
    assert re.search(r"-hello-riscv64-\S+/bin/hello$", pins["music"]["executable"])
    assert pins["triggers"]["unit"] == "k230-triggers.service"


def test_each_assertion_names_the_option_to_change(nix):
    mistakes = """{
      systemd.services.as-root.script = "true";
      systemd.services.shell-ui = { script = "true"; serviceConfig.User = "shell"; };
      services.handheld-notifications = {
        trusted = {
          empty = { };
          everything.unit = "shell.service";
          absent.unit = "absent.service";
          root.unit = "as-root.service";
          launcher.unit = "shell-ui.service";
        };
        push.distributor = true;
        session.busUnit = "no-bus.service";
        push.settings.topic = [ { url = "https://a.example/b"; token_file = "unlisted"; } ];
      };
    }"""
    told = nix.system(mistakes, FAILURES)
    options = ["trusted.empty", "trusted.everything.unit", "trusted.absent.unit"]
    options += ["trusted.root.unit", "session.busUnit", "push.settings"]
    options += ["trusted.launcher.unit", "push.distributor"]
    assert len(told) == len(options)
    for option in options:
        assert any(f"{OPTION}.{option}" in message for message in told), option
    assert f"{OPTION}.user" in nix.system(f'{{ {OPTION}.user = "root"; }}', FAILURES)[0]


def test_what_an_existing_image_must_give_up_is_named(nix):
    image = """({ pkgs, ... }: {
      systemd.services.shell-notifications.script = "true";
      systemd.services.shell-notification-dbus.script = "true";
      environment.systemPackages = [ (pkgs.writeShellScriptBin "k230-notifications" "") ];
    })"""
    told = nix.system(image, FAILURES)
    assert len(told) == 3
    for remedy in (
        "Remove systemd.services.shell-notifications.",
        "Remove systemd.services.shell-notification-dbus.",
        "Remove that package from environment.systemPackages.",
    ):
        assert any(remedy in message for message in told), remedy


def test_one_option_fits_the_existing_image(nix):
    image = f"""({{ pkgs, lib, ... }}: {{
      {OPTION} = {{
        existingImage = {{ enable = true; timerScript = pkgs.writeText "timer.py" ""; }};
        settings.rule = [ {{ app = "Own"; mute = true; }} ];
        LED
      }};
    }})"""
    parts = f"""config: let cfg = config.{OPTION}; in {{
      broker = cfg.settings; shade = cfg.shade.settings; triggers = cfg.triggers.settings;
      pin = cfg.trusted.timer; failures = ({FAILURES}) config;
    }}"""
    found = nix.system(image.replace("LED", ""), parts)
    # board/example.nix sets cues.led to the keyboard's backlight, which existingImage refuses.
    [failure] = found["failures"]
    assert f"{OPTION}.settings.cues.led" in failure
    shipped = tomllib.loads((CHECKOUT / "board/existing-image.toml").read_text())
    assert found["triggers"] == shipped["triggers"]
    assert shipped["shade"].items() <= found["shade"].items()
    assert found["broker"]["dnd_file"] == shipped["broker"]["dnd_file"]
    assert len(found["broker"]["rule"]) == len(shipped["broker"]["rule"]) + 1
    assert re.search(r"-pipewire-riscv64-\S+/bin/pw-play$", *found["broker"]["cues"]["player"])
    assert re.search(r"-python3-riscv64-\S+/bin/python3$", found["pin"]["interpreter"])
    mended = image.replace("LED", 'settings.cues.led = lib.mkForce "green:status";')
    assert nix.system(mended, FAILURES) == []


@pytest.mark.parametrize(
    ("database", "lines"),
    [
        ("createLocally = true;", ["postgresql:///k230-push-relay", "Wants=postgresql.target"]),
        (
            'url = "postgresql://relay@db/relay"; passwordFile = "/run/secrets/db";',
            ["--database-password-file", "LoadCredential=database-password:/run/secrets/db"],
        ),
    ],
    ids=["local", "remote"],
)
def test_the_relays_database(nix, database, lines):
    relay = f"{{ services.k230-push-relay = {{ enable = true; database = {{ {database} }}; }}; }}"
    config = f"(system.extendModules {{ modules = [ flake.nixosModules.relay {relay} ]; }}).config"
    both = f"config: [ (({FAILURES}) config) (({UNITS}) config) ]"
    function = f"flake: let system = flake.nixosConfigurations.k230; in ({both}) {config}"
    failures, units = nix.value("", function)
    assert failures == []
    assert all(line in units["k230-push-relay.service"] for line in lines)


def test_a_secret_cannot_enter_the_store(nix):
    secret = f'({{ pkgs, ... }}: {{ {OPTION}.push.keyFile = "${{pkgs.writeText "key" "k"}}"; }})'
    with pytest.raises(AssertionError, match=r"push\.keyFile"):
        nix.system(secret, UNITS)


def test_the_manuals_options_exist(nix):
    examples = [*blocks("README.md", "nix"), *blocks("docs/nixos.md", "nix")]
    modules = [re.sub(r"imports = .*?;", "", each) for each in examples if OPTION in each]
    assert len(modules) >= 3
    for module in modules:
        assert "k230-notifications.service" in nix.system(f"({module})", UNITS)


def make_pins(lab, pins):
    script = CHECKOUT / "modules/options/make_pins.py"
    return lab.run(sys.executable, script, input=json.dumps(pins), check=False)


def test_the_build_step_looks_behind_a_wrapper_or_fails(lab):
    script = lab.write("bin/.mail-wrapped", f"#!{sys.executable}\n")
    wrapper = lab.write("bin/mail", f'#!/bin/bash -e\nexec -a "$0" "{script}"  "$@" \n')
    [key] = json.loads(make_pins(lab, {"mail": {"name": "Mail", "script": str(wrapper)}}).stdout)
    assert re.fullmatch(rf"/\S+/python[\d.]+ {script}", key)

    for path in (lab.write("bin/notify.sh", "#!/bin/sh\nnotify-send hi\n"), "/bin/sh", "/absent"):
        refused = make_pins(lab, {"bad": {"name": "Bad", "executable": str(path)}})
        assert refused.returncode == 1 and f"{OPTION}.trusted.bad.executable" in refused.stderr


@pytest.mark.parametrize("first_line", ["#!/usr/bin/env python3", "#! /bin/env -S python3 -I"])
def test_a_script_that_would_get_the_build_machines_interpreter_fails_the_build(lab, first_line):
    script = lab.write("bin/.mail-wrapped", f"{first_line}\n")
    wrapper = lab.write("bin/mail", f'#!/bin/bash -e\nexec -a "$0" "{script}"  "$@" \n')
    for path in (script, wrapper):
        refused = make_pins(lab, {"mail": {"name": "Mail", "script": str(path)}})
        assert refused.returncode == 1
        assert f"{OPTION}.trusted.mail.script: {script} starts with `env`" in refused.stderr
