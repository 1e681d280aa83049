"""Texts that the CRF did not choose, but that stand where a value would. A judge decides."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.contacts.mentions import CHANNELS, TYPES, Guess, Mention, text_mention
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.page.looks import ELEMENT_BIT
from scrapy_webstruct.page.tokens import Page

Range = tuple[int, int]

_LEAST_CHANCE = {Guess.LIKELY: 0.25, Guess.POSSIBLE: 0.06}
_GUESSED = [n for n, kind in enumerate(TYPES) if kind not in CHANNELS and kind != "COUNTRY"]
_LIKELY_PLACE = 0.2
_MANY_LINES = frozenset({"STREET", "HOURS"})
_LONGEST_LABEL = 80
_SAME_ADDRESS = 90
_HEADING_REACH = 8
_LETTERS = re.compile(r"[^\W\d_]{2}")
_SEPARATOR = re.compile(r"[,;:|·•()]| [-–—] ")


class Proposal(NamedTuple):
    type: str
    start: int
    end: int
    guess: Guess


def runs_of_chance(page: Page, chances: Scores) -> Iterator[Proposal]:
    """Runs of tokens that may be of one type; the best path takes only one reading of each."""
    of_type = chances.T[_GUESSED]
    for guess, least in _LEAST_CHANCE.items():
        columns, tokens = np.nonzero(of_type > least)
        if not tokens.size:
            continue
        kinds = np.array(_GUESSED)[columns]
        may_wrap = np.array([kind in _MANY_LINES for kind in TYPES])[kinds[1:]]
        lines = page.line_of_token[tokens]
        goes_on = (kinds[1:] == kinds[:-1]) & (tokens[1:] == tokens[:-1] + 1)
        cuts = np.flatnonzero(~(goes_on & (may_wrap | (lines[1:] == lines[:-1]))))
        firsts, lasts = np.append(0, cuts + 1), np.append(cuts, len(tokens) - 1)
        bounds = page.starts[tokens[firsts]].tolist(), page.ends[tokens[lasts]].tolist()
        for kind, start, end in zip(kinds[firsts].tolist(), *bounds, strict=True):
            yield Proposal(TYPES[kind], start, end, guess)


def likely_places(page: Page, chances: Scores) -> Iterator[Mention]:
    """Towns and states in prose, where the CRF's best path misses more than it gets wrong."""
    for kind in ("CITY", "STATE"):
        of_kind = chances[:, TYPES.index(kind)]
        tokens = np.flatnonzero(of_kind > _LIKELY_PLACE).tolist()
        for _, places in groupby(enumerate(tokens), lambda pair: pair[1] - pair[0]):
            run = [token for _, token in places]
            start, end = int(page.starts[run[0]]), int(page.ends[run[-1]])
            if page.text[start].isupper() and "\n" not in page.text[start:end]:
                yield text_mention(page, kind, start, end, float(of_kind[run[0]]))


class Neighbours:
    """Proposes a role beside a name, a heading above a phone, a street before a postcode."""

    def __init__(self, page: Page, found: list[Mention]) -> None:
        self.page = page
        self.found = found
        self.starts = [mention.start for mention in found]
        self.ends = sorted(mention.end for mention in found)

    def around(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        match kind:
            case "PER":
                yield from self._beside("FUNC", start, end)
            case "FUNC":
                yield from self._beside("PER", start, end)
                yield from self._widened(kind, start, end)
            case "SUBJ":
                yield from self._widened(kind, start, end)
            case "TEL" | "EMAIL" | "STREET" | "HOURS":
                yield from self._headings(start)
        if kind == "STREET":
            yield from self._longer_streets(start, end)
        elif kind in ("ZIPCODE", "CITY", "STATE"):
            yield from self._missing_parts(kind, start, end)

    def _beside(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        line = self.page.line_at(start)
        places = {
            Guess.BEFORE: self._before(start),
            Guess.AFTER: self._after(end),
            Guess.ABOVE: self._line(line - 1),
            Guess.BELOW: self._line(line + 1),
        }
        if kind == "FUNC" and not self._next("FUNC", end, _LONGEST_LABEL):
            places[Guess.FURTHER] = self._line(line + 2)
        return self._labels(kind, places)

    def _widened(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        return self._labels(kind, {Guess.WIDER: (self._before(start)[0], self._after(end)[1])})

    def _headings(self, start: int) -> Iterator[Proposal]:
        line = self.page.line_at(start)
        places = {Guess.BEFORE: self._before(start)}
        if not self._has_details(line - 1):
            places[Guess.ABOVE] = self._line(line - 1)
            if not self._has_details(line - 2):
                places[Guess.FURTHER] = self._line(line - 2)
            place = bisect_right(self._heading_lines, line - 3)
            if place and line - self._heading_lines[place - 1] <= _HEADING_REACH:
                places[Guess.HEADING] = self._line(self._heading_lines[place - 1])
        return self._labels("SUBJ", places)

    def _longer_streets(self, start: int, end: int) -> Iterator[Proposal]:
        """All from the first piece of a street up to the town is one value."""
        following = self._next("STREET CITY ZIPCODE STATE", end, _SAME_ADDRESS)
        ends = [self._after(end)[1]]
        for mention in following:
            ends.append(mention.end if mention.type == "STREET" else mention.start)
            if mention.type in ("ZIPCODE", "STATE"):
                break
        for stop in ends[:4]:
            yield Proposal("STREET", start, stop, Guess.WIDER)
        first, _ = self._piece_before(start)
        if first < start and not self._has_details(self.page.line_at(first)):
            yield Proposal("STREET", first, end, Guess.BEFORE)

    def _missing_parts(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        place = bisect_left(self.starts, start)
        before = self.found[max(place - 3, 0) : place]
        near = {mention.type for mention in before if start - mention.end < 25}
        near.update(mention.type for mention in self._next("CITY", end, 10))
        if "STREET" not in near and kind != "STATE" and near.isdisjoint(("CITY", "ZIPCODE")):
            first, last = self._before(start)
            whole = (first, last) if self._has_words(first, last) else self._line_above(start)
            places = {Guess.ABOVE: whole, Guess.BEFORE: self._piece_before(start)}
            yield from self._labels("STREET", places)
        if "CITY" not in near and kind != "CITY":
            first, last = self._after(end)
            cut = _SEPARATOR.search(self.page.text, first + 2, last)
            places = {Guess.BEFORE: self._piece_before(start)}
            places[Guess.AFTER] = first, cut.start() if cut else last
            yield from self._labels("CITY", places)

    def _labels(self, kind: str, places: dict[Guess, Range]) -> Iterator[Proposal]:
        for guess, (start, end) in places.items():
            if end - start <= _LONGEST_LABEL and self._has_words(start, end):
                yield Proposal(kind, start, end, guess)

    def _before(self, start: int) -> Range:
        """The untagged text of a line that leads up to a place."""
        place = bisect_right(self.ends, start)
        line_start = self.page.line_starts[self.page.line_at(start)]
        return max(line_start, self.ends[place - 1] if place else 0), start

    def _after(self, end: int) -> Range:
        place = bisect_left(self.starts, end)
        line_end = self._line(self.page.line_at(end))[1]
        return end, min(line_end, self.starts[place]) if place < len(self.starts) else line_end

    def _piece_before(self, start: int) -> Range:
        """The last words before a place, back to a comma or the like, also on the line above."""
        first, last = self._before(start)
        if not self._has_words(first, last):
            starts_line = self.page.text[start - 1 : start] == "\n"
            first, last = self._line_above(start) if starts_line else (start, start)
        cuts = _SEPARATOR.finditer(self.page.text, max(first, last - _LONGEST_LABEL), last - 3)
        return max([first, *(cut.end() for cut in cuts)]), last

    def _line_above(self, start: int) -> Range:
        return self._line(self.page.line_at(start) - 1)

    def _line(self, line: int) -> Range:
        if not 0 <= line < len(self.page.lines):
            return 0, 0
        start = self.page.line_starts[line]
        return start, start + len(self.page.lines[line])

    def _next(self, kinds: str, end: int, reach: int) -> list[Mention]:
        place = bisect_left(self.starts, end)
        following = self.found[place : place + 5]
        return [m for m in following if m.type in kinds and m.start - end < reach]

    def _has_words(self, start: int, end: int) -> bool:
        return bool(_LETTERS.search(self.page.text, start, end))

    def _has_details(self, line: int) -> bool:
        return line in self._detail_lines

    @cached_property
    def _detail_lines(self) -> set[int]:
        details = (m for m in self.found if m.type in CHANNELS or m.type in ("ZIPCODE", "HOURS"))
        return {self.page.line_at(m.end - 1) for m in details if m.origin == "text"}

    @cached_property
    def _heading_lines(self) -> list[int]:
        looks, stands_out = self.page.looks, ELEMENT_BIT["h"] | ELEMENT_BIT["bold"]
        elements = self.page.line_elements
        return [line for line, e in enumerate(elements) if looks[e][0] & stands_out]
