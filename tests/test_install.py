"""Installed outside the checkout, the broker works with no configuration, Sway or D-Bus."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tools.lab import wait_for
from tools.lab.docs import CHECKOUT

SHIPPED = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "src", "share"]


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_main_job(lab, source):
    project, target = lab.root / "project", lab.root / "installed"
    project.mkdir()
    lab.run("cp", "-r", *SHIPPED, project, cwd=CHECKOUT)
    # Offline: the build tool and the dependencies are the ones that the tests already have.
    pip, offline = (
        [sys.executable, "-m", "pip"],
        ["--no-deps", "--no-build-isolation", "--no-index"],
    )
    if source == "wheel":
        lab.run(*pip, "wheel", *offline, "--wheel-dir", lab.root, project)
        [requirement] = lab.root.glob("*.whl")
    else:
        commit = "git -c user.name=test -c user.email=test@example.invalid commit -m all"
        lab.run("sh", "-c", f"git init && git add . && {commit}", cwd=project)
        requirement = f"git+file://{project}"
    lab.run(*pip, "install", *offline, "--target", target, requirement)
    shutil.rmtree(project)

    for name in ("K230_NOTIFICATION_SOCKET", "DBUS_SESSION_BUS_ADDRESS"):
        del lab.env[name]
    lab.env |= {"PYTHONPATH": str(target), "PATH": f"{target}/bin{os.pathsep}{lab.env['PATH']}"}
    where = "import k230_notifications as package; print(package.__file__)"
    assert lab.run(sys.executable, "-c", where).stdout.startswith(str(target))
    lab.spawn("k230-notifications", "serve", cwd="/", stdin=subprocess.DEVNULL)
    wait_for(lambda: lab.run("k230-notifications", "emit", "Hi", check=False).stdout, "the broker")
    assert json.loads(lab.run("k230-notifications", "history").stdout)["count"] == 1

    package = target / "k230_notifications"
    for file in ("shade/style.css", "broker/dbus/introspection.xml", "py.typed"):
        assert (package / file).exists()
    assert list(package.glob("locale/pt/*/*.mo")) and list(target.glob("share/man/man1/*.1"))
