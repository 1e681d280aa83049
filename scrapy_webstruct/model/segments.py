"""Cut a page's lines into short segments, and describe each by what is quick to see of it."""

from itertools import repeat
from operator import itemgetter

import numpy as np

from scrapy_webstruct.model.columns import Integers, unpack
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.words import BIT, LISTED_CLASSES
from scrapy_webstruct.page.rules import HEADINGS
from scrapy_webstruct.page.tags import Flags, table_of_names
from scrapy_webstruct.page.tokens import Page

_TOKENS = 8
_LONG_LINE = 40
_LONG_NUMBER = 6

# A token's marks are its classes, twice over: if it has a capital, and if not. Then come these.
_SIGNS = ("@", "©", ":", ",", ".", "-–—", "|·•/")
_OF_NAMES = BIT["street_type"] - 1
_OF_SMALL = BIT["proper"] - 1 - _OF_NAMES
_SMALL_SHIFT = len(LISTED_CLASSES) - _OF_NAMES.bit_length()
_UNKNOWN, _IN_TITLE, _FOUND, _NUMBER = range(46, 50)
_SIGN = _NUMBER + _LONG_NUMBER
_MARKS = _SIGN + len(_SIGNS)
_SURE = 1 << _FOUND | 1 << _SIGN + _SIGNS.index("©")

_INITIALS = [chr(code) for code in range(0x2023)]
_IS_CAPITAL = np.array(list(map(str.isupper, _INITIALS)))
_IS_DIGIT = np.array(list(map(str.isdigit, _INITIALS)))
_MARK_OF_SIGN = np.zeros(len(_INITIALS) + 1, np.int64)
for _number, _alike in enumerate(_SIGNS):
    _MARK_OF_SIGN[list(map(ord, _alike))] = 1 << _SIGN + _number
_MARK_OF_NUMBER = np.array([0, *(1 << _NUMBER + size for size in range(_LONG_NUMBER))])
_OF_TAG = np.array([table_of_names({"a"}), table_of_names({*HEADINGS, "b", "strong"})])


class Segments:
    """``table`` has a row for each. ``is_sure`` are those with a finder's hit or a ©."""

    def __init__(self, page: Page, lexicon: dict[str, int]) -> None:
        places = np.arange(len(page.words)) - page.line_tokens[page.line_of_token]
        starts_one = places % _TOKENS == 0
        firsts = starts_one.nonzero()[0]
        self.of_token = starts_one.cumsum() - 1
        of_token, counted = _describe_tokens(page, lexicon)
        marks = np.bitwise_or.reduceat(of_token, firsts)
        self.is_sure: Flags = marks & _SURE > 0
        self.lines = lines = page.line_of_token[firsts]
        tags = page.tree.tag_numbers.take(page.line_elements)[lines]
        columns = [
            unpack(marks, _MARKS).T,
            np.add.reduceat(counted, firsts, 1, np.float32) / 4,
            _OF_TAG.take(tags, axis=1, mode="clip"),
            [starts_one[firsts] > places[firsts]],
            [np.minimum(np.bincount(page.line_of_token)[lines] / _LONG_LINE, 1)],
        ]
        self.table: Scores = np.concatenate(columns, dtype=np.float32).T


def _describe_tokens(page: Page, lexicon: dict[str, int]) -> tuple[Integers, Flags]:
    """Each token's marks, and a row for each kind of token that is counted."""
    lower = list(map(str.lower, page.words))
    classes = np.fromiter(map(lexicon.get, lower, repeat(0)), np.int64, len(lower))
    initials = "".join(map(itemgetter(0), page.words)).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(initials, np.uint32).astype(np.intp)
    is_capital, is_number = _IS_CAPITAL.take(codes, mode="clip"), _IS_DIGIT.take(codes, mode="clip")
    is_common = classes & BIT["common"] > 0
    in_title = np.fromiter(map(page.title_words.__contains__, lower), bool, len(lower))
    # A common word is seldom the name that it also spells.
    of_capital = classes & ~(is_common * _OF_NAMES) | (classes == 0) << _UNKNOWN
    marks = np.where(
        is_capital, of_capital | in_title << _IN_TITLE, (classes & _OF_SMALL) << _SMALL_SHIFT
    )
    marks |= _MARK_OF_SIGN.take(codes, mode="clip")
    marks |= _MARK_OF_NUMBER.take((page.ends - page.starts) * is_number, mode="clip")
    for found in (*page.numbers, *page.emails):
        marks[slice(*page.token_range(found.start, found.end))] = 1 << _FOUND
    return marks, np.array([codes >= 0, is_capital, is_number, is_common])
