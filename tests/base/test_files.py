import pytest

from k230_notifications.base.files import load_state, save_state
from k230_notifications.base.program import Failure
from k230_notifications.base.settings import read_toml


def test_state_is_private_and_refuses_another_version(tmp_path):
    path = tmp_path / "new/state.cbor"
    assert load_state(path, 1) is None
    save_state(path, 2, {"kept": "é"})
    assert path.stat().st_mode & 0o777 == 0o600
    assert load_state(path, 2) == {"kept": "é"}
    with pytest.raises(Failure, match="has format 2"):
        load_state(path, 1)


def test_state_cut_anywhere_is_called_damaged(tmp_path):
    path = tmp_path / "state.cbor"
    save_state(path, 1, {"kept": "text"})
    whole = path.read_bytes()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with pytest.raises(Failure, match="damaged"):
            load_state(path, 1)


def test_configuration_from_windows_means_the_same(tmp_path):
    path = tmp_path / "a.toml"
    path.write_bytes('name = """é\r\nb"""\r\n'.encode("utf-8-sig"))
    assert read_toml(path).require("name", str) == "é\nb"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('name = "é"'.encode("utf-16"), "not UTF-8"),
        ('name = "é"'.encode("latin-1"), "not UTF-8"),
        ("name = “a”".encode(), "left double quotation mark"),
        ('name =\xa0"a"'.encode(), "no-break space"),
        (b'Name = "a"', "unknown key 'Name'"),
        (b"name = 3", "name must be text"),
        (b"#" * 2_000_000, "over 1 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_configuration_is_named(tmp_path, content, cause):
    path = tmp_path / "a.toml"
    path.write_bytes(content)
    with pytest.raises(Failure, match=cause), read_toml(path) as table:
        table.optional("name", str)
