import pytest

from tools.lab import THIS_PROCESS, Broker, pin


@pytest.fixture
def broker(lab):
    return Broker(lab, pins={THIS_PROCESS: pin("Tests")})


@pytest.fixture
def cli(lab):
    return lambda *words, **options: lab.run("k230-notifications", *words, **options)
