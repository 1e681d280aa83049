"""Propose streets by where they stand to a postcode."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from scrapy_webstruct.contacts.candidates.people import Proposal
from scrapy_webstruct.contacts.mentions import Guess, Mention
from scrapy_webstruct.page.tokens import Page

_BREAK = re.compile(r", |: | [-–—|·] ")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_SAME_ADDRESS = 45
_LONGEST_STREET = 130


class StreetFinder:
    """``found`` are the CRF's mentions, in the order of the text."""

    def __init__(self, page: Page, found: list[Mention]) -> None:
        self.page = page
        self.parts = [mention for mention in found if mention.type in ("STREET", "ZIPCODE", "CITY")]
        self.starts = [mention.start for mention in self.parts]

    def proposals(self) -> Iterator[Proposal]:
        for anchor in [mention.start for mention in self.parts if mention.type == "ZIPCODE"]:
            before = self._parts_before(anchor)
            if not any(mention.type == "STREET" for mention in before):
                towns = [mention.start for mention in before if mention.type == "CITY"]
                yield from self._streets_before(min(towns, default=anchor))
        for street in self.parts:
            if street.type == "STREET":
                yield from self._without_first_part(street)

    def _parts_before(self, start: int) -> list[Mention]:
        place = bisect_left(self.starts, start)
        return [m for m in self.parts[max(place - 3, 0) : place] if start - m.end < _SAME_ADDRESS]

    def _streets_before(self, end: int) -> Iterator[Proposal]:
        """The rest of its line or else the line above, whole and from each of its last commas."""
        page, line = self.page, self.page.line_at(end)
        start, guess = max(page.line_starts[line], end - _LONGEST_STREET), Guess.FORM
        if not _LETTERS.search(page.text, start, end) and line:
            start, guess = page.line_starts[line - 1], Guess.ABOVE
            end = start + len(page.lines[line - 1])
        if end - start <= _LONGEST_STREET:
            starts = [start, *(cut.end() for cut in _BREAK.finditer(page.text, start, end))]
            starts = [n for n in starts if _LETTERS.search(page.text, n, end)]
            is_whole_line = start == page.line_starts[page.line_at(start)]
            for first in dict.fromkeys(starts[:is_whole_line] + starts[-3:]):
                yield "STREET", first, end, guess

    def _without_first_part(self, street: Mention) -> Iterator[Proposal]:
        """A street may have taken in the name before it."""
        text = self.page.text
        cut = _BREAK.search(text, street.start, street.end)
        if cut and _LETTERS.search(text, cut.end(), street.end):
            yield "STREET", cut.end(), street.end, Guess.FORM
