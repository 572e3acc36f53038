"""The trust file, as people write it."""

import json
import os
import shutil
import sys

import pytest

from k230_notifications.base.program import Failure
from k230_notifications.broker.identity.pins import load_pins
from tools.lab import pin

MAIL = pin("Mail")


def load(lab, content):
    text = content if isinstance(content, str | bytes) else json.dumps(content)
    return load_pins(str(lab.write("trusted.json", text)))


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        (sys.executable, "is an interpreter"),
        ("/nix/store/x-python3-3.14/bin/python3.14", "is an interpreter"),
        ("/usr/bin/perl", "is an interpreter"),
        ("/bin/sh", "is a shell"),
        ("/bin/bash", "is a shell"),
        (shutil.which("k230-notifications"), "sends for anyone"),
        (f"{sys.executable} {shutil.which('k230-notifications')}", "sends for anyone"),
        (f"{sys.executable} /nix/store/x/bin/.k230-notifications-wrapped", "sends for anyone"),
        ("/usr/bin/notify-send", "sends for anyone"),
        ("/usr/bin/socat", "sends for anyone"),
        ("/usr/libexec/xdg-desktop-portal-gtk", "sends for anyone"),
        ("unit:user@1000.service", "whole session"),
        ("unit:system.slice", "whole session"),
        ("unit:", "not the name"),
        ("mailer", "a key is"),
        ("~/bin/mailer", "a key is"),
        ("/a /b /c", "a key is"),
        ("/a\0b", "null"),
    ],
)
def test_a_pin_that_would_trust_everything_is_refused(lab, key, reason):
    with pytest.raises(Failure, match=reason):
        load(lab, {key: MAIL})


def test_a_symlink_does_not_disguise_a_shell(lab):
    (lab.root / "mailer").symlink_to("/bin/sh")
    with pytest.raises(Failure, match="is a shell"):
        load(lab, {str(lab.root / "mailer"): MAIL})


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ({"/a": MAIL | {"trusted": True}}, "unknown key 'trusted'"),
        ({"/a": {"id": "a"}}, "name is missing"),
        ({"/a": {"id": "a", "name": None}}, "name must be text"),
        ({"/a": "Mail"}, "must be an object"),
        ({"/a": MAIL | {"name": "two\nlines"}}, "one line"),
        ({"/a": MAIL | {"name": "\ud800"}}, "half of a surrogate pair"),
        ({"/a": MAIL | {"name": "界" * 54}}, "160 bytes"),
        ({"/a": MAIL | {"icon": "/icon.png"}}, "not a path"),
        ({"/a": MAIL | {"id": "unknown"}}, "untrusted senders"),
        ({"/a": MAIL, "/b/../a": pin("Other")}, "same program"),
        ([], "one JSON object"),
        ('{"/a": {}, "/a": {}}', "appears twice"),
        ('{"/a": {},}', "not valid JSON"),
        ("", "not valid JSON"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_mistake_is_named(lab, content, reason):
    with pytest.raises(Failure, match=reason):
        load(lab, content)


def test_a_file_saved_on_windows_means_the_same(lab):
    text = json.dumps({"unit:backup": pin("Cópia")}, indent=2, ensure_ascii=False)
    assert load(lab, "\ufeff" + text.replace("\n", "\r\n")) == load(lab, text)
    assert list(load(lab, text)) == ["unit:backup.service"]


def test_the_broker_does_not_start_with_a_bad_pin(lab):
    trusted = lab.write("trusted.json", json.dumps({"/bin/sh": MAIL}))
    result = lab.run("k230-notifications", "serve", "--trusted", trusted, check=False)
    assert result.returncode == 1 and "'/bin/sh': sh is a shell" in result.stderr


def test_pin_key_refuses_a_script_with_no_interpreter_line_and_takes_the_pair(lab):
    script = lab.write("send.py", "import socket\n")
    refusal = lab.run("k230-notifications", "pin-key", script, check=False)
    assert refusal.returncode == 1 and f"pin-key python3 {script}" in refusal.stderr
    key = lab.run("k230-notifications", "pin-key", sys.executable, script).stdout
    assert key == f"{os.path.realpath(sys.executable)} {script}\n"
