"""The arrows between packages point one way."""

import ast
import importlib.util
import sys

import pytest

from tools.lab.docs import CHECKOUT

SOURCE, PROJECT = CHECKOUT / "src", "k230_notifications"
IO = {"asyncio", "cairo", "dbus_fast", "gi", "os", "pywayland", "socket", "subprocess"}
IO |= {"time", f"{PROJECT}.base.wall_timer"}


def imports_under(folder):
    """Each file's path with each module that it imports."""
    paths = sorted((SOURCE / PROJECT / folder).rglob("*.py"))
    assert paths
    for path in paths:
        package = ".".join(path.parent.relative_to(SOURCE).parts)
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                yield from ((path.name, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                module = importlib.util.resolve_name(
                    "." * node.level + (node.module or ""), package
                )
                yield from ((path.name, f"{module}.{alias.name}") for alias in node.names)


def within(module, packages):
    return any(f"{module}.".startswith(f"{package}.") for package in packages)


def strays(folder, allowed):
    ours = [f"{PROJECT}.{each}" for each in (*allowed, "__version__", folder.replace("/", "."))]
    found = imports_under(folder)
    return [each for each in found if within(each[1], [PROJECT]) and not within(each[1], ours)]


def test_wire_needs_only_the_standard_library():
    allowed = [*sys.stdlib_module_names, f"{PROJECT}.wire"]
    assert [each for each in imports_under("wire") if not within(each[1], allowed)] == []


@pytest.mark.parametrize("part", ["base", "broker", "shade", "triggers", "push"])
def test_a_part_imports_no_other(part):
    assert strays(part, ["wire", "base"]) == []


@pytest.mark.parametrize("model", ["broker/model", "shade/model"])
def test_a_model_imports_no_toolkit_socket_or_clock(model):
    assert [each for each in imports_under(model) if within(each[1], IO)] == []
    assert strays(model, ["wire", "base"]) == []
