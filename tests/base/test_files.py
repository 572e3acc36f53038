import pytest

from k230_notifications.base.files import write_atomically
from k230_notifications.base.program import Failure
from k230_notifications.base.settings import read_toml


def test_a_file_is_replaced_whole_and_is_private(tmp_path):
    path = tmp_path / "new/state"
    for content in (b"the first, and longer", b"second"):
        write_atomically(path, content)
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"second", 0o600)
    assert list(path.parent.iterdir()) == [path]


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
