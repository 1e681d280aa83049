"""What in a line of text might be a name, a role, an address or hours, by word lists alone.

It errs on the generous side: all that a hint costs is that the CRF gets to see the page.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from scrapy_webstruct.model.features.feature_words import current_words
from scrapy_webstruct.model.features.words import BIT, Spelling
from scrapy_webstruct.model.file import load_model

_SHORT_LINE = 60
_WORDS_OF_STREET = 4
_WORDS_OF_ROLE = 5
_WORDS_OF_NAME = 3
_WORD = re.compile(r"[^\W\d_]+|\d+")
_TIMES = re.compile(r"\d(?:[:.h][0-5]\d\D{1,9}\d\d?[:.h][0-5]\d| ?[aApP]\.?[mM]\b)")
_POSTCODE = re.compile(r"(?!19|20)\d{4}|\d{5,6}")
_OTHER_ALPHABET = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")  # of which the lists know nothing
_NO_NAME = BIT["common"] | BIT["role"] | BIT["org_word"] | BIT["legal_form"] | BIT["department"]
_STREET = BIT["street_type"] | BIT["street_ending"]


def hints_in(line: str) -> Iterable[str]:
    return _in_short_line(line) if len(line) < _SHORT_LINE else _phrases(line, _WORD.findall(line))


def is_name(line: str) -> bool:
    words = line.split() if len(line) < _SHORT_LINE else []
    return 0 < len(words) <= _WORDS_OF_NAME and _is_given_name(words[0])


@lru_cache(maxsize=20_000)  # menus and footers come again
def _in_short_line(line: str) -> tuple[str, ...]:
    words = _WORD.findall(line)
    is_label = len(words) <= _WORDS_OF_ROLE and not line.endswith(("?", "!"))
    is_role = is_label and any(_classes(word) & BIT["role"] for word in words)
    if is_role or _OTHER_ALPHABET.search(line):
        return (line,)
    return tuple(_phrases(line, words))


def _phrases(line: str, words: list[str]) -> Iterator[str]:
    yield from (line[max(it.start() - 20, 0) : it.end() + 20] for it in _TIMES.finditer(line))
    for place, word in enumerate(words):
        if word.islower() and len(word) > 4:
            continue
        following = words[place + 1] if place + 1 < len(words) else ""
        if word.isdigit():
            near = words[max(place - _WORDS_OF_STREET, 0) : place + _WORDS_OF_STREET + 1]
            is_postcode = following[:1].isupper() and _POSTCODE.fullmatch(word)
            if is_postcode or _has_street(near) or _has_day(near):
                yield " ".join(near)
        elif following[:1].isupper():
            if _is_given_name(word) or _is_titled(word, following):
                yield f"{word} {following}"


def _has_street(words: list[str]) -> bool:
    """A word such as "Road", with a name or for a name."""
    return any(_classes(it) & _STREET for it in words) and any(it[0].isupper() for it in words)


def _has_day(words: list[str]) -> bool:
    """Short forms are also plain words, so these must be two."""
    days = [word for word in words if _classes(word) & BIT["weekday"]]
    return sum(map(len, days)) > 3 and sum(map(str.isdigit, words)) > 1


def _is_titled(word: str, following: str) -> bool:
    is_title = len(word) > 1 and _classes(word) & BIT["honorific"]
    return bool(is_title) and not _classes(following) & _NO_NAME


def _is_given_name(word: str) -> bool:
    classes = _classes(word)
    return word[0].isupper() and bool(classes & BIT["given_name"]) and not classes & _NO_NAME


@lru_cache(maxsize=50_000)
def _classes(word: str) -> int:
    lower = word[:40].lower()
    of_ending = _spelling().class_of_compound(lower) if len(lower) > 5 else 0
    return load_model().lexicon.get(lower, 0) | of_ending


@cache
def _spelling() -> Spelling:
    return Spelling(current_words().word_features)
