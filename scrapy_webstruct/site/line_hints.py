"""What in a line of text might be a name, a role, an address or hours, by word lists alone.

It errs on the generous side: all that a hint costs is that the CRF gets to see the page.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from scrapy_webstruct.model.features.feature_words import current_words
from scrapy_webstruct.model.features.words import BIT, Spelling
from scrapy_webstruct.model.file import load_model

_SHORT_LINE = 60
_WORDS_OF_STREET = 4
_WORD = re.compile(r"[^\W\d_]+|\d+")
_TIMES = re.compile(r"\d(?:[:.h][0-5]\d\D{1,9}\d\d?[:.h][0-5]\d| ?[aApP]\.?[mM]\b)")
_POSTCODE = re.compile(r"(?!19|20)\d{4}|\d{5,6}")
_OTHER_ALPHABET = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")  # of which the lists know nothing
_NO_NAME = BIT["common"] | BIT["role"] | BIT["org_word"] | BIT["legal_form"] | BIT["department"]
_STREET = BIT["street_type"] | BIT["street_ending"]


def hints_in(line: str) -> list[str]:
    """A short line is a hint as a whole; of prose, only the words concerned are."""
    if len(line) < _SHORT_LINE:
        return [line] if _is_telling(line) else []
    return list(_phrases(line, _WORD.findall(line)))


@lru_cache(maxsize=20_000)  # menus and footers come again
def _is_telling(line: str) -> bool:
    words = _WORD.findall(line)
    classes = list(map(_classes, words))
    if any(it & BIT["role"] for it in classes) or _OTHER_ALPHABET.search(line):
        return True
    if 0 < len(words) < 4 and _is_given_name(words[0], classes[0]):
        return True
    return any(_phrases(line, words))


def _phrases(line: str, words: list[str]) -> Iterator[str]:
    yield from (times[0] for times in _TIMES.finditer(line))
    for place, word in enumerate(words):
        if word.islower() and len(word) > 4:
            continue
        following = words[place + 1] if place + 1 < len(words) else ""
        if word.isdigit():
            near = words[max(place - _WORDS_OF_STREET, 0) : place + _WORDS_OF_STREET + 1]
            is_postcode = following[:1].isupper() and _POSTCODE.fullmatch(word)
            if is_postcode or any(_classes(it) & (_STREET | BIT["weekday"]) for it in near):
                yield " ".join(near)
        elif following[:1].isupper():
            classes = _classes(word)
            is_titled = classes & BIT["honorific"] and len(word) > 1
            if _is_given_name(word, classes) or (is_titled and not _classes(following) & _NO_NAME):
                yield " ".join(words[place : place + 2 + bool(is_titled)])


def _is_given_name(word: str, classes: int) -> bool:
    return word[0].isupper() and bool(classes & BIT["given_name"]) and not classes & _NO_NAME


@lru_cache(maxsize=50_000)
def _classes(word: str) -> int:
    lower = word[:40].lower()
    of_ending = _spelling().class_of_compound(lower) if len(lower) > 5 else 0
    return load_model().lexicon.get(lower, 0) | of_ending


@cache
def _spelling() -> Spelling:
    return Spelling(current_words().word_features)
