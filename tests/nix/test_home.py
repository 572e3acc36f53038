"""Tests our home-manager module, under home-stand-in.nix or the checkout in $HOME_MANAGER."""

import os
import re
from pathlib import Path

import pytest

from k230_notifications.cli import user_units

OPTION = "services.handheld-notifications"
OWNER = '{ home = { username = "owner"; homeDirectory = "/home/owner"; stateVersion = "25.05"; }; }'


@pytest.fixture(scope="module")
def home(nix):
    def evaluate(module, function):
        modules = f"[ flake.homeManagerModules.default {{ {OPTION}.enable = true; }} {module} ]"
        if real := os.environ.get("HOME_MANAGER"):
            configuration = f"{{ imports = {modules} ++ [ {OWNER} ]; }}"
            evaluator = f'({nix.copy(real)} + "/modules")'
            made = f"import {evaluator} {{ inherit pkgs; configuration = {configuration}; }}"
        else:
            stand_in = f'({nix.copy(Path(__file__).parent)} + "/home-stand-in.nix")'
            made = f"import {stand_in} {{ inherit pkgs; modules = {modules}; }}"
        pkgs = "flake.nixosConfigurations.k230.pkgs.pkgsBuildBuild"
        return nix.value("", f"flake: let pkgs = {pkgs}; in ({function}) ({made})")

    return evaluate


def test_it_has_the_nixos_modules_options_but_for_the_systems_own(nix, home):
    names = f"made: builtins.attrNames made.options.{OPTION}"
    on_nixos = set(nix.value("nixosConfigurations.k230", names))
    assert on_nixos ^ set(home("", names)) == {"user", "session", "existingImage", "systemdTarget"}


def test_its_units_are_those_that_setup_writes(home):
    services = home(
        f"{{ {OPTION}.push.enable = true; }}", "made: made.config.systemd.user.services"
    )
    written = user_units.systemd_files(list(user_units.PARTS), Path("/bin"), "%S")
    for part in user_units.PARTS:
        settings = services[part]["Unit"] | services[part]["Service"]
        for key, value in re.findall(r"^(\w+)=(.*)", written[f"{part}.service"], re.MULTILINE):
            found = settings[key]
            found = " ".join(found) if isinstance(found, list) else str(found)
            assert re.sub(r"/nix/store/[^/]+(/bin/(?=kill))?", "", found) == value
        assert not {"ProtectSystem", "AmbientCapabilities"} & settings.keys()


def test_each_file_instantiates_and_the_triggers_are_pinned_by_their_script(home):
    found = home(
        "",
        f"""made: let files = made.config.xdg.configFile; in {{
          sources = map (name: "${{files."k230-notifications/${{name}}".source}}")
            [ "broker.toml" "trusted.json" "shade.toml" "shade.css" "triggers.toml" ];
          pin = made.config.{OPTION}.trusted.triggers.script;
          bus = made.config.xdg.dataFile."dbus-1/services/k230-notifications.service".text;
        }}""",
    )
    assert all(source.startswith("/nix/store/") for source in found["sources"])
    assert found["pin"].endswith("/bin/k230-triggers")
    assert "SystemdService=k230-notifications.service" in found["bus"]


def test_another_server_is_refused(home):
    messages = "made: map (a: a.message) (builtins.filter (a: !a.assertion) made.config.assertions)"
    try:
        told = "".join(home("{ services.mako.enable = true; }", messages))
    except AssertionError as error:  # the real home-manager aborts on a failed assertion
        told = str(error)
    assert "services.mako.enable = false" in told
