import copy
import os
from contextlib import ExitStack

import pytest

from tools.lab.chain import Chain
from tools.lab.release import ReleasedLab


@pytest.fixture
def make_chain(lab):
    with ExitStack() as proxies:
        yield lambda **options: Chain(lab, proxies, **options)
    assert not [name for name, log in lab.logs().items() if "Traceback" in log]


@pytest.fixture
def chain(make_chain):
    return make_chain()


@pytest.fixture
def release(lab):
    """The same lab, in which every `k230-` command is the last release's."""
    if not os.path.isdir(os.environ.get("K230_RELEASE", "")):
        pytest.skip("see scripts/unpack-release")
    with ReleasedLab() as released:
        view = copy.copy(lab)
        view.env = lab.env | {name: released.env[name] for name in ("PATH", "PYTHONPATH")}
        yield view
