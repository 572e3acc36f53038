"""Reading the rows that are still whole out of a damaged SQLite file.

SQLite stops at the first fault, and needs the header, the schema and each page above a row. Its own
recovery is not in Python's module. So this reads the leaf pages themselves, as
https://sqlite.org/fileformat2.html describes them, and knows a row's table by its types.
"""

import contextlib
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from ... import api
from . import schema, upgrades
from .engine import Row

PAGE_BYTES = 4096

Value: TypeAlias = int | str | bytes | None
Column: TypeAlias = tuple[str, str, str]  # its name, type and constraint

_OTHER_PAGES = (0, 2, 5, 10)  # by their first byte: free or overflow, interior, and of an index
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_NAME = re.compile(f"[{schema.NAME_CHARACTERS}]*")


def tables_in(content: bytes) -> tuple[int, dict[str, list[Row]]]:
    """The format that most rows fit, and those rows."""
    records = list(_records(content))
    found = {version: _sorted_into_tables(records, version) for version in upgrades.FORMATS}
    version = max(found, key=lambda version: (sum(map(len, found[version].values())), version))
    return version, found[version]


def _sorted_into_tables(
    records: list[tuple[int, list[Value]]], version: int
) -> dict[str, list[Row]]:
    tables: dict[str, list[Row]] = defaultdict(list)
    for table, definition in upgrades.FORMATS[version].items():
        if table in schema.DERIVED:
            continue
        columns: list[Column] = schema.COLUMN.findall(definition)
        is_numbered = columns[0][1:] == ("NUMBER", " PRIMARY KEY")
        for row_id, stored in records:
            if len(stored) == len(columns):
                values = [row_id, *stored[1:]] if is_numbered and stored[0] is None else stored
                if all(map(_fits, values, columns)):
                    names = (name for name, _, _ in columns)
                    tables[table].append(dict(zip(names, values, strict=True)))
    return tables


def _fits(value: Value, column: Column) -> bool:
    match value, column[1]:
        case None, _:
            return not column[2]
        case int(number), "NUMBER":
            return 0 <= number <= api.LARGEST_NUMBER
        case str(text), "NAME":
            return bool(_NAME.fullmatch(text))
        case (str(), "TEXT") | (bytes(), "BYTES"):
            return True
    return False


def _records(content: bytes) -> Iterator[tuple[int, list[Value]]]:
    for start in range(PAGE_BYTES, len(content), PAGE_BYTES):  # the first page is the schema's
        page = content[start : start + PAGE_BYTES]
        if page[0] not in _OTHER_PAGES:
            pointers = page[8 : 8 + 2 * int.from_bytes(page[3:5])]
            for at in range(0, len(pointers), 2):
                with contextlib.suppress(IndexError, ValueError):
                    yield _cell(content, page, int.from_bytes(pointers[at : at + 2]))


def _cell(content: bytes, page: bytes, at: int) -> tuple[int, list[Value]]:
    size, at = _varint(page, at)
    row_id, at = _varint(page, at)
    if size > len(content):
        raise ValueError("longer than the file")
    local = _bytes_on_page(size)
    payload, link = page[at : at + local], page[at + local : at + local + 4]
    while len(payload) < size:
        start = (int.from_bytes(link) - 1) * PAGE_BYTES
        overflow = content[start : start + PAGE_BYTES]
        if start < 0 or len(overflow) < PAGE_BYTES:
            raise ValueError("its end is missing")
        link, payload = overflow[:4], payload + overflow[4:]
    return row_id, _values(payload[:size])


def _bytes_on_page(size: int) -> int:
    most, least = PAGE_BYTES - 35, (PAGE_BYTES - 12) * 32 // 255 - 23
    if size <= most:
        return size
    local = least + (size - least) % (PAGE_BYTES - 4)
    return local if local <= most else least


def _values(record: bytes) -> list[Value]:
    header_end, at = _varint(record, 0)
    values: list[Value] = []
    end = header_end
    while at < header_end:
        serial_type, at = _varint(record, at)
        start, end = end, end + _INTEGER_BYTES.get(serial_type, max(serial_type - 12, 0) // 2)
        raw = record[start:end]
        if serial_type in _CONSTANTS:
            values.append(_CONSTANTS[serial_type])
        elif serial_type in _INTEGER_BYTES:
            values.append(int.from_bytes(raw, signed=True))
        else:
            values.append(raw.decode(errors="replace") if serial_type % 2 else raw)
    if end != len(record):
        raise ValueError("its parts do not add up")
    return values


def _varint(content: bytes, start: int) -> tuple[int, int]:
    """The number, and where it ends. None of ours needs the ninth byte."""
    number = 0
    for at in range(start, start + 8):
        number = number << 7 | content[at] & 0x7F
        if content[at] < 0x80:
            return number, at + 1
    raise ValueError("too large")
