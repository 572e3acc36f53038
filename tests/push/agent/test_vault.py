import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from k230_notifications.base import stored
from k230_notifications.base.program import Failure
from k230_notifications.push.agent.cards import CardContext, new_card
from k230_notifications.push.agent.state.bookmarks import Bookmark
from k230_notifications.push.agent.state.enrolment import (
    Enrolment,
    QueuedAnswer,
    RelayLogin,
    Revocation,
)
from k230_notifications.push.agent.state.records import AgentState, RegisteredApp
from k230_notifications.push.agent.state.vault import Vault
from k230_notifications.push.agent.status import describe

SAMPLES = Path(__file__).with_name("samples")


@pytest.fixture(autouse=True)
def no_credentials(monkeypatch):
    monkeypatch.delenv("CREDENTIALS_DIRECTORY", raising=False)


@pytest.fixture
def saved(tmp_path):
    vault = Vault(tmp_path / "state")
    vault.state.enrolment = Enrolment(
        RelayLogin("https://relay.example.org", "tok-123"), None, None
    )
    vault.state.enrolment.use_endpoint("https://ntfy.example.org/upSecret")
    vault.state.post(new_card("tag", "Deploy?", "", {"key": "tag"}))
    vault.state.apps["t"] = RegisteredApp(
        "org.example.Chat", "t", messages=[("id", b"For the app")]
    )
    vault.state.queue(QueuedAnswer("earlier", text="My reply"))
    vault.state.revocations.append(
        Revocation(RelayLogin("https://old", "t"), "old", True, None, "u")
    )
    vault.state.bookmarks["https://ntfy.example.org/alerts"] = Bookmark(1, 2, 3, {"abc": 2})
    vault.save()
    return vault


def reopened(folder):
    vault = Vault(folder)
    vault.load()
    return vault


def test_the_file_gives_nothing_away_and_reads_back(saved):
    content = saved.path.read_bytes()
    texts = (
        b"tok-123",
        b"upSecret",
        b"relay.example",
        b"Deploy?",
        b"My reply",
        b"alerts",
        b"For the app",
    )
    for secret in (*texts, saved.state.enrolment.private_key):
        assert secret not in content
    assert {path.stat().st_mode & 0o777 for path in saved.path.parent.iterdir()} == {0o600}
    assert reopened(saved.path.parent).state == saved.state


def sample(folder, version):
    shutil.copy(SAMPLES / f"version-{version}.state", folder / "push.state")
    (folder / "push.key").touch(0o600)
    (folder / "push.key").write_bytes(bytes(32))
    return reopened(folder)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_each_version_opens_whole_and_is_saved_as_the_newest(tmp_path, version):
    vault = sample(tmp_path, version)
    state = vault.state
    assert state.enrolment.account == RelayLogin("https://relay.example.org", "sample", "work")
    assert (state.enrolment.phase, state.enrolment.cursor) == ("waiting", 7)
    assert state.enrolment.proof().generation == 2
    assert state.revocations[0].installation_id == "earlier"
    assert state.bookmarks["https://ntfy.example.org/alerts"].seen == {"abc": 1_800_000_000}
    vault.save()
    assert {frame.version for frame in stored.frames(vault.path.read_bytes())} == {3}
    assert reopened(tmp_path).state == state and not list(tmp_path.glob("*.damaged"))


@pytest.mark.parametrize("version", [2, 3])
def test_a_question_and_an_answer_are_still_there(tmp_path, version):
    state = sample(tmp_path, version).state
    [question] = state.outbox
    assert (question["summary"], question["durable"]) == ("Deploy?", True)
    assert CardContext.decode(question["context"]).choices == ["Yes", "No"]
    assert state.answers["earlier"].text == "Tomorrow"


def damaged(content, how, where, bit):
    at = int(where * len(content))
    flipped = content[:at] + bytes([content[at] ^ 1 << bit]) + content[at + 1 :]
    return {"flip": flipped, "cut": content[:at], "empty": b""}[how]


HARM = (
    st.sampled_from(["flip", "cut", "empty"]),
    st.floats(0, 1, exclude_max=True),
    st.integers(0, 7),
)


@settings(max_examples=150)
@given(*HARM)
def test_damage_costs_only_what_it_touched_and_gives_one_card(tmp_path_factory, how, where, bit):
    folder = tmp_path_factory.mktemp("state")
    original = sample(folder, 3)
    whole = original.path.read_bytes()
    original.path.write_bytes(broken := damaged(whole, how, where, bit))
    untouched = [
        record
        for record, frame in zip(original.state.records(), stored.frames(whole), strict=False)
        if whole[frame.start : frame.end] == broken[frame.start : frame.end]
    ]
    vault = reopened(folder)
    vault.save()
    assert (folder / "push.state.damaged").read_bytes() == broken
    state = reopened(folder).state
    assert state.outbox.pop()["summary"] == "push.state was damaged"
    unset = {"has_revoked_cards": False}
    assert [each for each in state.records() if each != unset] == [
        each for each in untouched if each != unset
    ]


@settings(max_examples=60)
@given(st.sampled_from([(1, "push.state"), (2, "push.key")]), *HARM)
def test_what_cannot_be_authenticated_is_never_used_or_lost(
    tmp_path_factory, file, how, where, bit
):
    folder = tmp_path_factory.mktemp("state")
    original, path = sample(folder, file[0]).state, folder / file[1]
    path.write_bytes(broken := damaged(path.read_bytes(), how, where, bit))
    vault = reopened(folder)
    if vault.state == original:
        return  # the flipped bit changed the file's encoding, but not its contents
    assert not (vault.state.enrolment or vault.state.revocations or vault.state.bookmarks)
    if vault.fault:
        with pytest.raises(Failure, match="disable --forget"):
            vault.save()
        assert path.read_bytes() == broken
    else:
        vault.save()
        assert (folder / "push.state.damaged").read_bytes() == broken


def test_a_record_with_a_good_checksum_but_a_bad_seal_is_not_believed(saved):
    envelopes = stored.read(saved.path, stored.Format(3), dict).values
    envelopes[0]["sealed"] = envelopes[0]["sealed"][::-1]
    stored.save(saved.path, stored.Format(3), envelopes)
    state = reopened(saved.path.parent).state
    assert state.enrolment is None and "enable push again" in str(state.outbox[-1])


def test_a_newer_format_is_refused(saved):
    stored.save(saved.path, stored.Format(4), [{}])
    assert "newer release" in reopened(saved.path.parent).fault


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


def test_where_push_was_never_set_up_the_status_needs_no_cryptography(lab):
    imports = {"PYTHONPROFILEIMPORTTIME": "1"}
    asked = lab.run("k230-push-agent", "status", "--json", env=imports, check=False)
    assert json.loads(asked.stdout) == describe(AgentState(), fault=None)
    assert "cryptography" not in asked.stderr
