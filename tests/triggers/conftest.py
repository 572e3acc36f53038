import os
import time
from unittest import mock

import pytest

from tools.lab import Broker


@pytest.fixture
def zone():
    """Set the local time zone to UTC, and yield a function that changes it."""

    def change(name):
        os.environ["TZ"] = name
        time.tzset()

    with mock.patch.dict(os.environ):
        change("UTC")
        yield change
    time.tzset()


@pytest.fixture
def broker(lab):
    """A broker with no trust file, so that it trusts the k230-triggers installed beside it."""
    return Broker(lab)
