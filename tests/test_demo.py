"""`make demo`, which the README offers first."""

import sys

from tools.lab.docs import CHECKOUT


def test_it_runs_every_part_and_saves_its_pictures(lab):
    output = {"K230_OUTPUT": str(lab.root)}
    told = lab.run(sys.executable, "-m", "tools.demo", cwd=CHECKOUT, env=output, timeout=280).stdout
    for summary in ("Backup failed", "Take the tea out", "Build passed"):
        assert summary in told
    assert len(list(lab.root.glob("demo-*.png"))) == 4
