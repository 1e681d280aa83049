"""Texts that the CRF did not choose, but that stand where a value would. A judge decides."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.contacts.mentions import CHANNELS, TYPES, Guess, Mention
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.page.tokens import Page

Range = tuple[int, int]

_LEAST_CHANCE = {Guess.LIKELY: 0.25, Guess.POSSIBLE: 0.09}
_GUESSED = [n for n, kind in enumerate(TYPES) if kind not in CHANNELS and kind != "COUNTRY"]
_MANY_LINES = frozenset({"STREET", "HOURS"})
_LONGEST_LABEL = 80
_SAME_ADDRESS = 45
_LETTERS = re.compile(r"[^\W\d_]{2}")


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


class Neighbours:
    """Proposes a role beside a name, a name beside a role, and a street above a postcode."""

    def __init__(self, page: Page, found: list[Mention]) -> None:
        self.page = page
        self.found = found
        self.starts = [mention.start for mention in found]

    def around(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        if kind in ("PER", "FUNC"):
            line = self.page.line_at(start)
            places = {Guess.ABOVE: self._line(line - 1), Guess.BELOW: self._line(line + 1)}
            if kind == "PER":
                places[Guess.AFTER] = self._after(end, line)
            yield from self._labels("FUNC" if kind == "PER" else "PER", places)
        elif kind == "ZIPCODE" and not self._follows_street(start):
            line = self.page.line_at(start)
            yield from self._labels("STREET", {Guess.ABOVE: self._line(line - 1)})

    def _labels(self, kind: str, places: dict[Guess, Range]) -> Iterator[Proposal]:
        for guess, (start, end) in places.items():
            if end - start <= _LONGEST_LABEL and _LETTERS.search(self.page.text, start, end):
                yield Proposal(kind, start, end, guess)

    def _follows_street(self, start: int) -> bool:
        place = bisect_left(self.starts, start)
        before = self.found[max(place - 3, 0) : place]
        return any(m.type == "STREET" and start - m.end < _SAME_ADDRESS for m in before)

    def _after(self, end: int, line: int) -> Range:
        """The untagged text of a line that follows a place."""
        place = bisect_left(self.starts, end)
        return end, min([self._line(line)[1], *self.starts[place : place + 1]])

    def _line(self, line: int) -> Range:
        if not 0 <= line < len(self.page.lines):
            return 0, 0
        start = self.page.line_starts[line]
        return start, start + len(self.page.lines[line])
