"""Choose the tokens worth tagging: those near a word that could start or mark an entity."""

from itertools import repeat
from operator import itemgetter

import numpy as np

from scrapy_webstruct.model.words import BIT
from scrapy_webstruct.page.tags import Flags
from scrapy_webstruct.page.tokens import Page

_SHORT_LINE = 16
_WORDS_AROUND_DETAIL, _WORDS_AROUND_NAME, _LINES_AROUND_DETAIL = 5, 3, 2
_TITLES = BIT["role"] | BIT["honorific"] | BIT["legal_form"]
_PLACES = BIT["town"] | BIT["town_part"] | BIT["state"] | BIT["country"]
_LAST_LETTER = 0x24F
_CHARACTERS = [chr(code) for code in range(_LAST_LETTER + 1)]
_IS_CAPITAL = np.array([character.isupper() for character in _CHARACTERS])
_IS_DETAIL = np.array([character.isdigit() or character in "@©" for character in _CHARACTERS])


def skim(page: Page, lexicon: dict[str, int]) -> None:
    """A long line keeps the words around its telling ones; a short one stays or goes whole."""
    if not page.words:
        return
    details, names = _telling_tokens(page, lexicon)
    lines = page.line_of_token
    has_detail = np.zeros(len(page.lines), bool)
    has_detail[lines[details]] = True
    of_short = _spread(has_detail, _LINES_AROUND_DETAIL)
    of_short[lines[names]] = True
    of_long = _spread(details, _WORDS_AROUND_DETAIL) | _spread(names, _WORDS_AROUND_NAME)
    is_short = np.bincount(lines) <= _SHORT_LINE
    page.keep_tokens(np.where(is_short[lines], of_short[lines], of_long) | (lines == 0))


def _telling_tokens(page: Page, lexicon: dict[str, int]) -> tuple[Flags, Flags]:
    """Those of a contact's details, and those of a place's or a firm's name."""
    lower = list(map(str.lower, page.words))
    classes = np.fromiter(map(lexicon.get, lower, repeat(0)), np.int64, len(lower))
    initials = "".join(map(itemgetter(0), page.words)).encode("utf-32-le", "surrogatepass")
    codes = np.frombuffer(initials, np.uint32)
    is_capital, is_rare = _IS_CAPITAL.take(codes, mode="clip"), classes & BIT["common"] == 0
    details = _IS_DETAIL.take(codes, mode="clip")
    # Short names of days, such as "we" and "so", are mostly other words.
    details |= (classes & BIT["weekday"] > 0) & (page.ends - page.starts > 3)
    details |= (classes & _TITLES > 0) & (is_capital | is_rare)
    details |= (classes & BIT["given_name"] > 0) & is_capital & is_rare
    of_owner = page.title_words | {"copyright"}
    names = np.fromiter(map(of_owner.__contains__, lower), bool, len(lower))
    names |= (classes & BIT["org_word"] > 0) | ((classes & _PLACES > 0) & is_rare)
    return details, names & is_capital


def _spread(flags: Flags, reach: int) -> Flags:
    near = flags.copy()
    near.put(flags.nonzero()[0][:, None] + np.arange(-reach, reach + 1), True, "clip")
    return near
