"""The flake's outputs evaluate, and the packages stay free of heavy dependencies such as GTK."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tools.lab.docs import CHECKOUT, blocks

WORKSTATIONS = ["x86_64-linux", "aarch64-linux"]
DERIVATIONS = "builtins.mapAttrs (_: each: each.drvPath)"


def named(pattern, graph):
    return sorted(name for name in graph if re.match(pattern, name))


def disallowed(nix, path):
    attributes = json.loads(nix.derivation(path)["env"]["__json"])
    return attributes["outputChecks"]["out"]["disallowedRequisites"]


def parses(parser, text):
    """Fails the test if `text` is not valid Nix. `with scope` excuses undefined variables."""
    result = parser.run("eval", "--expr", f"scope: with scope; (\n{text}\n)")
    return result.returncode == 0 or pytest.fail(result.stderr)


@pytest.fixture(scope="module")
def packages(nix):
    return nix.value("packages.x86_64-linux", DERIVATIONS)


def test_every_file_parses(parser):
    files = subprocess.check_output(["git", "ls-files", "*.nix"], cwd=CHECKOUT, text=True).split()
    assert "flake.nix" in files
    for file in files:
        assert parses(parser, (CHECKOUT / file).read_text()), file


@pytest.mark.parametrize("page", ["README.md", "docs/nixos.md", "docs/relay.md"])
def test_the_manuals_examples_parse(parser, page):
    assert all(parses(parser, example) for example in blocks(page, "nix"))


@pytest.mark.parametrize("system", [*WORKSTATIONS, "riscv64-linux"])
def test_each_system_has_native_packages_and_the_boards(nix, system):
    describe = "builtins.mapAttrs (_: p: builtins.seq p.drvPath p.stdenv.hostPlatform.system)"
    for name, host in nix.value(f"packages.{system}", describe).items():
        assert host == ("riscv64-linux" if name.startswith("handheld-") else system), name


@pytest.mark.parametrize("system", WORKSTATIONS)
def test_checks_shells_and_the_formatter_instantiate(nix, system):
    checks = nix.value(f"checks.{system}", DERIVATIONS)
    assert {"broker", "unit-tests", "module", "cross-closure", "vm"} <= checks.keys()
    assert nix.value(f"devShells.{system}", DERIVATIONS)["default"].endswith(".drv")
    assert nix.value(f"formatter.{system}.drvPath").endswith(".drv")
    if system == "x86_64-linux":
        assert named("k230-notifications-.*riscv64", nix.graph(checks["vm-riscv64"]))


def test_the_unit_tests_check_names_tests_that_exist():
    paths = re.findall(r"^ +(tests/\S+)", (CHECKOUT / "tests/nix/unit-tests.nix").read_text(), re.M)
    assert paths and [path for path in paths if not (CHECKOUT / path).exists()] == []


def test_the_overlay_has_each_package(nix, packages):
    names = nix.value("overlays.default", "overlay: builtins.attrNames (overlay { } { })")
    assert sorted(names) == sorted(name for name in packages if name.startswith("handheld-"))


def test_the_broker_has_few_derivations_and_nothing_of_x_or_the_other_parts(nix, packages):
    path = packages["handheld-notifications"]
    graph = nix.graph(path)
    assert named(r"gtk\+?\d|sway|.*-(aiohttp|cryptography|python-xlib)-", graph) == []
    for_the_board = named(".*riscv64", graph)
    assert 20 < len(for_the_board) <= 40, for_the_board
    assert named("(?i)libx(?!crypt|ml)|xorg|xcb|systemd", for_the_board) == []
    assert any("-libx11-" in each for each in disallowed(nix, path))


@pytest.mark.parametrize(
    ("part", "library"), [("shade", r"gtk\+?3"), ("shade", "gtk4"), ("push", "aiohttp")]
)
def test_a_heavy_library_is_neither_built_nor_allowed_in(nix, packages, part, library):
    path = packages[f"handheld-notifications-{part}"]
    assert named(rf"(.*-)?({library}|cups|avahi)-.*riscv64", nix.graph(path)) == []
    assert any(re.search(f"-{library}-", each) for each in disallowed(nix, path))


@pytest.mark.parametrize("part", ["", "-shade", "-triggers", "-push", "-all"])
def test_no_wrapper_changes_path_or_names_the_build_machines_programs(nix, packages, part):
    attributes = json.loads(
        nix.derivation(packages[f"handheld-notifications{part}"])["env"]["__json"]
    )
    script = attributes["postFixup"]
    assert "wrapPythonPrograms" not in script and not re.search(r"\bPATH\b", script)
    named_paths = re.findall(r"/nix/store/\w+-([^/\s:']+)", script)
    assert bool(named_paths) == (part in ("-shade", "-all"))
    assert [each for each in named_paths if not re.search("riscv64|icon-theme|fonts", each)] == []


@pytest.mark.parametrize("part", ["", "-shade", "-triggers", "-push", "-all"])
def test_no_package_is_built_from_or_may_keep_xwayland(nix, packages, part):
    path = packages[f"handheld-notifications{part}"]
    assert named("xwayland", nix.graph(path)) == []
    assert any("-xwayland-" in each for each in disallowed(nix, path))


def test_no_library_passes_a_build_tool_on_to_the_board(nix):
    """Nix records a propagated build tool in the library's output, so the board would get it."""
    libraries = """package: map
      (each: {
        inherit (each) name;
        host = each.stdenv.hostPlatform.system;
        tools = map (tool: tool.name)
          (each.propagatedNativeBuildInputs or [ ] ++ each.depsBuildBuildPropagated or [ ]);
      })
      (package.library.pythonModule.pkgs.requiredPythonModules package.dependencies)"""
    found = nix.value("packages.x86_64-linux.handheld-notifications-all", libraries)
    names = [each["name"] for each in found]
    assert len(named(".*-aiohttp-", names)) == 1  # two builds of aiohttp would collide
    assert named(".*-aiodns-", names) == []
    assert [each for each in found if each["tools"] or each["host"] != "riscv64-linux"] == []


def test_the_closure_check_names_a_program_for_another_processor(lab):
    ours = Path(sys.executable).read_bytes()[:64]
    sparc = ours[:18] + bytes([2, 0]) + ours[20:]
    lab.write("store/library/lib/ours.so", ours)
    lab.write("store/fonts/font.ttf", "no code")
    theirs = lab.write("store/tool/bin/theirs", sparc)

    def check(*names):
        paths = "".join(f"{lab.root}/store/{name}\n" for name in names)
        script = CHECKOUT / "tests/nix/foreign_code.py"
        return lab.run(sys.executable, script, sys.executable, input=paths, check=False)

    assert check("library", "fonts").returncode == 0
    refused = check("library", "fonts", "tool")
    assert (refused.returncode, refused.stderr.splitlines()[1:]) == (1, [str(theirs)])


def test_the_example_system_has_sway_without_xwayland(nix):
    graph = nix.graph(nix.value("nixosConfigurations.k230.config.system.build.toplevel.drvPath"))
    for wanted in ("sway-unwrapped", "k230-notifications", "k230-shade", "k230-triggers"):
        assert named(f"{wanted}.*riscv64", graph)
    assert named("xwayland", graph) == []
    assert named("(s6|execline)-.*riscv64", graph) == []  # s6 and execline fail to cross-build
