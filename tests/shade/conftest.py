import re

import pytest

from tools.lab import THIS_PROCESS, Broker, pin
from tools.lab.shade import Person, Shade


@pytest.fixture
def broker_config():
    """Make banners last longer than a test on a slow machine. Tests of expiry override this."""
    return 'banner_duration = "30s"'


@pytest.fixture
def shade_config():
    return ""


@pytest.fixture
def broker(lab, bus, broker_config):
    pins = {THIS_PROCESS: pin("Mail", "mail-unread")}
    return Broker(lab, pins=pins, config=broker_config, dbus=True)


@pytest.fixture
def person(sway, bus):
    return Person(sway, bus)


@pytest.fixture
def shade(lab, broker, person, shade_config):
    shade = Shade(lab, config=shade_config)
    yield shade
    assert shade.process.poll() is None
    assert re.findall("Traceback|CRITICAL", lab.log("shade")) == []
