import json
import os
import subprocess
from pathlib import Path

import pytest

from tools.lab.docs import CHECKOUT

FOLDER = Path(os.environ["K230_CACHE"], "nix")


class Nix:
    """Runs `nix` offline with a private store, to evaluate expressions without building them."""

    def use(self, nixpkgs):
        """Sets the nixpkgs to evaluate against.

        The tree is copied into the store once. Otherwise Nix would copy it for each evaluation.
        """
        self._nixpkgs = f"path:{self._prefetch(nixpkgs)['storePath']}"

    def copy(self, folder):
        """Copies `folder` into the store, and returns a pure Nix expression for the copy's path."""
        fetched = self._prefetch(folder)
        tree = f'type = "path"; path = "{fetched["storePath"]}"; narHash = "{fetched["hash"]}";'
        return f"(builtins.fetchTree {{ {tree} }}).outPath"

    def _prefetch(self, folder):
        fetched = self.run("flake", "prefetch", "--json", f"path:{folder}")
        assert fetched.returncode == 0, fetched.stderr
        return json.loads(fetched.stdout)

    def run(self, *arguments):
        options = ["--extra-experimental-features", "nix-command flakes", "--offline"]
        options += ["--store", FOLDER / "store", "--option", "build-users-group", ""]
        options += ["--option", "flake-registry", ""]
        options += ["--option", "allow-import-from-derivation", "false"]
        environment = os.environ | {"XDG_CACHE_HOME": str(FOLDER / "cache")}
        command = [FOLDER / "nix", *options, *arguments]
        return subprocess.run(command, capture_output=True, text=True, env=environment)

    def value(self, attribute, function="x: x"):
        options = ["--no-write-lock-file", "--override-input", "nixpkgs", self._nixpkgs]
        output = f"git+file://{CHECKOUT}#.{attribute}"
        result = self.run("eval", "--json", output, *options, "--apply", function)
        assert result.returncode == 0, result.stderr
        assert "evaluation warning" not in result.stderr
        return json.loads(result.stdout)

    def derivation(self, path):
        return json.loads(self.run("derivation", "show", f"{path}^*").stdout)[path]

    def graph(self, path):
        """The names of all the derivations and sources needed to build the derivation at `path`."""
        paths = self.run("path-info", "--recursive", "--derivation", path).stdout.split()
        assert path in paths
        return {Path(each).name.partition("-")[2].removesuffix(".drv") for each in paths}

    def system(self, modules, function):
        """Adds `modules` to the example NixOS system, and applies `function` to its `config`."""
        extended = f"(system.extendModules {{ modules = [ {modules} ]; }}).config"
        return self.value("nixosConfigurations.k230", f"system: ({function}) {extended}")


@pytest.fixture(scope="session")
def parser():
    return Nix()


@pytest.fixture(scope="session")
def nix(parser):
    if not (nixpkgs := os.environ["K230_NIXPKGS"]):
        pytest.skip("only parsed, not evaluated: give `make test-nix` a NIXPKGS=DIR")
    parser.use(nixpkgs)
    return parser
