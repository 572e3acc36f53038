import pytest

from tools.lab import Broker
from tools.lab.app import App


@pytest.fixture
def broker(lab, bus, mailer):
    """This process is not pinned, so it is an ordinary app."""
    yield Broker(lab, pins={mailer.path: {"id": "mail", "name": "Mail"}}, dbus=True)
    assert "Traceback" not in lab.log("broker")


@pytest.fixture
def app(bus, broker):
    with App(bus) as app:
        yield app
