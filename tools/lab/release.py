"""The last release beside this tree, so that one run measures both."""

import os
import sys
import tomllib
from pathlib import Path

from .session import Lab

LAUNCHER = """#!{python}
import sys
from {module} import {function}
sys.exit({function}())
"""


def release_tree():
    tree = Path(os.environ["K230_RELEASE"])
    assert tree.is_dir(), "run scripts/unpack-release first"
    return tree


class ReleasedLab(Lab):
    """A lab in which every `k230-` command is the release's."""

    def __init__(self, runtime=None):
        super().__init__(runtime)
        project = tomllib.loads((release_tree() / "pyproject.toml").read_text())["project"]
        for program, entry_point in project["scripts"].items():
            module, function = entry_point.split(":")
            text = LAUNCHER.format(python=sys.executable, module=module, function=function)
            self.write(f"release/{program}", text).chmod(0o755)
        self.env["PATH"] = f"{self.root / 'release'}{os.pathsep}{self.env['PATH']}"
        self.env["PYTHONPATH"] = str(release_tree() / "src")


LABS = {"release": ReleasedLab, "this tree": Lab}
