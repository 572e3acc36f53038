import contextlib

import pytest

from .handheld import Handheld


def pytest_exception_interact(node):
    if machine := getattr(node, "funcargs", {}).get("booted"):
        with contextlib.suppress(AssertionError):  # the screen may be off
            machine.screenshot(f"failed-{node.originalname}.png")


@pytest.fixture(scope="session")
def booted():
    with Handheld() as handheld:
        handheld.install()
        yield handheld


@pytest.fixture
def vm(booted):
    """The one machine that all tests share, with no dismissible event in its history."""
    booted.request("dismiss-all")
    booted.request("clear-missed")
    yield booted
    # pytest shows this only for a test that failed. Just after the clock is set, it may be empty.
    options = ("--lines=60", "--output=short-monotonic", "--unit=k230-*", "--unit=shell*")
    print(booted.run("journalctl", *options, check=False).stdout)
