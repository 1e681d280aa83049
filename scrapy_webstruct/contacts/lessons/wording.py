"""The words that features are made of."""

import re

from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.characters import fold

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST_LABEL = 40
_MOST_WORDS = 3


def first_words(text: str | None) -> list[str]:
    return _WORD.findall(fold((text or "")[:_LONGEST_LABEL]))[:_MOST_WORDS]


def label_words(page: Page, start: int, after: int = 0) -> list[str]:
    """The last words before a place in the text: on its line, or else before a colon above."""
    *earlier, label = page.text[max(start - _LONGEST_LABEL, after) : start].split("\n")
    if not label and earlier and earlier[-1].endswith(":"):
        label = earlier[-1]
    return _WORD.findall(fold(label))[-_MOST_WORDS:]
