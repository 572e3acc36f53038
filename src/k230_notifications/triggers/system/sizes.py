"""Sizes, as they are printed on memory cards."""

_UNITS = (("TB", 10**12), ("GB", 10**9), ("MB", 10**6))


def size_in_words(count: int) -> str:
    unit, size = next(((unit, size) for unit, size in _UNITS if count >= 2 * size), _UNITS[-1])
    return f"{count / size:.0f} {unit}"
