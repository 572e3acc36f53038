import os
import time
from unittest import mock

import pytest

from tools.lab import Broker


@pytest.fixture
def zone():
    """Starts in UTC. Call it to change the local zone."""

    def change(name):
        os.environ["TZ"] = name
        time.tzset()

    with mock.patch.dict(os.environ):
        change("UTC")
        yield change
    time.tzset()


@pytest.fixture
def broker(lab):
    """With no trust file, so that it pins the manager that is installed beside it."""
    return Broker(lab)
