"""Propose the parts of an address by where they stand to each other."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from scrapy_webstruct.contacts.candidates.people import Proposal
from scrapy_webstruct.contacts.mentions import Guess, Mention
from scrapy_webstruct.page.tokens import Page

_TOWN = r"[^\W\d_][^\W\d]+(?:[ '’-][^\W\d_]+){0,3}"
_POSTCODE_AND_TOWN = re.compile(
    r"[\n,|·–-] ?(\d{4,6}|\d{3}[ -]\d\d|\d\d-\d{3}|\d{4}-\d{3}|\d{4} ?[A-Z]{2}) "
    rf"({_TOWN})(?![^\n,.|·(]| \w)"
)
_NEXT_TOWN = re.compile(rf"(?: ?[,\n–|·-]+ ?| )({_TOWN})")
_BREAK = re.compile(r", |: | [-–—|·] ")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_SAME_ADDRESS = 45
_LONGEST_STREET = 100


class AddressFinder:
    """``found`` are the CRF's mentions, in the order of the text."""

    def __init__(self, page: Page, found: list[Mention]) -> None:
        self.page = page
        self.parts = [mention for mention in found if mention.type in ("STREET", "ZIPCODE", "CITY")]
        self.starts = [mention.start for mention in self.parts]

    def proposals(self) -> Iterator[Proposal]:
        anchors = [mention.start for mention in self.parts if mention.type == "ZIPCODE"]
        for written in _POSTCODE_AND_TOWN.finditer(self.page.text):
            if not written[2][0].islower():
                yield "ZIPCODE", *written.span(1), Guess.FORM
                yield "CITY", *written.span(2), Guess.FORM
                anchors.append(written.start(1))
        for anchor in sorted(set(anchors)):
            before = self._around(anchor, -_SAME_ADDRESS, 0)
            if not any(mention.type == "STREET" for mention in before):
                towns = [mention.start for mention in before if mention.type == "CITY"]
                yield from self._streets_before(min(towns, default=anchor))
        for street in self.parts:
            if street.type == "STREET":
                yield from self._other_readings(street)

    def _around(self, place: int, before: int, after: int) -> list[Mention]:
        first, end = bisect_left(self.starts, place), bisect_left(self.starts, place + after)
        near = self.parts[max(first - 3, 0) : min(end, first + 3)]
        return [mention for mention in near if mention.end > place + before]

    def _streets_before(self, end: int) -> Iterator[Proposal]:
        """The rest of its line or else the line above, whole and from each of its last commas."""
        page, line = self.page, self.page.line_at(end)
        start, guess = max(page.line_starts[line], end - _LONGEST_STREET), Guess.FORM
        if not _LETTERS.search(page.text, start, end) and line:
            start, guess = page.line_starts[line - 1], Guess.ABOVE
            end = start + len(page.lines[line - 1])
        if end - start <= _LONGEST_STREET:
            starts = [start, *(cut.end() for cut in _BREAK.finditer(page.text, start, end))]
            for first in [n for n in starts if _LETTERS.search(page.text, n, end)][-3:]:
                yield "STREET", first, end, guess

    def _other_readings(self, street: Mention) -> Iterator[Proposal]:
        """A street may have taken in the name before it, or the town that it lacks."""
        text = self.page.text
        cuts = list(_BREAK.finditer(text, street.start, street.end))
        if cuts and _LETTERS.search(text, cuts[0].end(), street.end):
            yield "STREET", cuts[0].end(), street.end, Guess.FORM
        if any(mention.type == "CITY" for mention in self._around(street.end, 0, _SAME_ADDRESS)):
            return
        for end in (street.end, *(cut.start() for cut in cuts[-1:])):
            if (town := _NEXT_TOWN.match(text, end)) and not town[1][0].islower():
                yield "STREET", street.start, end, Guess.FORM
                yield "CITY", *town.span(1), Guess.AFTER
