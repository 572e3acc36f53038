import pytest

from tools.lab import THIS_PROCESS, Broker, PinnedSender, pin


@pytest.fixture
def mailer(lab):
    return PinnedSender(lab)


@pytest.fixture
def stranger(lab):
    """An executable that no pin names."""
    return PinnedSender(lab, "stranger")


@pytest.fixture
def pins(mailer):
    return {mailer.path: pin("Mail", "mail-unread"), THIS_PROCESS: pin("Tests")}


@pytest.fixture
def broker(lab, pins):
    yield Broker(lab, pins=pins)
    assert "Traceback" not in lab.log("broker")
