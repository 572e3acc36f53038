import os
from pathlib import Path

import pytest

from tools.lab import wait_for


def test_a_picture_outlives_its_file_and_goes_with_its_event(lab, broker):
    original = lab.write("photo.svg", "<svg/>" * 50_000)
    event_id = broker.emit("Photo", image=str(original))
    original.unlink()
    copy = Path(broker.events()[0]["image"])
    assert (copy.read_text(), copy.suffix) == ("<svg/>" * 50_000, ".svg")
    broker.dismiss(event_id)
    wait_for(lambda: not copy.exists(), "the copy to go")


@pytest.mark.parametrize(
    "make",
    [os.mkfifo, Path.mkdir, Path.touch, lambda path: path.write_bytes(bytes(4 * 2**20 + 1)), str],
    ids=["pipe", "folder", "empty", "too large", "missing"],
)
def test_an_unusable_picture_loses_only_itself(lab, broker, make):
    make(lab.root / "photo")
    reply = broker.request("emit", summary="Photo", image=str(lab.root / "photo"))
    assert reply["detail"].startswith("the picture was left out")
    assert [(event["summary"], event["image"]) for event in broker.events()] == [("Photo", None)]


def test_pictures_have_a_limit_between_them(lab, broker):
    large = lab.write("large.png", bytes(4 * 2**20))
    for _ in range(6):
        broker.emit("Photo", image=str(large))
    assert [bool(event["image"]) for event in broker.events()] == [True] * 4 + [False] * 2


def test_one_senders_many_pictures_cost_only_its_own_oldest(lab, broker, mailer):
    mailer.emit("Portrait", image=str(lab.write("portrait.png", bytes(2**20))))
    large = lab.write("large.png", bytes(2 * 2**20))
    for _ in range(12):
        broker.emit("Photo", image=str(large))
    assert [bool(event["image"]) for event in broker.events()] == [True] * 7 + [False] * 5 + [True]
    assert sum(path.stat().st_size for path in Path(f"{lab.socket}.pictures").iterdir()) <= 2**24
