"""Texts that the CRF did not choose, but that stand where a value would. A judge decides."""

import re
from bisect import bisect_left
from collections.abc import Iterator

import numpy as np

from scrapy_webstruct.contacts.candidates.people import Proposal
from scrapy_webstruct.contacts.mentions import CHANNELS, TYPES, Guess, Mention
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.tokens import Page

Range = tuple[int, int]

_LEAST_PROBABILITY = {Guess.LIKELY: 0.25, Guess.POSSIBLE: 0.09}
_GUESSED = [n for n, kind in enumerate(TYPES) if kind not in CHANNELS and kind != "COUNTRY"]
# A name's form and the reader of hours propose more, and better, than faint probabilities do.
_NEVER_POSSIBLE = ("PER", "HOURS", "STATE")
_LEAST = np.array(
    [
        [
            [1 if guess is Guess.POSSIBLE and TYPES[n] in _NEVER_POSSIBLE else least]
            for n in _GUESSED
        ]
        for guess, least in _LEAST_PROBABILITY.items()
    ],
    np.float32,
)
_MAY_WRAP = ("STREET", "HOURS")
_OF_ROW = [(TYPES[number], guess) for guess in _LEAST_PROBABILITY for number in _GUESSED]
_LONGEST_LABEL = 80
_LONGEST_DEGREE = 7
_LETTERS = re.compile(r"[^\W\d_]{2}")


def probable_runs(page: Page, probabilities: Scores) -> list[Proposal]:
    """Runs of tokens that may be of one type; the best path takes only one reading of each."""
    is_over = probabilities.T.take(_GUESSED, axis=0) > _LEAST
    starts, ends, lines = page.starts.data, page.ends.data, page.line_of_token.data
    runs: list[Proposal] = []
    previous = -1
    for place in is_over.ravel().nonzero()[0].tolist():
        row, token = divmod(place, len(starts))
        kind, guess = _OF_ROW[row]
        is_next = token and place == previous + 1
        goes_on = is_next and (kind in _MAY_WRAP or lines[token] == lines[token - 1])
        runs.append((kind, runs.pop()[1] if goes_on else starts[token], ends[token], guess))
        previous = place
    return runs


class Neighbours:
    """Proposes a role beside a name, and a name beside a role."""

    def __init__(self, page: Page, found: list[Mention]) -> None:
        self.page = page
        self.starts = [mention.start for mention in found]
        self.lines_with_roles = {mention.line for mention in found if mention.type == "FUNC"}

    def around(self, kind: str, start: int, end: int) -> Iterator[Proposal]:
        first, last = self.page.line_at(start), self.page.line_at(end - 1)
        places = {Guess.ABOVE: self._line(first - 1), Guess.BELOW: self._line(last + 1)}
        if kind == "PER":
            if not self.lines_with_roles.isdisjoint((last, last + 1)):
                del places[Guess.ABOVE]
            places[Guess.AFTER] = self._after(end, last)
            places[Guess.BEFORE] = self._line(first)[0], start
        return self._labels("FUNC" if kind == "PER" else "PER", places)

    def after(self, start: int, end: int) -> Iterator[Proposal]:
        """The one likeliest place for the role of a name that is itself a guess."""
        line = self.page.line_at(end - 1)
        rest = self._after(end, line)
        if rest[1] - rest[0] > _LONGEST_DEGREE:
            return self._labels("FUNC", {Guess.AFTER: rest})
        return self._labels("FUNC", {Guess.BELOW: self._line(line + 1)})

    def _labels(self, kind: str, places: dict[Guess, Range]) -> Iterator[Proposal]:
        for guess, (start, end) in places.items():
            if end - start <= _LONGEST_LABEL and _LETTERS.search(self.page.text, start, end):
                yield kind, start, end, guess

    def _after(self, end: int, line: int) -> Range:
        """The untagged text of a line that follows a place."""
        place = bisect_left(self.starts, end)
        return end, min([self._line(line)[1], *self.starts[place : place + 1]])

    def _line(self, line: int) -> Range:
        if not 0 <= line < len(self.page.lines):
            return 0, 0
        start = self.page.line_starts[line]
        return start, start + len(self.page.lines[line])
