import pytest
from hypothesis import HealthCheck, settings

from tools.lab import Bus, Lab, Sway

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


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
