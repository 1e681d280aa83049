"""A text about opening hours, as days, times and the words between them."""

import re
from collections import Counter
from functools import cache
from typing import NamedTuple

from scrapy_webstruct.languages import languages
from scrapy_webstruct.values.characters import DASHES, fold
from scrapy_webstruct.values.hours.clock import Clock
from scrapy_webstruct.values.hours.week import DAY, HOLIDAY, UnsureError

_DASH = re.compile(f"[{DASHES}~→➔➜⟶>]+")
_PIECE = re.compile(
    r"""\d{3,}(?:[ .-]\d+)*
      | \d\d?[:.]\d\d(?=\d\d[:.]\d\d)  # two cells of a table, glued
      | \d\d?(?:[:.]\d\d(?::00)?|[hu]\d\d|[ ]h[ ]\d\d(?![ ]?[h:])|,[03]0(?![:.]))?(?!\d)
      | [^\W\d_]+ | [^\w\s] | \n""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"(\d\d?)(?:\D+(\d\d)(?::00)?)?")
_KIND_OF_MARK = {"-": "to", "\n": "line", ":": "filler"} | dict.fromkeys(",&+/", "also")
_DAYS_OF_KIND = {
    "weekdays": frozenset(range(5)),
    "weekend": frozenset({5, 6}),
    "daily": frozenset(range(7)),
    "holidays": frozenset({HOLIDAY}),
}
_CLOCK_OF_KIND = {"noon": Clock(DAY // 2, "pm"), "midnight": Clock(DAY // 2, "am")}
_IN_ALL_LANGUAGES = {
    "am": ["am", "a.m"],
    "pm": ["pm", "p.m"],
    "always": ["24/7"],
}


class Token(NamedTuple):
    """``kind`` is "day", "clock", "line", "unknown" or a key of a language's hours table."""

    kind: str
    days: frozenset[int] = frozenset()
    clock: Clock = Clock(0)


class _Vocabulary(NamedTuple):
    phrases: dict[tuple[str, ...], Token]
    longest: dict[str, int]  # of the phrases that start with a piece
    pieces: frozenset[str]
    monday_letters: frozenset[str]


def split(text: str) -> list[str]:
    # Folding would turn the "ª" of Portuguese weekdays into the word "a".
    return _PIECE.findall(_DASH.sub("-", fold(text.replace("ª", "°").replace("º", "°"))))


def likeliest_languages(pieces: list[str]) -> list[str]:
    """The languages that know most of the words."""
    knowing = _languages_knowing()
    known = Counter(code for piece in set(pieces) for code in knowing.get(piece, ()))
    most = max(known.values(), default=0)
    # Where no word is known, all languages read the text alike.
    return [code for code, count in known.items() if count == most] or ["en"]


@cache
def _languages_knowing() -> dict[str, list[str]]:
    knowing: dict[str, list[str]] = {}
    for code in languages():
        for piece in filter(str.isalpha, _vocabulary(code).pieces):
            knowing.setdefault(piece, []).append(code)
    return knowing


def tokenize(pieces: list[str], language: str) -> list[Token]:
    vocabulary = _vocabulary(language)
    # "M-S" is no Spanish "martes a sábado": single letters start on Monday.
    has_letter_days = not vocabulary.monday_letters.isdisjoint(pieces)
    tokens: list[Token] = []
    index = 0
    while index < len(pieces):
        piece, size, token = pieces[index], 1, None
        for length in range(vocabulary.longest.get(piece, 0), 0, -1):
            if token := vocabulary.phrases.get(tuple(pieces[index : index + length])):
                size = length
                break
        if token and token.kind == "all_day" and [t.kind for t in tokens[-2:]] == ["clock", "to"]:
            size, token = 1, None  # "de 9 a 24 horas"
        index += size
        follows_clock = bool(tokens) and tokens[-1].kind == "clock"
        if token and token.kind == "day" and len(piece) == size == 1 and not has_letter_days:
            token = Token("unknown")
        if token and token.kind in ("am", "pm"):
            if follows_clock:
                tokens[-1] = Token("clock", clock=tokens[-1].clock._replace(half=token.kind))
        elif token := token or _token_of(piece):
            tokens.append(token)
    return tokens


def _token_of(piece: str) -> Token | None:
    if not piece[0].isalnum():
        return Token(_KIND_OF_MARK[piece]) if piece in _KIND_OF_MARK else None
    clock = _CLOCK.fullmatch(piece)
    if not clock:
        return Token("unknown")
    hour, minute = int(clock[1]), int(clock[2] or 0)
    if minute > 59 or hour * 60 + minute > DAY:
        raise UnsureError
    return Token("clock", clock=Clock(hour * 60 + minute, is_padded=piece[0] == "0"))


@cache
def _vocabulary(language: str) -> _Vocabulary:
    table = languages()[language].get("hours", {})
    phrases: dict[tuple[str, ...], Token] = {}
    for kind, entries in [*_IN_ALL_LANGUAGES.items(), *table.items()]:
        if kind == "days":
            continue
        if kind in _DAYS_OF_KIND:
            token = Token("day", _DAYS_OF_KIND[kind])
        elif kind in _CLOCK_OF_KIND:
            token = Token("clock", clock=_CLOCK_OF_KIND[kind])
        else:
            token = Token(kind)
        phrases |= {tuple(split(entry)): token for entry in entries}
    days = table.get("days", [[]])
    for day, names in enumerate(days):
        phrases |= {tuple(split(name)): Token("day", frozenset({day})) for name in names}
    longest: dict[str, int] = {}
    for phrase in phrases:
        longest[phrase[0]] = max(len(phrase), longest.get(phrase[0], 0))
    pieces = frozenset(piece for phrase in phrases for piece in phrase)
    return _Vocabulary(phrases, longest, pieces, frozenset(n for n in days[0] if len(n) == 1))
