"""Turns the Nix option `trusted`, as JSON on standard input, into the broker's trusted.json."""

import json
import re
import subprocess
import sys
from pathlib import Path

OPTION = "services.handheld-notifications.trusted"


def key_of(pin_id: str, pin: dict[str, str]) -> str:
    if unit := pin.get("unit"):
        return f"unit:{unit}"
    option = f"{OPTION}.{pin_id}"
    if interpreter := pin.get("interpreter"):
        # Both paths go in as given, because the broker resolves them when it loads the file.
        # trusted.nix then runs `check-config`, which fails if the entry could match no process.
        return f"{interpreter} {pin['script']}"
    field = "executable" if pin.get("executable") else "script"
    command = ["k230-notifications", "pin-key", pin[field]]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode != 0:
        sys.exit(f"{option}.{field}: {found.stderr.strip()}")
    key = found.stdout.rstrip("\n")
    _, _, script = key.partition(" ")
    if script and asks_env_for_its_interpreter(Path(script)):
        sys.exit(
            f"{option}.{field}: {script} starts with `env`, so the build cannot know what will run"
            f" it; set {option}.interpreter"
        )
    return key


def asks_env_for_its_interpreter(script: Path) -> bool:
    return re.match(rb"#!\s*\S*/env\s", script.read_bytes()) is not None


def main() -> None:
    pins: dict[str, dict[str, str]] = {}
    for pin_id, pin in json.load(sys.stdin).items():
        key = key_of(pin_id, pin)
        if key in pins:
            sys.exit(f"{OPTION}.{pin_id} and {OPTION}.{pins[key]['id']} both pin {key}; remove one")
        pins[key] = {"id": pin_id, "name": pin["name"], "icon": pin.get("icon")}
    json.dump(pins, sys.stdout, indent=2)


if __name__ == "__main__":
    main()
