"""The English and Portuguese words for times, and finding them in what was typed.

dateparser and parsedatetime are not used because they guess: for both, "8:00 tonight" is in the
morning, and "sexta 19h" is not on a Friday.
"""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from .schedule import EVERY_DAY, WEEKEND, WORKING_DAYS, Period


def _numbered(*spellings: str, first: int = 0) -> dict[str, int]:
    return {word: n for n, words in enumerate(spellings, first) for word in words.split()}


WEEKDAYS = _numbered(
    "monday mon mo segunda seg",
    "tuesday tues tue tu terca ter",
    "wednesday weds wed we quarta qua",
    "thursday thurs thur thu th quinta qui",
    "friday fri fr sexta sex",
    "saturday sat sa sabado sab",
    "sunday sun su domingo dom",
)
MONTHS = _numbered(
    "january jan janeiro",
    "february feb fevereiro fev",
    "march mar marco",
    "april apr abril abr",
    "may maio mai",
    "june jun junho",
    "july jul julho",
    "august aug agosto",
    "september sept sep setembro set",
    "october oct outubro out",
    "november nov novembro",
    "december dec dezembro dez",
    first=1,
)
NUMBERS = _numbered(
    *("a an one um uma", "two dois duas", "three tres", "four quatro", "five cinco", "six seis"),
    *("seven sete", "eight oito", "nine nove", "ten dez", "eleven onze", "twelve doze"),
    first=1,
) | {"fifteen": 15, "quinze": 15, "twenty": 20, "vinte": 20, "thirty": 30, "trinta": 30}
DAYS_AHEAD = _numbered("today hoje tonight", "tomorrow tmrw amanha") | {
    "day after tomorrow": 2,
    "depois de amanha": 2,
}
# The hours in each part of the day. An hour from 24 up is in the next day: 25 is 01:00.
DAY_PARTS = {
    **dict.fromkeys(("morning", "manha", "madrugada"), range(12)),
    **dict.fromkeys(("afternoon", "tarde"), range(12, 21)),
    "evening": range(16, 25),
    **dict.fromkeys(("night", "tonight", "noite"), range(17, 29)),
}
NAMED_HOURS = {"noon": 12, "midday": 12, "meio-dia": 12, "midnight": 24, "meia-noite": 24}
DAY_SETS = {
    **dict.fromkeys(("day", "days", "daily", "everyday", "dia", "dias", "diariamente"), EVERY_DAY),
    **dict.fromkeys(("weekday", "weekdays", "dia util", "dias uteis"), WORKING_DAYS),
    **dict.fromkeys(("weekend", "weekends", "fim de semana", "fins de semana"), WEEKEND),
}
PERIODS: dict[str, Period] = {
    **dict.fromkeys(("minute", "minuto"), "minute"),
    **dict.fromkeys(("hour", "hourly", "hora", "horas"), "hour"),
    **dict.fromkeys(("week", "weekly", "semana", "semanas", "semanalmente"), "week"),
    **dict.fromkeys(("month", "monthly", "mes", "meses", "mensalmente"), "month"),
    **dict.fromkeys(("year", "yearly", "annually", "ano", "anos", "anualmente"), "year"),
}
# Each unit of a length of time, without its plural's "s".
UNITS = {
    **dict.fromkeys(("s", "sec", "second", "segundo"), "second"),
    **dict.fromkeys(("m", "min", "minute", "minuto"), "minute"),
    **dict.fromkeys(("h", "hr", "hour", "hora"), "hour"),
    **dict.fromkeys(("d", "day", "dia"), "day"),
    **dict.fromkeys(("w", "week", "semana"), "week"),
    **dict.fromkeys(("mo", "month", "mes", "mese"), "month"),
    **dict.fromkeys(("y", "yr", "year", "ano"), "year"),
}

# Words about time that are also ordinary words, as in "Sun cream" and "Daily standup".
_ALSO_ORDINARY = re.compile(
    r"mo|tu|we|th|fr|sa|su|sat|sun|wed|seg|ter|qua|qui|sex|sab|dom|segunda|quarta|quinta"
    r"|daily|everyday|weekly|monthly|yearly|hourly|weekday|weekend|morning|afternoon|evening|night"
    r"|tarde|noite|manha|\d+(st|nd|rd|th)|\d+[.]\d\d|am"
)

# Words that are not a time by themselves, but probably continue a time that they directly follow.
_GOES_ON = {
    *("and", "or", "after", "before", "until", "till", "past", "half", "quarter", "twice"),
    *("except", "but", "exceto"),
    *("e", "ou", "depois", "antes", "ate", "meia", "week", "weekend", "fifteen", "thirty"),
    *(month for month in MONTHS if month not in ("may", "set", "out")),
}
_LONG_DAY_NAMES = [name for name in (*WEEKDAYS, *DAYS_AHEAD) if len(name) > 5]


def _any(words: Iterable[str]) -> str:
    return "(?:" + "|".join(sorted(words, key=len, reverse=True)) + ")"


WEEKDAY = rf"{_any(WEEKDAYS)}s?(?:[- ]feiras?)?"
_FULL_WEEKDAY = _any(word for word in WEEKDAYS if len(word) > 4 and word != "thurs")
_MORE_DAYS = rf"(?:(?:, ?| ?- ?| |,? (?:and|to|e|a) ){WEEKDAY})*"
_MONTH = rf"(?P<month>{_any(MONTHS)})\.?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?(?! ?[ap]\.?m\b)"
_YEAR = r"(?:,? (?:de )?(?P<year>\d{4}))?"
_NUMBER = rf"(?:\d+(?:[.,]\d+)? ?|{_any(NUMBERS)} )"
_UNIT = rf"{_any(UNITS)}s?"
_COUNT = rf"(?P<count>\d+ ?|other |{_any(NUMBERS)} )"
_EVERY = r"(?:every|each|tod[oa]s?(?: [oa]s?)?|cada|aos)"


class Meaning(Enum):
    DATE = auto()
    DAYS_AHEAD = auto()
    WEEKDAY = auto()
    REPEAT = auto()
    CLOCK = auto()
    DAY_PART = auto()
    DURATION = auto()
    UNSUPPORTED = auto()  # plainly about time, but not something that a reminder can do
    BARE_NUMBER = auto()
    FILLER = auto()


# The longest match at a position wins. Of equally long matches, the first in this list wins.
_PATTERNS = [
    (meaning, re.compile(rf"(?:{pattern})(?:[,.]? |[,.]?$)"))
    for meaning, pattern in [
        (Meaning.DATE, r"(?P<year>\d{4})-(?P<month>\d\d?)-(?P<day>\d\d?)"),
        (Meaning.DATE, rf"{_MONTH} (?:the )?{_DAY}{_YEAR}"),
        (Meaning.DATE, rf"(?:dia )?{_DAY} (?:of |de )?{_MONTH}{_YEAR}"),
        (Meaning.DATE, r"(?:dia (?=\d)|(?=\d+[a-z]))(?P<day>\d\d?)(?:st|nd|rd|th)?"),
        (Meaning.DAYS_AHEAD, rf"(?P<name>{_any(DAYS_AHEAD)})"),
        (Meaning.DAYS_AHEAD, rf"(?:this|esta) (?P<name>{_any(DAY_PARTS)})"),
        (Meaning.REPEAT, rf"{_EVERY} (?P<what>{_any(DAY_SETS)}|{_any(PERIODS)})"),
        (Meaning.REPEAT, rf"{_EVERY} (?P<what>{_any(DAY_PARTS)})s?"),
        (Meaning.REPEAT, rf"{_EVERY} (?P<what>{WEEKDAY}{_MORE_DAYS})"),
        (Meaning.REPEAT, rf"{_EVERY} {_COUNT}(?P<what>{_UNIT})"),
        (Meaning.REPEAT, rf"(?P<what>{_FULL_WEEKDAY}s(?:[- ]feiras)?{_MORE_DAYS})"),
        (Meaning.REPEAT, rf"(?P<what>{WEEKDAY}(?: ?- ?{WEEKDAY})+)"),
        (
            Meaning.REPEAT,
            r"(?P<what>(?:hour|dai|week|month|year|annual)ly|everyday|week(?:day|end)s)",
        ),
        (Meaning.REPEAT, r"(?P<what>(?:diaria|semanal|mensal|anual)mente|dias uteis)"),
        (Meaning.WEEKDAY, rf"(?:(?P<next>next|proxim[oa]) |this |n?est[ea] )?(?P<name>{WEEKDAY})"),
        (Meaning.CLOCK, r"\d\d?(?:[:.h]\d\d(?::\d\d)?h?|h| o'?clock| horas?)?(?: ?[ap]\.?m\.?)"),
        (Meaning.CLOCK, r"\d\d?(?:[:.h]\d\d(?::\d\d)?h?|h| o'?clock| horas?)"),
        (Meaning.CLOCK, rf"(?:12(?:[:.]00)? ?)?(?P<hour>{_any(NAMED_HOURS)})"),
        (Meaning.DAY_PART, rf"(?P<name>{_any(DAY_PARTS)})"),
        (Meaning.DURATION, rf"{_NUMBER}{_UNIT}(?:\d+{_UNIT})*|half an hour|meia hora"),
        (Meaning.UNSUPPORTED, r"\d+/\d+(?:/\d+)?|\d+\.\d+\.\d+|\d\d?-\d\d?-\d+|[ap]\.?m\.?"),
        (
            Meaning.UNSUPPORTED,
            r"(?:utc|gmt)(?:[+-][\d:]+)?|[ecmp][sd]t|ces?t|bst|brt|[+-]\d\d:?\d\d",
        ),
        (Meaning.UNSUPPORTED, rf"{_EVERY} (?:other |{_NUMBER})\w+"),
        (Meaning.UNSUPPORTED, rf"(?:this|next|last|proxim[oa]) (?:{_any(PERIODS)}|weekend)"),
        # A list of days, as in "mon, thu", could mean once or every week.
        (Meaning.UNSUPPORTED, rf"{WEEKDAY}(?:(?:, ?| and | e ){WEEKDAY})+"),
        (Meaning.UNSUPPORTED, rf"last {WEEKDAY}|yesterday|ontem|fortnightly|biweekly|que vem"),
        (Meaning.BARE_NUMBER, r"\d\d?"),
        (Meaning.FILLER, r"at|on|in|the|of|from|starting|@|as?|ao|n[oa]s?|d[ae]|em|pelas"),
    ]
]


class Phrase(NamedTuple):
    """Some words about time, such as "next friday", with the named groups of their pattern."""

    meaning: Meaning
    text: str
    parts: dict[str, str | None]

    def part(self, name: str) -> str:
        return self.parts.get(name) or ""


def plain(text: str) -> str:
    """Normalise a text: lower case, no accents, single spaces, and no T in an ISO date and time."""
    letters = unicodedata.normalize("NFKD", text.replace("–", "-").replace("’", "'").casefold())
    bare = "".join(each for each in letters if not unicodedata.combining(each))
    return re.sub(r"(?<=-\d\d)t(?=\d)|(?<=-\d)t(?=\d)", " ", " ".join(bare.split()))


def phrases_in(text: str) -> Iterator[Phrase | str]:
    """Each phrase about time, and each other word, in order."""
    rest = plain(text)
    while rest:
        matches = [(m, meaning) for meaning, pattern in _PATTERNS if (m := pattern.match(rest))]
        if matches:
            match, meaning = max(matches, key=lambda each: each[0].end())
            yield Phrase(meaning, match[0].rstrip(",. "), match.groupdict())
            rest = rest[match.end() :]
        else:
            word, _space, rest = rest.partition(" ")
            yield word


def meanings_in(text: str) -> list[Meaning | None]:
    """The meaning of each phrase, with None for each word that is not about time."""
    return [each.meaning if isinstance(each, Phrase) else None for each in phrases_in(text)]


def is_all_time(text: str) -> bool:
    """Whether every word of a text is about time, and the last is not just "at" or "on"."""
    meanings = meanings_in(text)
    if None in meanings or meanings[-1:] in ([], [Meaning.FILLER]):
        return False
    # A bare number after a time of day begins the text, as in `9am 2 pills`. Two bare numbers,
    # as in `19 30`, both count as time. The time's parser then refuses them, which is safer than
    # ringing at 19:00 with a text that starts "30".
    return not (Meaning.CLOCK in meanings and meanings[-1] is Meaning.BARE_NUMBER)


def has_time_of_day(text: str) -> bool:
    meanings = meanings_in(text)
    return Meaning.CLOCK in meanings and None not in meanings


def unit_of(word: str) -> str | None:
    return UNITS.get(word) or UNITS.get(word.removesuffix("s") if word != "ms" else "")


def is_also_ordinary(word: str) -> bool:
    return bool(_ALSO_ORDINARY.fullmatch(plain(word)))


def may_go_on_with_a_time(word: str, *, is_lower_case: bool) -> bool:
    """Whether a word that follows a time may be part of that time, like "after" or "firday"."""
    is_misspelt_day = bool(difflib.get_close_matches(word, _LONG_DAY_NAMES, cutoff=0.82))
    return is_misspelt_day or (is_lower_case and word in _GOES_ON)


def weekday_of(name: str) -> int:
    word = re.sub(r"[- ]feiras?", "", name)
    return WEEKDAYS[word if word in WEEKDAYS else word.removesuffix("s")]
