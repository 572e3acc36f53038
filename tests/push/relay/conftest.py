import asyncio
import contextlib

import pytest

from k230_notifications.push.relay.store.places import Database, Folder
from tools.lab import Lab
from tools.lab.postgres import Postgres
from tools.lab.push_service import PushService
from tools.lab.relay import Relay
from tools.lab.relay_rules import Rules
from tools.lab.subscriber import Subscriber


@pytest.fixture(scope="package")
def postgres():
    with Lab() as lab:
        server = Postgres(lab)
        yield server
        server.stop()


@pytest.fixture
def service():
    with PushService() as service:
        yield service


@pytest.fixture
def engine():
    """The database engine. A test overrides this fixture by parametrizing `engine`."""
    return "sqlite"


@pytest.fixture
def database(request, engine):
    return request.getfixturevalue("postgres").new_database() if engine == "postgresql" else None


@pytest.fixture
def relay(lab, service, database):
    yield Relay(lab, service.url, database=database)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]


@pytest.fixture
def device(relay, service):
    return Subscriber(relay, service).enrol()


@pytest.fixture
def rules(tmp_path, database):
    place = Database(database) if database else Folder(tmp_path)
    stack = contextlib.AsyncExitStack()
    with asyncio.Runner() as runner:
        yield Rules(runner, runner.run(stack.enter_async_context(place.opened(create=True))))
        runner.run(stack.aclose())
