import shlex
import sys

import pytest
from hypothesis import HealthCheck, settings

from tools.lab import Bus, Lab, Sway
from tools.lab.docs import CHECKOUT

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(specs):
    for spec in specs:
        spec.python = shlex.join([sys.executable, str(CHECKOUT / "tools/lab/worker.py")])


def pytest_collection_modifyitems(items):
    """Every process that a test starts belongs to a lab, so `make test-fast` leaves those out."""
    for item in items:
        if "lab" in item.fixturenames:
            item.add_marker("server")


@pytest.fixture
def lab():
    with Lab() as lab:
        yield lab


@pytest.fixture
def sway(lab):
    return Sway(lab)


@pytest.fixture
def bus(lab):
    return Bus(lab)
