"""Splitting a reminder that was typed without quotes into its time and its text.

The time is the longest run of words that parses as a time. If a word could belong to either, as
"3d" could in `--at 9am 3d print`, `split` raises ValueError and asks for quotes.
"""

import re
import shlex
from collections.abc import Mapping
from itertools import takewhile

from ...base.language import _
from . import words
from .parsing import is_duration, is_repetition
from .words import Meaning, Phrase

_LONGEST_TIME_WORDS = 16
_READS_AS = {"--at": words.is_all_time, "--in": is_duration, "--every": is_repetition}
_IS_COMPLETE = _READS_AS | {"--at": words.has_time_of_day}


def split(options: Mapping[str, list[str]], text: list[str]) -> tuple[dict[str, str], str]:
    """Return each time option's value, and the reminder's text.

    `options` maps --at, --in and --every to all the words typed after each, text included.
    """
    values, before_text = {}, None
    for option, typed in options.items():
        loose = list(takewhile(lambda word: " " not in word, typed[:_LONGEST_TIME_WORDS]))
        lengths = range(len(loose), 1, -1)
        length = next((n for n in lengths if _READS_AS[option](" ".join(loose[:n]))), 1)
        values[option] = typed[:length]
        if typed[length:] and text:
            raise ValueError(_("the text is in pieces; put it in one place, after the time"))
        if typed[length:]:
            text, before_text = typed[length:], option
    time = values[before_text] if before_text else []
    # An argument with a space was quoted, so it is the whole text and the split is certain.
    if before_text and " " not in text[0] and (end := _doubtful_end(before_text, time)):
        as_text = _quoted(values | {before_text: time[: -len(end)]}, end + text)
        problem = _(
            "is {words!r} part of the time or of the text? "
            "If it is text, write {as_text}; if not, write {as_time}"
        )
        as_time = _quoted(values, text)
        raise ValueError(problem.format(words=" ".join(end), as_text=as_text, as_time=as_time))
    if values and len(text) > 1 and (doubtful := _time_in_text(text, values.get("--in", []))):
        problem = _(
            "is {words!r} part of the time or of the text? "
            "If it is text, write {as_text}; if not, put the whole time in quotes"
        )
        raise ValueError(problem.format(words=doubtful, as_text=_quoted(values, text)))
    return {option: " ".join(value) for option, value in values.items()}, " ".join(text)


def _quoted(values: Mapping[str, list[str]], text: list[str]) -> str:
    options = [word for option, value in values.items() for word in (option, " ".join(value))]
    return shlex.join([*options, " ".join(text)])


def _doubtful_end(option: str, time: list[str]) -> list[str]:
    """Return the time's last words if they could instead begin the text, or else an empty list.

    The time must be complete without those words.
    """
    for start in range(len(time) - 1, 0, -1):
        is_last = start == len(time) - 1
        is_number = time[start][:1].isdigit() and not re.match(r"\d{4}-", time[start])
        # A number after a word such as "in" or "on", as in "in 3 days", belongs to the time.
        is_tied = not is_last and words.meanings_in(time[start - 1]) == [Meaning.FILLER]
        could_be_text = (is_number and not is_tied) or (
            is_last and words.is_also_ordinary(time[-1])
        )
        if could_be_text and _IS_COMPLETE[option](" ".join(time[:start])):
            while start > 1 and words.meanings_in(time[start - 1]) == [Meaning.FILLER]:
                start -= 1
            return time[start:]
    return []


def _time_in_text(text: list[str], duration: list[str]) -> str | None:
    """Find words in an unquoted text that may have been meant as part of the time."""
    if duration and re.fullmatch(r"\d\d", text[0]) and is_duration(" ".join([*duration, "1m"])):
        return text[0]  # as in `--in 1h 30 Oven`
    is_first = True
    for each in words.phrases_in(" ".join(word for word in text if " " not in word)):
        if not isinstance(each, Phrase):
            if is_first and words.may_go_on_with_a_time(each, is_lower_case=text[0].islower()):
                return each
        elif each.meaning in (Meaning.FILLER, Meaning.BARE_NUMBER):
            continue
        elif not words.is_also_ordinary(each.text) or (is_first and text[0].islower()):
            return each.text
        is_first = False
    return None
