"""A page's candidates as arrays, and the features of each among the sure ones around it."""

from typing import Any

import numpy as np

from scrapy_webstruct.contacts.candidates.firms import is_owner
from scrapy_webstruct.contacts.judges.features import ColumnFeatures
from scrapy_webstruct.contacts.layout import FAR, TYPE_NUMBER, Layout
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.page.arrays import Flags, Indices

Columns = Any  # an array of the shape (subjects,) or (members, subjects)

# As a neighbour, a firm's name is either the owner's or another's.
_KIND_NUMBER = TYPE_NUMBER | {"the owner": len(TYPES), "another firm": len(TYPES) + 1}
_NEIGHBOURS = (
    "PER", "FUNC", "SUBJ", "STREET", "CITY", "ZIPCODE", "TEL", "EMAIL", "HOURS", "the owner",
    "another firm",
)  # fmt: skip
_NEIGHBOUR_KINDS = np.array([_KIND_NUMBER[kind] for kind in _NEIGHBOURS])[:, None]
_OFF_THE_PAGE = 10_000


class Candidates:
    """Mentions in the order of the text. Each array has the shape (mentions,)."""

    def __init__(self, layout: Layout, mentions: list[Mention], owner: Mention | None) -> None:
        self.layout, self.page, self.mentions = layout, layout.page, mentions
        traits: list[int] = []
        for m in mentions:
            is_ours = m.type in ("ORG", "SUBJ") and is_owner(m, owner)
            kind = m.type if m.type != "ORG" else "the owner" if is_ours else "another firm"
            traits += TYPE_NUMBER[m.type], is_ours, _KIND_NUMBER[kind], m.start, m.end, m.line
        rows = np.fromiter(traits, np.intp).reshape(len(mentions), -1).T.copy()
        self.types, self.is_owner, self.kinds, self.starts, self.ends, self.lines = rows
        self._by_end = self.ends.argsort(kind="stable")
        self._places = rows[2:].take(self._by_end, axis=1)

    def sure_places(self, is_sure: Flags) -> Indices:
        """Rows of the sure ones' kinds, starts, ends and lines: (4, sure + 2).

        They are ordered by their ends, between two stand-ins far off the page.
        """
        far, beyond = len(self.page.lines) + FAR, len(self.page.text) + _OFF_THE_PAGE
        first, last = (-1, -_OFF_THE_PAGE, -_OFF_THE_PAGE, -far), (-1, beyond, beyond, far)
        sure = self._places.compress(is_sure[self._by_end], axis=1)
        places = np.empty((4, sure.shape[1] + 2), np.intp)
        places[:, 0], places[:, 1:-1], places[:, -1] = first, sure, last
        return places


class Surroundings:
    """``before`` and ``after`` give each candidate its nearest sure one that it does not touch."""

    def __init__(self, candidates: Candidates, is_sure: Flags) -> None:
        self.candidates = candidates
        self.kinds, self.starts, self.ends, self.lines = candidates.sure_places(is_sure)
        self.is_of_kind = self.kinds == _NEIGHBOUR_KINDS  # (neighbours' kinds, sure + 2)
        self.before = self.ends.searchsorted(candidates.starts, "right") - 1
        ends = np.maximum(candidates.ends, candidates.starts + 1)
        self.after = np.maximum.accumulate(self.starts).searchsorted(ends)


feature = ColumnFeatures[Surroundings]()


@feature.each(_NEIGHBOURS)
def lines_after(around: Surroundings) -> Columns:
    lines = np.where(around.is_of_kind, around.lines, around.lines[0])
    last = np.maximum.accumulate(lines, axis=1).take(around.before, axis=1)
    return np.minimum(around.candidates.lines - last, FAR)


@feature.each(_NEIGHBOURS)
def lines_before(around: Surroundings) -> Columns:
    lines = np.where(around.is_of_kind, around.lines, around.lines[-1])
    following = np.minimum.accumulate(lines[:, ::-1], axis=1)[:, ::-1].take(around.after, axis=1)
    return np.minimum(following - around.candidates.lines, FAR)


@feature
def kind_of_previous(around: Surroundings) -> Columns:
    return around.kinds[around.before]


@feature
def kind_of_next(around: Surroundings) -> Columns:
    return around.kinds[around.after]


@feature
def sure_ones_overlapped(around: Surroundings) -> Columns:
    """Plus one."""
    return around.after - around.before


@feature
def characters_after_previous(around: Surroundings) -> Columns:
    return around.candidates.starts - around.ends[around.before]


@feature
def characters_before_next(around: Surroundings) -> Columns:
    return around.starts[around.after] - around.candidates.ends
