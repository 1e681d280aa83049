"""What in a page's lines might be a name, role, address or hours, by the skimmer and word lists.

It errs on the generous side: all that a wrong hint costs is that its page is read.
"""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.contacts.candidates.people import NO_NAMES
from scrapy_webstruct.model.features.feature_words import current_words
from scrapy_webstruct.model.features.words import BIT, Spelling
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.skimming import skim_page
from scrapy_webstruct.page.tokens import Page

# The skimmer's probabilities. It is unsure of rare names, so less is asked of short lines.
_LEAST_FOR_PHRASES, _LEAST_FOR_LABELS = 0.1, 0.04
_SHORT_LINE = 60
_WORDS_OF_NAME, _WORDS_OF_ROLE, _WORDS_NEAR = 3, 5, 4
_AROUND_TIMES = 20
_WORD = re.compile(r"[^\W\d_]{1,40}|\d{1,40}")
_TIMES = re.compile(r"\d(?:[:.h][0-5]\d\D{1,9}\d\d?[:.h][0-5]\d| ?[aApP]\.?[mM]\b)")
_POSTCODE = re.compile(r"(?!19|20)\d{4}|\d{5,6}")
_OTHER_ALPHABET = re.compile("[\u0370-\u1dff\u3040-\ud7ff]")  # of which the lists know nothing
_STREET = BIT["street_type"] | BIT["street_ending"]


class Hints(NamedTuple):
    """``names`` are the lines that may be nothing but a person's name."""

    texts: list[str]
    names: list[str]


class _Line(NamedTuple):
    is_name: bool
    is_role: bool
    is_capitalised: bool


def find_hints(page: Page) -> Hints:
    hints, lines = Hints([], []), page.lines
    for place, chance in _chances_of_lines(page).items():
        text = lines[place]
        if chance > _LEAST_FOR_PHRASES:
            hints.texts.extend(_phrases(text, _WORD.findall(text)))
        line = _described(text)
        if line.is_name:
            hints.names.append(text)
            # The line below may be a role that no list has.
            hints.texts.append("\n".join(it[:_SHORT_LINE] for it in lines[place : place + 2]))
        if line.is_role:
            # And a line beside a role may be such a name.
            beside = lines[max(place - 1, 0) : place + 2]
            hints.texts.extend([text, *(it for it in beside if _described(it).is_capitalised)])
    if _OTHER_ALPHABET.search(page.text):
        short = (it for it in lines[bool(page.title) :] if len(it) < _SHORT_LINE)
        hints.texts.extend(filter(_OTHER_ALPHABET.search, short))
    return hints


def _chances_of_lines(page: Page) -> dict[int, float]:
    """The skimmer's probability of an entity, for the lines worth a look but the title."""
    if not len(page.starts):
        return {}
    segments, of_segments = skim_page(page, load_model().lexicon)
    chances = np.zeros(len(page.lines), np.float32)
    np.maximum.at(chances, segments.lines, of_segments)
    chances[: bool(page.title)] = 0
    places = (chances > _LEAST_FOR_LABELS).nonzero()[0]
    return dict(zip(places.tolist(), chances[places].tolist(), strict=True))


def _described(line: str) -> _Line:
    words = _WORD.findall(line) if len(line) < _SHORT_LINE else []
    is_few = 0 < len(words) <= _WORDS_OF_NAME
    is_label = len(words) <= _WORDS_OF_ROLE and not line.endswith(("?", "!"))
    return _Line(
        is_name=is_few and _is_given_name(words[0]),
        is_role=is_label and _has(words, BIT["role"]),
        is_capitalised=is_few and _may_be_name(words[0]) and words[-1][0].isupper(),
    )


def _phrases(line: str, words: list[str]) -> Iterator[str]:
    for times in _TIMES.finditer(line):
        yield line[max(times.start() - _AROUND_TIMES, 0) : times.end() + _AROUND_TIMES]
    for place, (word, following) in enumerate(zip(words, [*words[1:], " "], strict=False)):
        if word.isdigit():
            near = _near(words, place)
            is_postcode = following[0].isupper() and _POSTCODE.fullmatch(word)
            is_street = _has(near, _STREET) and any(it[0].isupper() for it in near)
            if is_postcode or is_street or _has_day(near):
                yield " ".join(near)
        elif following[0].isupper() and _is_person(word, following, _near(words, place)):
            yield f"{word} {following}"


def _near(words: list[str], place: int) -> list[str]:
    return words[max(place - _WORDS_NEAR, 0) : place + _WORDS_NEAR + 1]


def _is_person(word: str, following: str, near: list[str]) -> bool:
    if _is_given_name(word):
        return True
    if len(word) < 2 or not _may_be_name(following):
        return False
    return _has([word], BIT["honorific"]) or (_may_be_name(word) and _has(near, BIT["role"]))


def _has_day(words: list[str]) -> bool:
    """One short form of a day is more often a plain word, and one number a date."""
    days = [word for word in words if _classes(word) & BIT["weekday"]]
    return sum(map(len, days)) > 3 and sum(map(str.isdigit, words)) > 1


def _is_given_name(word: str) -> bool:
    return _may_be_name(word) and bool(_classes(word) & BIT["given_name"])


def _may_be_name(word: str) -> bool:
    return word[0].isupper() and not _classes(word) & NO_NAMES


def _has(words: list[str], classes: int) -> bool:
    return any(_classes(word) & classes for word in words)


@lru_cache(maxsize=50_000)
def _classes(word: str) -> int:
    lower = word.lower()
    of_ending = _spelling().class_of_compound(lower) if len(lower) > 5 else 0
    return load_model().lexicon.get(lower, 0) | of_ending


@cache
def _spelling() -> Spelling:
    return Spelling(current_words().word_features)
