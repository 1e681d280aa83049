"""Cut a page's lines into short segments, and describe each by what is quick to see of it."""

from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from scrapy_webstruct.model.features.columns import Integers, unpack
from scrapy_webstruct.model.features.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.arrays import Flags, Scores, slices
from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.parsing.tags import table_of_names
from scrapy_webstruct.page.tokens import Page

_SEGMENT, _PROSE, _LONG_LINE = 8, 16, 40  # in tokens
_LONG_NUMBER = 6

# A token's marks are its classes, twice over: if it has a capital, and if not. Then come these.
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
_INITIALS = np.arange(ord("•") + 2, dtype=np.uint32).view("U1")
_KIND_OF_INITIAL = np.select(
    [test(_INITIALS) for test in (np.strings.islower, np.strings.isupper, np.strings.isdigit)],
    [_SMALL, _CAPITAL, _DIGIT],
    _OTHER,
).astype(np.uint8)
for _kind, _alike in enumerate(_SIGNS, _OTHER + 1):
    _KIND_OF_INITIAL[list(map(ord, _alike))] = _kind
_MARK_OF_KIND = np.array([0] * (_OTHER + 1) + [1 << bit for bit in range(_SIGN, _MARKS)])
_MARK_OF_NUMBER = np.array([0, *(1 << _NUMBER + size for size in range(_LONG_NUMBER))])
_OF_TAG = np.array([table_of_names({"a"}), table_of_names({*HEADINGS, "b", "strong"})])


class Segments:
    """``table`` has a row for each.

    ``is_sure`` are those with a finder's hit, a ©, or a word such as "Street" near a number.
    ``has_name`` are those with a town, and any two in a row with a given name and a role.
    """

    def __init__(self, page: Page, lexicon: dict[str, int]) -> None:
        places = np.arange(len(page.starts)) - page.line_tokens[page.line_of_token]
        starts_one = places % _SEGMENT == 0
        firsts = starts_one.nonzero()[0]
        self.of_token = starts_one.cumsum() - 1
        sizes = np.bincount(page.line_of_token)[page.line_of_token]
        of_token, counted = _describe_tokens(page, lexicon, sizes <= _PROSE)
        marks = np.bitwise_or.reduceat(of_token, firsts)
        has_number = marks & _ANY_NUMBER > 0
        has_number[1:] |= has_number[:-1]
        self.is_sure: Flags = (marks & _SURE > 0) | (has_number & (marks & BIT["street_type"] > 0))
        names_person = (marks[:-1] | marks[1:]) & _PERSON == _PERSON
        self.has_name: Flags = marks & BIT["town"] > 0
        self.has_name[:-1] |= names_person
        self.has_name[1:] |= names_person
        self.lines = lines = page.line_of_token[firsts]
        tags = page.tree.tag_numbers.take(page.line_elements)[lines]
        columns: list[ArrayLike] = [
            unpack(marks, _MARKS).T,
            np.add.reduceat(counted, firsts, 1, np.float32) / 4,
            _OF_TAG.take(tags, axis=1, mode="clip"),
            [places[firsts] == 0],
            [np.minimum(sizes[firsts] / _LONG_LINE, 1)],
        ]
        self.table: Scores = np.concatenate(columns, dtype=np.float32).T


def _describe_tokens(
    page: Page, lexicon: dict[str, int], in_short_line: Flags
) -> tuple[Integers, Flags]:
    """Each token's marks, and a row for each kind of token that is counted."""
    kinds = _KIND_OF_INITIAL.take(page.initials, mode="clip")
    counted = kinds == _COUNTED_KINDS
    is_small, is_capital, is_number, _ = counted
    # Small words in prose are many, and say too little to be worth looking up.
    sought = (is_capital | (is_small & in_short_line)).nonzero()[0]
    lower = slices(page.lower_text, page.starts[sought], page.ends[sought])
    classes = np.fromiter(map(lexicon.get, lower, repeat(0)), np.int64, len(lower))
    in_title = np.fromiter(map(page.title_words.__contains__, lower), bool, len(lower))
    is_common = classes & BIT["common"] > 0
    # A common word is seldom the name that it also spells.
    of_capital = classes & ~(is_common * _OF_NAMES) | (classes == 0) << _UNKNOWN
    of_small = (classes & _OF_SMALL) << _SMALL_SHIFT
    marks = _MARK_OF_KIND[kinds]
    marks |= _MARK_OF_NUMBER.take((page.ends - page.starts) * is_number, mode="clip")
    marks[sought] = np.where(is_capital[sought], of_capital | in_title << _IN_TITLE, of_small)
    counted[-1, sought] = is_common
    for start, end, _ in (*page.numbers, *page.emails):
        marks[slice(*page.token_range(start, end))] = 1 << _FOUND
    return marks, counted
