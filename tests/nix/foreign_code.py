"""Fails if a Nix closure holds an ELF file for a different processor than PROGRAM's.

Usage: foreign_code.py PROGRAM <STORE_PATHS
Scripts are not examined, because the programs that they name are in the closure too.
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
    # Symlinks are skipped: their targets are in the closure too, and are checked there.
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
