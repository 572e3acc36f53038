"""A file format for saved records, with checksums, a version, and migrations between versions.

A file is a sequence of frames, each holding one record and its checksum, so damage costs only the
records that it touches. An empty frame ends the file, which shows that the file was not cut short.
A file of version 1 has no frames: it is one CBOR map, which is read as a single record.
"""

import contextlib
import logging
import operator
import struct
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import cbor2

from .files import write_atomically
from .language import _

T = TypeVar("T")
Record = dict[str, Any]
Migration = Callable[[list[Record]], list[Record]]

# What reading a record of the wrong shape can raise.
MALFORMED = (
    cbor2.CBORError,
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    RecursionError,
    TypeError,
    ValueError,
)

_MAGIC = b"\xffK23"  # UTF-8 never holds 0xFF, so no sender's text can pass for a frame
_CHECKSUM = struct.Struct("<I")  # a CRC-32 of the rest of the frame
_HEAD = struct.Struct("<HI")  # the version, and the payload's length

log = logging.getLogger(__name__)


class Format(NamedTuple):
    version: int
    # by version: the function that upgrades records to the next version
    migrations: Mapping[int, Migration] = {}

    def migrated(self, version: int, records: list[Record]) -> list[Record]:
        for step in range(version, self.version):
            records = self.migrations[step](records)
        return records


class Frame(NamedTuple):
    start: int
    end: int
    version: int
    payload: bytes


class Damage(NamedTuple):
    """A stored file that cannot be used as it is, and the words in which to tell the owner."""

    path: Path
    newer: bool = False  # the file is undamaged, but a later release wrote it

    @property
    def aside(self) -> Path:
        return self.path.with_name(f"{self.path.name}.{'newer' if self.newer else 'damaged'}")

    @property
    def tag(self) -> str:
        return f"damage:{self.path.name}"

    @property
    def summary(self) -> str:
        text = _("{file} is from a newer release") if self.newer else _("{file} was damaged")
        return text.format(file=self.path.name)

    @property
    def body(self) -> str:
        if self.newer:
            text = _("It is not in use. To get it back, upgrade and rename {path}.")
        else:
            text = _("What could be read is in use. The original is at {path}.")
        return text.format(path=self.aside)


class Loaded(NamedTuple, Generic[T]):
    values: list[T]
    damage: Damage | None


def save(path: Path, form: Format, records: Iterable[Record]) -> None:
    """Write the records. A crash leaves the file wholly old or wholly new. Raises OSError."""
    framed = [frame(form.version, record) for record in records]
    write_atomically(path, b"".join([*framed, frame(form.version, None)]))


def read(path: Path, form: Format, parse: Callable[[Record], T]) -> Loaded[T]:
    """Read every undamaged record that `parse` accepts. It changes nothing, and never raises."""
    try:
        content = path.read_bytes()
    except (FileNotFoundError, NotADirectoryError):
        return Loaded([], None)
    except OSError:
        return Loaded([], Damage(path))
    try:
        version, records, whole = _records_in(content)
        if version > form.version:
            return Loaded([], Damage(path, newer=True))
        values = []
        for record in records if version == form.version else form.migrated(version, [*records]):
            try:
                values.append(parse(record))
            except MALFORMED:
                whole = False
    except MALFORMED:
        return Loaded([], Damage(path))
    return Loaded(values, None if whole else Damage(path))


def load(path: Path, form: Format, parse: Callable[[Record], T]) -> Loaded[T]:
    """Like `read`, but back up and rewrite a damaged file, so that the damage is reported once."""
    taken, damage = read(path, form, lambda record: (record, parse(record)))
    if damage:
        set_aside(damage)
        with contextlib.suppress(OSError):
            save(path, form, (record for record, _value in taken))
    return Loaded([value for _record, value in taken], damage)


def set_aside(damage: Damage) -> None:
    log.error("%s. %s", damage.summary, damage.body)
    with contextlib.suppress(OSError):  # the folder may be read-only
        try:
            # Copy rather than move, so that the good records survive a crash before the repair.
            write_atomically(damage.aside, damage.path.read_bytes())
        except OSError:
            damage.path.replace(damage.aside)


def frame(version: int, record: Record | None) -> bytes:
    payload = b"" if record is None else cbor2.dumps(record)
    checked = _HEAD.pack(version, len(payload)) + payload
    return _MAGIC + _CHECKSUM.pack(zlib.crc32(checked)) + checked


def frames(content: bytes) -> Iterator[Frame]:
    """Yield each frame whose checksum is right, skipping any other bytes."""
    start = content.find(_MAGIC)
    while start >= 0:
        head = start + len(_MAGIC) + _CHECKSUM.size
        payload, end = head + _HEAD.size, start + 1
        if payload <= len(content):
            version, length = _HEAD.unpack_from(content, head)
            checksum = _CHECKSUM.pack(zlib.crc32(content[head : payload + length]))
            if content.endswith(checksum, 0, head):
                end = payload + length
                yield Frame(start, end, version, content[payload:end])
        start = content.find(_MAGIC, end)


def only_zeros_between(content: bytes, found: list[Frame]) -> bool:
    """Whether the file holds nothing but these frames and unused space."""
    starts, ends = (
        [0, *(each.end for each in found)],
        [*(each.start for each in found), len(content)],
    )
    return all(
        content.count(0, start, end) == end - start for start, end in zip(starts, ends, strict=True)
    )


def _records_in(content: bytes) -> tuple[int, Iterable[Record], bool]:
    """Return a file's version, its records, and whether the file is complete and undamaged.

    Records are decoded lazily: a thousand at once would leave the heap a megabyte larger.
    """
    found = list(frames(content))
    if not found:
        record = cbor2.loads(content)
        return operator.index(record.pop("version")), [record], True
    whole = not found[-1].payload and sum(each.end - each.start for each in found) == len(content)
    return found[0].version, (cbor2.loads(each.payload) for each in found if each.payload), whole
