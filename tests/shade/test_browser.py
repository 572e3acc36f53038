"""The command that Sway is given for a link."""

import pytest

from tools.lab import wait_for

URL = "https://example.org/a%20b?c='$HOME'&d=%u;e"
OPEN = "import sys, k230_notifications.shade.clients.browser as b; b.open_in_browser(sys.argv[1])"


@pytest.mark.parametrize(
    ("arguments", "received"),
    [("--url=%u", [f"--url={URL}"]), ("-title %c %U", ["-title", "My Browser", URL]), ("", [URL])],
)
def test_the_field_codes_of_its_exec_line_are_expanded(lab, sway, arguments, received):
    program = lab.write("browser", "#!/bin/sh\nprintf '%s\\n' \"$@\" >~/part && mv ~/part ~/opened")
    program.chmod(0o755)
    entry = f"[Desktop Entry]\nType=Application\nName=My Browser\nExec={program} {arguments}\n"
    lab.write(".local/share/applications/b.desktop", entry)
    lab.write(".config/mimeapps.list", "[Default Applications]\nx-scheme-handler/https=b.desktop\n")
    lab.run("python", "-c", OPEN, URL)
    wait_for((lab.root / "opened").exists, "the browser")
    assert (lab.root / "opened").read_text().splitlines() == received
