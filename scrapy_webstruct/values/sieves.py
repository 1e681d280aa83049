"""Try a pattern only where it can match. On a long text that is several times as quick."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from scrapy_webstruct.values.characters import narrowed

_SHORT_TEXT = 1200
_MOST_UNKNOWN = 0.04
_HEAD = 4  # the characters of a phrase that are compared
_SLOTS = np.uint32(32749)
# What is beyond Latin-1 may be a digit.
_AS_ZERO = bytes.maketrans(b"123456789?", b"0000000000")
_DIGIT_ROW = re.compile(rb"0(?:[^0a-wyzA-WYZ\n]{0,6}+0){2,}+")
_PAST_ROW = 4


class Sieve:
    """A pattern whose matches start with one of ``signs``, or one of ``blanks`` and a phrase."""

    def __init__(self, pattern: str, phrases: Iterable[str], blanks: str, signs: str = "") -> None:
        self.pattern = re.compile(pattern)
        # A place needs two points: a sign has both, a blank one, and a phrase after it the other.
        points = dict.fromkeys(narrowed(blanks), 1) | dict.fromkeys(narrowed(signs), 2)
        self._points = bytes(points.get(code, 0) for code in range(256))
        self._is_head = np.zeros(_SLOTS, np.uint8)
        for head in {narrowed(phrase[:_HEAD]) for phrase in phrases}:
            endings = np.arange(256 ** (_HEAD - len(head))) << 8 * len(head)
            self._is_head[(endings + int.from_bytes(head, "little")) % _SLOTS] = 1

    def finditer(self, text: str) -> Iterator[re.Match[str]]:
        narrow = narrowed(text)
        return self._sifted(text, narrow) if _pays(narrow) else self.pattern.finditer(text)

    def _sifted(self, text: str, narrow: bytes) -> Iterator[re.Match[str]]:
        points = np.frombuffer(narrow.translate(self._points), np.uint8)
        places = (points > 0).nonzero()[0]
        heads = np.ndarray(len(text), "<u4", narrow + bytes(_HEAD), 1, (1,))[places]
        done = 0
        for place in places[points[places] + self._is_head.take(heads % _SLOTS) > 1].tolist():
            if place >= done and (match := self.pattern.match(text, place)):
                done = match.end()
                yield match


def digit_runs(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """The matches of a pattern for three digits or more, with up to six signs or x's between two.

    It may look up to four characters ahead.
    """
    narrow = narrowed(text)
    if not _pays(narrow):
        yield from pattern.finditer(text)
        return
    for row in _DIGIT_ROW.finditer(narrow.translate(_AS_ZERO)):
        yield from pattern.finditer(text, row.start(), row.end() + _PAST_ROW)


def _pays(narrow: bytes) -> bool:
    """A plain search is quicker on a short text, and in a script whose letters all narrow alike."""
    return len(narrow) > _SHORT_TEXT and narrow.count(b"?") < _MOST_UNKNOWN * len(narrow)
