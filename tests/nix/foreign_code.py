"""foreign_code.py PROGRAM <PATHS: fails on code for another processor than PROGRAM's.

PATHS is a closure, so it also has whatever a wrapper or a script's first line names.
"""

import sys
from pathlib import Path

ELF_MAGIC = b"\x7fELF"
MACHINE_FIELD = slice(18, 20)


def machine_of(file):
    with file.open("rb") as opened:
        header = opened.read(MACHINE_FIELD.stop)
    return header[MACHINE_FIELD] if header.startswith(ELF_MAGIC) else None


def first_foreign_file(path, native):
    # A link's target is in the closure too, and is reported under its own name.
    files = (each for each in (path, *path.rglob("*")) if each.is_file() and not each.is_symlink())
    return next((file for file in files if machine_of(file) not in (None, native)), None)


def main():
    native = machine_of(Path(sys.argv[1]))
    paths = map(Path, sys.stdin.read().split())
    if foreign := [str(file) for path in paths if (file := first_foreign_file(path, native))]:
        advice = "The closure holds the build machine's code. `nix why-depends` shows why:"
        sys.exit("\n".join([advice, *foreign]))


if __name__ == "__main__":
    main()
