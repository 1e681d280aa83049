"""Cut a page's lines into short segments, and describe each by what is quick to see of it."""

from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from scrapy_webstruct.model.features.columns import Integers, unpack
from scrapy_webstruct.model.features.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.arrays import Flags, Indices, Scores, slices
from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.parsing.tag_numbers import table_of_names
from scrapy_webstruct.page.tokens import Page

_SEGMENT, _PROSE, _LONG_LINE = 8, 16, 40  # in tokens
_LONG_NUMBER = 6

# A token's marks are bits. From the lowest: its classes if it has a capital; its classes, less
# those of names, if it has none; three single marks; a number's length; and its sign.
_SIGNS = ("@", "©", ":", ",", ".", "-–—", "|·•/")
_OF_NAMES = BIT["street_type"] - 1
_OF_SMALL = BIT["proper"] - 1 - _OF_NAMES
_SMALL_SHIFT = len(LISTED_CLASSES) - _OF_NAMES.bit_length()
_CLASS_MARKS = _OF_SMALL.bit_length() + _SMALL_SHIFT
_UNKNOWN, _IN_TITLE, _FOUND, _NUMBER = range(_CLASS_MARKS, _CLASS_MARKS + 4)
_SIGN = _NUMBER + _LONG_NUMBER
_MARKS = _SIGN + len(_SIGNS)
_SURE = 1 << _FOUND | 1 << _SIGN + _SIGNS.index("©")
_PERSON = BIT["given_name"] | BIT["role"]
_ANY_NUMBER = (1 << _SIGN) - (1 << _NUMBER)

# A token's kind goes by its first character, but for _COMMON. The kinds of _SIGNS follow these.
_SMALL, _CAPITAL, _DIGIT, _COMMON, _OTHER = range(5)
_COUNTED_KINDS = np.arange(_OTHER, dtype=np.uint8)[:, None]


def _kinds_of_characters() -> NDArray[np.uint8]:
    """By code point; the last place is for all beyond."""
    characters = np.arange(ord("•") + 2, dtype=np.uint32).view("U1")
    tests = np.strings.islower, np.strings.isupper, np.strings.isdigit
    kinds = np.select([test(characters) for test in tests], [_SMALL, _CAPITAL, _DIGIT], _OTHER)
    for kind, signs in enumerate(_SIGNS, _OTHER + 1):
        kinds[list(map(ord, signs))] = kind
    return kinds.astype(np.uint8)


_KIND_OF_INITIAL = _kinds_of_characters()
_MARK_OF_KIND = np.array([0] * (_OTHER + 1) + [1 << bit for bit in range(_SIGN, _MARKS)])
_MARK_OF_NUMBER = np.array([0, *(1 << _NUMBER + size for size in range(_LONG_NUMBER))])
_OF_TAG = np.array([table_of_names({"a"}), table_of_names({*HEADINGS, "b", "strong"})])


class Segments:
    """``of_token`` is (tokens,), and ``table`` (segments, columns), the skimmer's input.

    ``lines``, ``is_sure`` and ``has_name`` are (segments,).
    """

    def __init__(self, page: Page, lexicon: dict[str, int]) -> None:
        self.lexicon = lexicon
        places_in_line = np.arange(len(page.starts)) - page.line_tokens[page.line_of_token]
        starts_segment = places_in_line % _SEGMENT == 0
        firsts = starts_segment.nonzero()[0]
        self.of_token = starts_segment.cumsum() - 1
        self.lines = page.line_of_token[firsts]
        line_sizes = np.bincount(page.line_of_token)
        kinds = _KIND_OF_INITIAL.take(page.initials, mode="clip")
        words = _look_up_words(page, lexicon, kinds, line_sizes)
        marks = np.bitwise_or.reduceat(_token_marks(page, kinds, words), firsts)
        self.is_sure, self.has_name = _is_sure(marks), _has_name(marks)
        tags = page.tree.tag_numbers.take(page.line_elements)[self.lines]
        columns: list[ArrayLike] = [
            unpack(marks, _MARKS).T,
            _count_kinds(kinds, words, firsts) / 4,
            _OF_TAG.take(tags, axis=1, mode="clip"),
            [places_in_line[firsts] == 0],
            [np.minimum(line_sizes[self.lines] / _LONG_LINE, 1)],
        ]
        self.table: Scores = np.concatenate(columns, dtype=np.float32).T


class _Words(NamedTuple):
    """The tokens that were looked up; each array is (words,)."""

    tokens: Indices
    classes: Integers
    is_common: Flags
    is_in_title: Flags


def _look_up_words(
    page: Page, lexicon: dict[str, int], kinds: NDArray[np.uint8], line_sizes: Indices
) -> _Words:
    """``kinds`` is (tokens,), and ``line_sizes`` (lines,)."""
    # Small words in prose are many, and say too little to be worth looking up.
    in_short_line = line_sizes[page.line_of_token] <= _PROSE
    tokens = ((kinds == _CAPITAL) | ((kinds == _SMALL) & in_short_line)).nonzero()[0]
    lower = slices(page.lower_text, page.starts[tokens], page.ends[tokens])
    classes = np.fromiter(map(lexicon.get, lower, repeat(0)), np.int64, len(lower))
    is_in_title = np.frombuffer(bytes(map(page.title_words.__contains__, lower)), bool)
    return _Words(tokens, classes, classes & BIT["common"] > 0, is_in_title)


def _token_marks(page: Page, kinds: NDArray[np.uint8], words: _Words) -> Integers:
    """The marks (tokens,) of signs, numbers, words, and what the finders saw."""
    marks: Integers = _MARK_OF_KIND[kinds]
    marks |= _MARK_OF_NUMBER.take((page.ends - page.starts) * (kinds == _DIGIT), mode="clip")
    marks[words.tokens] = _word_marks(words, kinds[words.tokens] == _CAPITAL)
    for start, end, _ in (*page.numbers, *page.emails):
        marks[slice(*page.token_range(start, end))] = 1 << _FOUND
    return marks


def _word_marks(words: _Words, has_capital: Flags) -> Integers:
    """``has_capital`` and the result are (words,)."""
    # A common word is seldom the name that it also spells.
    believed = words.classes & ~(words.is_common * _OF_NAMES)
    of_capital = believed | (words.classes == 0) << _UNKNOWN | words.is_in_title << _IN_TITLE
    return np.where(has_capital, of_capital, (words.classes & _OF_SMALL) << _SMALL_SHIFT)


def _count_kinds(kinds: NDArray[np.uint8], words: _Words, firsts: Indices) -> Scores:
    """(4, segments): the counts of small words, words with a capital, numbers and common words."""
    is_of_kind = kinds == _COUNTED_KINDS
    is_of_kind[_COMMON, words.tokens] = words.is_common
    return np.add.reduceat(is_of_kind, firsts, axis=1, dtype=np.float32)


def _is_sure(marks: Integers) -> Flags:
    """Those of (segments,) with a finder's hit, a ©, or a word such as "Street" near a number."""
    is_near_number = marks & _ANY_NUMBER > 0
    is_near_number[1:] |= is_near_number[:-1]
    return (marks & _SURE > 0) | (is_near_number & (marks & BIT["street_type"] > 0))


def _has_name(marks: Integers) -> Flags:
    """Those of (segments,) with a town, and any two in a row with a given name and a role."""
    pair_names_person = (marks[:-1] | marks[1:]) & _PERSON == _PERSON
    has_name = marks & BIT["town"] > 0
    has_name[:-1] |= pair_names_person
    has_name[1:] |= pair_names_person
    return has_name
