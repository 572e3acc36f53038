import pytest

from k230_notifications.base.program import Failure
from k230_notifications.push.agent.config import load_config

TOPIC = '[[topic]]\nurl = "https://ntfy.example.org/alerts"\n'


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.delenv("CREDENTIALS_DIRECTORY", raising=False)

    def load(text):
        (tmp_path / "push.toml").write_bytes(text.encode())
        return load_config(str(tmp_path / "push.toml"))

    return load


def test_the_defaults_name_no_host_and_run_nothing(load):
    config = load("")
    assert (config.push_service, config.topics, config.on_tap) == (None, [], [])
    assert config.shown_kinds == {"message", "turn_done", "turn_error", "input"}


def test_a_file_from_windows_reads_the_same(load):
    assert load("\ufeff" + TOPIC.replace("\n", "\r\n")) == load(TOPIC)


def test_a_topics_label_never_gives_the_topic_away(load):
    assert load(TOPIC).topics[0].label == "1 on ntfy.example.org"
    assert load(TOPIC + 'name = "My Alerts"').topics[0].label == "1 on ntfy.example.org"
    assert load(TOPIC + 'name = "Home server"').topics[0].label == "Home server"


def test_all_overrides_each_kind(load):
    assert "input" not in load("[show]\ninput = false").shown_kinds
    assert not load("[show]\nall = false\ninput = true").shown_kinds


def test_a_token_file_is_beside_the_configuration_or_a_credential(load, tmp_path, monkeypatch):
    (tmp_path / "token").write_bytes(b"\xef\xbb\xbftk_abc\r\n")
    assert load(TOPIC + 'token_file = "token"').topics[0].address.token() == "tk_abc"
    monkeypatch.setenv("CREDENTIALS_DIRECTORY", "/run/credentials/agent")
    address = load(TOPIC + 'token_file = "token"').topics[0].address
    assert str(address.token_file) == "/run/credentials/agent/token"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("on_tapp = []", "unknown key 'on_tapp'"),
        ('on_tap = "foot"', "on_tap must be a list"),
        ("silence = 100", "needs a unit"),
        ('loudest = "urgent"', "loudest must be one of low, ordinary, important, critical"),
        ("[show]\nchallenge = false", "unknown key 'challenge'"),
        ('push_service = "ntfy.example.org"', "must be a URL"),
        ("distributor = true", "distributor needs push_service"),
        ('push_service_token_file = "token"', "needs push_service"),
        ('[topic]\nurl = "https://ntfy.example.org/a"', "double brackets"),
        ('[[topic]]\nurl = "https://ntfy.example.org"', "must end in one topic"),
        ('[[topic]]\nurl = "https://ntfy.example.org/a,b"', "must end in one topic"),
        ('[[topic]]\nurl = "https://me:pw@ntfy.example.org/a"', "no login"),
        ('[[topic]]\nurl = "http://ntfy.example.org/a"\ntoken_file = "t"', "must use https"),
        (TOPIC + 'name = " "', "name must hold"),
        (TOPIC + TOPIC, "same url"),
    ],
)
def test_mistakes_are_named(load, text, message):
    with pytest.raises(Failure, match=message):
        load(text)
