import pytest

from tests.lab.push_service import PushService
from tests.lab.relay import Relay
from tests.lab.subscriber import Subscriber


@pytest.fixture
def service():
    with PushService() as service:
        yield service


@pytest.fixture
def relay(lab, service):
    yield Relay(lab, service.url)
    assert "Traceback" not in lab.log("relay")


@pytest.fixture
def device(relay, service):
    return Subscriber(relay, service).enrol()
