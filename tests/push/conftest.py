import copy
import os
from contextlib import ExitStack

import pytest

from tools.lab.chain import Chain


@pytest.fixture
def make_chain(lab):
    with ExitStack() as proxies:
        yield lambda **options: Chain(lab, proxies, **options)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]


@pytest.fixture
def chain(make_chain):
    return make_chain()


@pytest.fixture
def ntfy_chain(make_chain):
    return make_chain(ntfy=True)


@pytest.fixture(params=["direct", "ntfy"])
def either_chain(request, make_chain):
    return make_chain(ntfy=request.param == "ntfy")


@pytest.fixture
def release(lab):
    """Given an environment variable with an old release's path, returns a lab that runs it."""

    def view_of(variable):
        if not os.path.isdir(tree := os.environ.get(variable, "")):
            pytest.skip("see scripts/unpack-release")
        view = copy.copy(lab)
        view.env = lab.env | {"PYTHONPATH": f"{tree}/src"}
        return view

    return view_of
