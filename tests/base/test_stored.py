import cbor2
from hypothesis import given
from hypothesis import strategies as st

from k230_notifications.base import stored
from k230_notifications.base.stored import Format

CHAIN = Format(
    3,
    {
        1: lambda records: [{"n": number} for number in records[0]["all"]],
        2: lambda records: [{"number": record["n"]} for record in records],
    },
)


def numbers(path):
    return stored.load(path, CHAIN, lambda record: record["number"])[:2]


def test_each_older_version_goes_through_the_chain(tmp_path):
    path = tmp_path / "new/state.cbor"
    assert numbers(path) == ([], None)
    stored.save(path, Format(2), [{"n": 1}, {"n": 2}])
    assert (numbers(path), path.stat().st_mode & 0o777) == (([1, 2], None), 0o600)
    path.write_bytes(cbor2.dumps({"version": 1, "all": [3, 4]}))
    assert numbers(path) == ([3, 4], None)


def test_any_flipped_bit_or_cut_is_reported_once_and_costs_only_its_own(tmp_path):
    path = tmp_path / "state.cbor"
    stored.save(path, CHAIN, [{"number": number} for number in range(3)])
    whole = path.read_bytes()
    ends = [frame.end for frame in stored.frames(whole)]
    for at in range(len(whole)):
        hit = sum(end <= at for end in ends)
        flipped = whole[:at] + bytes([whole[at] ^ 1 << at % 8]) + whole[at + 1 :]
        for content, left in ((flipped, {0, 1, 2} - {hit}), (whole[:at], range(hit))):
            path.write_bytes(content)
            values, damage = numbers(path)
            assert (values, damage.aside.read_bytes()) == (sorted(left), content)
            assert numbers(path) == (values, None)


@given(st.text())
def test_no_text_can_pass_for_a_frame(text):
    inner = stored.frame(3, {"number": 666}).decode("latin-1")
    outer = stored.frame(3, {"text": text + inner})
    assert list(stored.frames(outer[1:])) == []
