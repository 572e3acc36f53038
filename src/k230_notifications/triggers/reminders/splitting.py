"""Where the time ends and the text begins, in words that were typed without quotes."""

import contextlib
from collections.abc import Callable, Sequence

from ...base.language import _
from . import words
from .parsing import parse_in
from .schedule import Schedule
from .words import Meaning, Phrase

_LONGEST_TIME_WORDS = 16
_NO_TIME_ALONE = (Meaning.FILLER, Meaning.BARE_NUMBER)
_NAME_A_DAY = {Meaning.DATE, Meaning.DAYS_AHEAD, Meaning.WEEKDAY, Meaning.DURATION}
_JOINERS = {"to", "except", "but", "-", "exceto"}


def split_at(typed: Sequence[str]) -> tuple[str, list[str]]:
    """The words after `--at`, as its time and the text."""
    return _split(typed, _is_all_time)


def split_in(typed: Sequence[str]) -> tuple[str, list[str]]:
    duration, text = _split(typed, _is_duration)
    if len(text) > 1 and text[0].isdecimal() and len(text[0]) == 2 and _ends_in_hours(duration):
        raise _unclear(text[0])
    return duration, text


def split_every(typed: Sequence[str]) -> tuple[str, list[str]]:
    def is_one_phrase(text: str) -> bool:
        return any(len(list(words.phrases_in(each))) == 1 for each in (text, f"every {text}"))

    return _split(typed, is_one_phrase)


def stray_time(time: str, schedule: Schedule, text: Sequence[str]) -> str | None:
    """Words of the text that look like a time, for the owner to hear that they stayed there.

    ValueError if they were not quoted, and may well have been meant to change the time.
    """
    unquoted = [word for word in text if len(text) > 1 and " " not in word]
    given = {each.meaning for each in words.phrases_in(time) if isinstance(each, Phrase)}
    leads = unquoted[:1] == text[:1]
    for each in words.phrases_in(" ".join(unquoted)):
        if isinstance(each, str):
            if leads and words.may_go_on_with_a_time(each, is_lower_case=text[0].islower()):
                raise _unclear(each)
            leads &= each in _JOINERS
        elif each.meaning not in _NO_TIME_ALONE:
            # Any two of these signs are enough to doubt it.
            if leads + _is_telling(each) + _would_change(each, given, schedule) > 1:
                raise _unclear(each.text)
            leads = False
    found = (each for each in words.phrases_in(" ".join(text)) if isinstance(each, Phrase))
    return next((each.text for each in found if _is_telling(each)), None)


def _split(typed: Sequence[str], is_time: Callable[[str], bool]) -> tuple[str, list[str]]:
    """The first word is the option's own. It takes as many more as still make a time."""
    counts = range(min(len(typed), _LONGEST_TIME_WORDS), 1, -1)
    count = next((n for n in counts if is_time(" ".join(typed[:n]))), 1)
    time, text = " ".join(typed[:count]), list(typed[count:])
    if count > 1 and text and text[0][:1].islower() and _may_begin_the_text(typed[:count]):
        raise _unclear(typed[count - 1])
    return time, text


def _may_begin_the_text(taken: Sequence[str]) -> bool:
    """As "Sun" does in `--at 9am Sun cream`, but not "day" in `--at 9am every day pills`."""
    if _is_duration(" ".join(taken)):
        return len(taken) > 2 and taken[-1] in ("second", "minute")  # `1h 10 minute walk`
    last = list(words.phrases_in(" ".join(taken)))[-1]
    stands_alone = isinstance(last, Phrase) and last.text == words.plain(taken[-1])
    follows_a_filler = _meanings(taken[-2]) == [Meaning.FILLER]
    return stands_alone and not follows_a_filler and words.is_also_ordinary(taken[-1])


def _meanings(text: str) -> list[Meaning | None]:
    return [each.meaning if isinstance(each, Phrase) else None for each in words.phrases_in(text)]


def _is_all_time(text: str) -> bool:
    meanings = _meanings(text)
    if None in meanings or meanings[-1:] in ([], [Meaning.FILLER]):
        return False
    # `9am 2 pills` has its time already, while in `19 30` the second number must be accounted for.
    return not (Meaning.CLOCK in meanings and meanings[-1] is Meaning.BARE_NUMBER)


def _is_duration(text: str) -> bool:
    with contextlib.suppress(ValueError):
        return bool(parse_in(text))
    return False


def _ends_in_hours(duration: str) -> bool:
    return _is_duration(f"{duration} 1m")


def _is_telling(phrase: Phrase) -> bool:
    return phrase.meaning not in _NO_TIME_ALONE and not words.is_also_ordinary(phrase.text)


def _would_change(phrase: Phrase, given: set[Meaning], schedule: Schedule) -> bool:
    if phrase.meaning is Meaning.REPEAT:
        return not schedule.every
    if schedule.seconds is not None:
        return phrase.meaning is Meaning.CLOCK and schedule.seconds % 86400 == 0  # `2d ... at 9am`
    names_a_day = phrase.meaning in _NAME_A_DAY - {Meaning.DURATION} and not schedule.every
    return phrase.meaning is Meaning.UNSUPPORTED or (names_a_day and not given & _NAME_A_DAY)


def _unclear(text: str) -> ValueError:
    problem = _(
        "is {text!r} part of the time or of the text? Put each in quotes, "
        "as in --at 'fri 7pm' 'Call home'"
    )
    return ValueError(problem.format(text=text))
