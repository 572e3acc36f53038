import pytest

from tools.lab import Broker
from tools.lab.app import App


@pytest.fixture
def broker(lab, bus, mailer):
    """This process is not pinned, so it is an ordinary app. Banners outlast a stalled test."""
    pins = {mailer.path: {"id": "mail", "name": "Mail"}}
    broker = Broker(lab, pins=pins, config='banner_duration = "5m"', dbus=True)
    bus.wait_for_server()  # the broker answers on its socket first if the bus is slow
    yield broker
    assert "Traceback" not in lab.log("broker")


@pytest.fixture
def app(bus, broker):
    with App(bus) as app:
        yield app
