"""as_script.py MODULE [ARG...]: like `python -m`, but in a way that the broker can pin."""

import runpy
import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).parents[1])
runpy.run_module(sys.argv.pop(1), run_name="__main__")
