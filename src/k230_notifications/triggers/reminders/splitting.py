"""Where the time ends and the text begins, in words that were typed without quotes.

The time is the longest run of words that reads as one. Where a word could as well be on the other
side, as "3d" could in `--at 9am 3d print`, nothing is guessed: the command is refused.
"""

import re
from collections.abc import Callable, Sequence
from itertools import takewhile

from . import words
from .words import Meaning, Phrase

_LONGEST_TIME_WORDS = 16


class Unclear(Exception):
    """These words could be part of the time or of the text."""

    def __init__(self, doubtful: str, given_back: int = 0) -> None:
        self.doubtful = doubtful
        self.given_back = given_back  # how many words at the end of the time could be text


def time_length(typed: Sequence[str], is_time: Callable[[str], bool]) -> int:
    """How many of an option's words make its time. One that was quoted is never joined to more."""
    loose = list(takewhile(lambda word: " " not in word, typed[:_LONGEST_TIME_WORDS]))
    return next((n for n in range(len(loose), 1, -1) if is_time(" ".join(loose[:n]))), 1)


def check_end_of_time(time: Sequence[str], is_whole: Callable[[str], bool]) -> None:
    """Raise Unclear if the time would be whole without its last part, which could begin a text."""
    for start in range(len(time) - 1, 0, -1):
        last = " ".join(time[start:])
        is_joined = words.meanings_in(time[start - 1]) == [Meaning.FILLER]
        starts_with_number = last[:1].isdigit() and not re.match(r"\d{4}-", last)
        if start == len(time) - 1:
            could_be_text = starts_with_number or words.is_also_ordinary(last)
        else:
            could_be_text = starts_with_number and not is_joined
        if could_be_text and is_whole(" ".join(time[:start])):
            while start > 1 and words.meanings_in(time[start - 1]) == [Meaning.FILLER]:
                start -= 1
            raise Unclear(last, len(time) - start)


def check_text(text: Sequence[str]) -> None:
    """Raise Unclear if a text of several loose words holds what may be more of the time."""
    if len(text) < 2:
        return
    is_first = True
    for each in words.phrases_in(" ".join(word for word in text if " " not in word)):
        if not isinstance(each, Phrase):
            if is_first and words.may_go_on_with_a_time(each, is_lower_case=text[0].islower()):
                raise Unclear(each)
        elif each.meaning in (Meaning.FILLER, Meaning.BARE_NUMBER):
            continue
        elif not words.is_also_ordinary(each.text) or (is_first and text[0].islower()):
            raise Unclear(each.text)
        is_first = False
