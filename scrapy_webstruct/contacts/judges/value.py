"""What speaks for a contender being a value, now that the first judge has rated them all."""

from collections.abc import Hashable

import numpy as np

from scrapy_webstruct.contacts.judges import contender, surroundings
from scrapy_webstruct.contacts.judges.features import ColumnFeatures, Table
from scrapy_webstruct.contacts.judges.surroundings import Candidates, Columns, Surroundings
from scrapy_webstruct.contacts.layout import TYPE_NUMBER
from scrapy_webstruct.contacts.mentions import TYPES
from scrapy_webstruct.page.arrays import Flags

_MOST_RIVALS = 6
_OF_PEERS = ("count", "mean rating", "sum of ratings")


class _Rated:
    """``contenders`` are places among the candidates; the arrays have a place for each of those."""

    def __init__(self, candidates: Candidates, contenders: list[int], is_sure: Flags) -> None:
        self.mentions, self.tree = candidates.mentions, candidates.page.tree
        self.looks, self.types, self.lines = (
            candidates.page.looks,
            candidates.types,
            candidates.lines,
        )
        self.ends, self.line_starts = candidates.ends, candidates.layout.line_starts
        self.contenders, self.is_sure = contenders, is_sure
        self.ratings = np.array([mention.confidence for mention in self.mentions])

    def peers(self, traits: list[Hashable]) -> Columns:
        """For each candidate, ``_OF_PEERS`` over the others with its trait: (3, candidates)."""
        numbers: dict[Hashable, int] = {}
        family = np.array([numbers.setdefault(trait, len(numbers)) for trait in traits])
        count = np.bincount(family)[family] - 1
        total = np.bincount(family, self.ratings)[family] - self.ratings
        return np.array([count, np.where(count, total / np.maximum(count, 1), -1), total])


column = ColumnFeatures[_Rated]()


@column.each(_OF_PEERS)
def peers_by_look(rated: _Rated) -> Columns:
    """In repeated cards, a mention is likely what its peers are."""
    tags, depths, sources = rated.tree.tags, rated.tree.depths, rated.tree.sources
    places = [(mention.type, mention.element) for mention in rated.mentions]
    return rated.peers(
        [(kind, tags[e], depths[e], "" if tags[e] == "a" else sources[e]) for kind, e in places]
    )


@column.each(_OF_PEERS)
def peers_by_text(rated: _Rated) -> Columns:
    return rated.peers([(mention.type, mention.key) for mention in rated.mentions])


@column.each(_OF_PEERS)
def peers_by_style(rated: _Rated) -> Columns:
    """Cards may differ in their depth and attributes, and the CRF may have tagged only some."""
    looks, tags = rated.looks, rated.tree.tags
    return rated.peers([(m.type, tags[m.element], looks.of(m.element)[1]) for m in rated.mentions])


@column.each(
    f"{kind} {side}" for kind in ("PER", "FUNC") for side in ("above", "on its line", "below")
)
def best_rating_of(rated: _Rated) -> Columns:
    """A doubtful name and a doubtful role side by side speak for each other."""
    last_lines = np.searchsorted(rated.line_starts, rated.ends - 1, "right") - 1
    last_lines = np.maximum(last_lines, rated.lines)
    best = np.zeros((2, last_lines.max() + 3))
    for kind, of_kind in zip(("PER", "FUNC"), best, strict=True):
        rows = rated.types == TYPE_NUMBER[kind]
        for lines in (rated.lines, last_lines):
            np.maximum.at(of_kind, lines[rows] + 1, rated.ratings[rows])
    around = best.take([rated.lines, rated.lines + 1, last_lines + 2], axis=1)
    around[0, 1, rated.types == TYPE_NUMBER["PER"]] = -1  # or each would only echo its own
    around[1, 1, rated.types == TYPE_NUMBER["FUNC"]] = -1
    return around.reshape(6, -1)


@column.each(TYPES)
def sure_values_on_page(rated: _Rated) -> Columns:
    pairs = zip(rated.mentions, rated.is_sure.tolist(), strict=True)
    types = [kind for kind, _ in {(m.type, m.key) for m, is_sure in pairs if is_sure}]
    return np.array(list(map(types.count, TYPES)))[:, None].repeat(len(rated.mentions), axis=1)


@column.each(("longer", "shorter", "other type"))
def best_overlapping_rival(rated: _Rated) -> Columns:
    mentions, places = rated.mentions, rated.contenders
    best = np.zeros((3, len(mentions)))
    for rank, place in enumerate(places):
        for other in places[rank + 1 : rank + _MOST_RIVALS]:
            if mentions[other].start >= mentions[place].end:
                break
            for one, rival in ((place, mentions[other]), (other, mentions[place])):
                is_shorter = len(rival.key) < len(mentions[one].key)
                kind = 2 if rival.type != mentions[one].type else int(is_shorter)
                best[kind, one] = max(best[kind, one], rival.confidence)
    return best


NAMES = [*contender.NAMES, *column.names]


def describe_contenders(
    candidates: Candidates, first_look: Table, contenders: list[int], is_sure: Flags
) -> Table:
    """``first_look`` is the first judge's table, of which the surroundings are renewed."""
    tables = (
        first_look[:, : len(contender.OWN_NAMES)],
        surroundings.feature.table(Surroundings(candidates, is_sure)),
        column.table(_Rated(candidates, contenders, is_sure)),
    )
    return np.concatenate(tables, axis=1).take(contenders, axis=0)
