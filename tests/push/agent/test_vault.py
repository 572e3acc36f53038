import os
import shutil
from pathlib import Path

import cbor2
import pytest

from k230_notifications.base.program import Failure
from k230_notifications.push.agent.state import Account, Enrolment
from k230_notifications.push.agent.vault import Vault

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    monkeypatch.delenv("CREDENTIALS_DIRECTORY", raising=False)


@pytest.fixture
def saved(tmp_path):
    vault = Vault(tmp_path / "state")
    vault.state.enrolment = Enrolment(Account("https://relay.example.org", "tok-123"), None, None)
    vault.state.enrolment.use_endpoint("https://ntfy.example.org/upSecret")
    vault.save()
    return vault


def reopened(folder):
    vault = Vault(folder)
    vault.load()
    return vault


def test_the_file_gives_nothing_away_and_reads_back(saved):
    content = saved.path.read_bytes()
    for secret in (b"tok-123", b"upSecret", b"relay.example", saved.state.enrolment.private_key):
        assert secret not in content
    assert {path.stat().st_mode & 0o777 for path in saved.path.parent.iterdir()} == {0o600}
    assert reopened(saved.path.parent).state == saved.state


def test_version_1_still_opens(tmp_path):
    shutil.copy(SAMPLES / "version-1.state", tmp_path / "push.state")
    (tmp_path / "push.key").touch(0o600)
    (tmp_path / "push.key").write_bytes(bytes(32))
    stored = reopened(tmp_path).state
    assert stored.enrolment.account == Account("https://relay.example.org", "sample", "work")
    assert (stored.enrolment.phase, stored.enrolment.cursor) == ("waiting", 7)
    assert stored.enrolment.proof().generation == 2
    assert stored.enrolment.receipts["tag"].session_id == "builds"
    assert stored.revocations[0].installation_id == "earlier"
    assert stored.bookmarks["https://ntfy.example.org/alerts"].seen == {"abc": 1_800_000_000}


def test_any_damage_fails_closed_and_is_not_overwritten(saved):
    whole = saved.path.read_bytes()
    flipped = [whole[:n] + bytes([whole[n] ^ 1]) + whole[n + 1 :] for n in range(len(whole))]
    for damaged in (b"", whole[:40], b"not cbor at all", *flipped):
        saved.path.write_bytes(damaged)
        vault = reopened(saved.path.parent)
        assert vault.state.enrolment is None
        assert "disable --forget" in vault.fault
        with pytest.raises(Failure):
            vault.save()
        assert saved.path.read_bytes() == damaged


def test_a_newer_format_is_refused(saved):
    saved.path.write_bytes(cbor2.dumps({"version": 2}))
    assert "has format 2" in reopened(saved.path.parent).fault


@pytest.mark.parametrize(
    ("spoil", "advice"),
    [
        (Path.unlink, "restore it"),
        (lambda key: key.chmod(0o644), "chmod 600"),
        (lambda key: key.write_bytes(os.urandom(32)), "another key"),
        (lambda key: key.write_bytes(b""), "under 32 bytes"),
    ],
)
def test_a_key_that_is_lost_or_exposed_is_named(saved, spoil, advice):
    spoil(saved.path.with_suffix(".key"))
    assert advice in reopened(saved.path.parent).fault


def test_a_credential_takes_over_from_the_key_file(saved, tmp_path, monkeypatch):
    (tmp_path / "push-key").write_bytes(os.urandom(32))
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", str(tmp_path))
    reopened(saved.path.parent).save()
    assert not saved.path.with_suffix(".key").exists()
    assert reopened(saved.path.parent).state == saved.state
    monkeypatch.delenv("CREDENTIALS_DIRECTORY")
    assert "needs the credential push-key" in reopened(saved.path.parent).fault


def test_unchanged_state_is_not_written_again(saved):
    before = saved.path.read_bytes()
    saved.save()
    assert saved.path.read_bytes() == before
