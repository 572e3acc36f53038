"""Starts a pytest-xdist worker as a script, which the broker can pin. It cannot pin `python -c`."""

import sys

exec(sys.argv[-1])
