import pytest

from .handheld import Handheld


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
