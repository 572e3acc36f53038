import re

import pytest

from tests.lab import THIS_PROCESS, Broker, pin
from tests.lab.shade import Person, Shade


@pytest.fixture
def broker(lab, bus):
    return Broker(lab, pins={THIS_PROCESS: pin("Mail", "mail-unread")}, dbus=True)


@pytest.fixture
def person(sway, bus):
    return Person(sway, bus)


@pytest.fixture
def shade(lab, broker, person):
    shade = Shade(lab)
    yield shade
    assert shade.process.poll() is None
    # GTK itself complains when a screen reader asks about a window that has just gone.
    complaints = re.findall("Traceback|CRITICAL(?!.*gtk_container_forall)", lab.log("shade"))
    assert complaints == []
