"""The trigger manager with other users, and with real file systems."""

import pwd
import shutil
from pathlib import Path

import pytest

from tools.lab import Broker
from tools.lab.triggers import Triggers

OWNER, OTHER = pwd.getpwnam("nobody"), pwd.getpwnam("daemon")
FULL = "Storage almost full"


def as_user(user):
    return ["setpriv", f"--reuid={user.pw_uid}", f"--regid={user.pw_gid}", "--clear-groups"]


@pytest.mark.parametrize("running", [True, False])
def test_root_reaches_the_devices_service_and_another_user_is_told_how(lab, running):
    folder = lab.root / "lib/k230-notifications"
    folder.mkdir(parents=True)
    shutil.chown(folder, OWNER.pw_uid, OWNER.pw_gid)
    lab.root.chmod(0o755)
    script = f'mount --bind {folder.parent} /var/lib && exec "$@"'
    on_device = ["unshare", "--mount", "sh", "-c", script, "sh"]
    triggers = Triggers(lab, prefix=[*on_device, *as_user(OWNER)], start=False)
    triggers.folder = folder
    if running:
        triggers.start()

    added = lab.run(*on_device, "k230-triggers", "remind", "--in", "1h", "Tea")
    assert ("will ring only" in added.stderr) != running
    lab.run(*on_device, "k230-triggers", "enable", "memory")
    for command in ("remind --list", "disable memory", "list", "test memory"):
        words = [*on_device, *as_user(OTHER), "k230-triggers", *command.split()]
        refusal = lab.run(*words, check=False)
        assert refusal.returncode == 1 and "sudo -u nobody k230-triggers" in refusal.stderr

    if not running:
        triggers.start()
    assert [each["text"] for each in triggers.ask("list-reminders")["reminders"]] == ["Tea"]
    assert triggers.row("memory")["state"] != "disabled"
    assert {path.owner() for path in folder.iterdir()} == {"nobody"}
    assert not (lab.root / ".local/state").exists()


@pytest.fixture
def mount(lab):
    place = lab.root / "disk"

    def mount(*arguments):
        place.mkdir(exist_ok=True)
        lab.run("mount", *arguments, place)
        return place

    yield mount
    lab.run("umount", "--lazy", place, check=False)


@pytest.mark.parametrize(
    ("kind", "seal", "unseal"),
    [
        ("ext4", "mount -o remount,ro {}", "mount -o remount,rw {}"),
        ("ext4", "chattr +i {}", "chattr -i {}"),
        ("btrfs", "btrfs property set -ts {} ro true", "btrfs property set -ts {} ro false"),
    ],
)
def test_only_a_disk_that_takes_writes_is_warned_of(lab, mount, kind, seal, unseal):
    if kind not in Path("/proc/filesystems").read_text() or not Path("/dev/loop-control").exists():
        pytest.skip(f"this kernel cannot mount an image of {kind}")
    image = lab.root / "disk.img"
    lab.run("truncate", "--size=128M", image)
    lab.run(f"mkfs.{kind}", image)
    place = mount("-o", "loop", image)
    lab.run("fallocate", "--length=30M", place / "filler")
    lab.run(*seal.format(place).split())

    def warned():
        triggers.settle()
        return [card for card in broker.events() if card["body"].startswith(f"{place} has")]

    broker = Broker(lab)
    triggers = Triggers(lab, "[type.disk-space]\nfree_percent = 90", sensors=["disk-space"])
    assert warned() == []
    lab.run(*unseal.format(place).split())
    triggers.restart()
    assert [card["summary"] for card in warned()] == [FULL]


def test_on_a_full_disk_it_goes_on_from_memory_and_saves_once_there_is_room(lab, mount):
    place = mount("-t", "tmpfs", "-o", "size=64k", "tmpfs")
    broker, triggers = Broker(lab), Triggers(lab, env={"XDG_STATE_HOME": str(place)}, start=False)
    triggers.folder = place / "k230-notifications"
    triggers.remind("--in", "0.1s", "Tea")
    with pytest.raises(OSError, match="No space"):
        (place / "filler").write_bytes(bytes(2**17))
    triggers.start()
    broker.await_event("Tea")
    broker.await_event("Reminders cannot be saved")
    assert "disk is full" in triggers.run("list").stdout
    assert "disk is full" in triggers.run("remind", "--in", "1h", "Refused", check=False).stderr
    (place / "filler").unlink()
    triggers.remind("--in", "1h", "Kept")
    triggers.settle()
    assert broker.summaries() == ["Tea"]
    triggers.kill()
    assert [each["text"] for each in triggers.remind("--list")] == ["Kept"]
