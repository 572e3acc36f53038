import re
import time

import pytest

from tools.lab import THIS_PROCESS, Broker, pin
from tools.lab.shade import Person, Shade


@pytest.fixture
def hour():
    """The local time at which a test starts. From noon, no test lasts into another day."""
    return 12


@pytest.fixture
def lab(lab, hour):
    """The lab and this process are in a time zone in which that hour has just begun."""
    now = time.gmtime()
    west = 60 * (now.tm_hour - hour) + now.tm_min
    lab.env["TZ"] = f"LAB{'-' if west < 0 else '+'}{abs(west) // 60}:{abs(west) % 60:02}"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", lab.env["TZ"])
        time.tzset()
        yield lab
    time.tzset()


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
