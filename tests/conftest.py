import pytest
from hypothesis import HealthCheck, settings

from tests.lab import Bus, Lab, Sway

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture
def lab():
    with Lab() as lab:
        yield lab
        # pytest shows this only for a test that failed.
        for name, text in lab.logs().items():
            print(f"--- {name}\n{text[-4000:]}")


@pytest.fixture
def sway(lab):
    return Sway(lab)


@pytest.fixture
def bus(lab):
    return Bus(lab)
