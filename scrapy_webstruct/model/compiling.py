"""Compile a model's tables, so that a few array operations score all templates at once."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.features.columns import (
    LINE_COLUMNS,
    SETS,
    Columns,
    Encoder,
    Integers,
    unpack,
)
from scrapy_webstruct.model.features.templates import Part, parts_of
from scrapy_webstruct.page.arrays import Scores

_MARGIN = 3
_MOST_PARTS = 3
# The weights of this many tokens stay in the processor's cache.
_AT_ONCE = 24
_BITS_OF_OCTET = unpack(np.arange(256), 8).astype(np.float32)


@dataclass
class Table:
    """The features of one template: each has a key of column numbers, and a weight a label.

    In a set, the key is the member's bit. ``counts`` says how often training saw each feature.
    """

    template: str
    keys: NDArray[np.int32]
    weights: Scores
    counts: Scores


class Scorer:
    """All templates of tokens, or all of lines. Each picks rows of weights, which are summed.

    A set picks a row for each eight of its members, which holds the sum for those that it has.
    """

    def __init__(self, tables: list[Table], encoder: Encoder, labels: int, per_line: bool) -> None:
        self.per_line = per_line
        self.sources: list[Part] = []
        weights, lookups = [np.zeros((1, labels), np.float32)], [np.zeros(0, np.int32)]
        # Of first, second and third parts: a source, an offset and a stride.
        parts: list[list[tuple[int, ...]]] = [[] for _ in range(_MOST_PARTS)]
        octets: list[tuple[int, ...]] = []  # a source, an offset, an octet and its first row
        # Longest first, so that the templates with a second or a third part lead the others.
        for table in sorted(tables, key=lambda table: -len(parts_of(table.template))):
            template, first_row = parts_of(table.template), sum(map(len, weights))
            places = list(map(self._place_of, template))
            if members := SETS.get(template[0].column):
                of_bits = np.zeros((-len(members) // 8 * -8, labels), np.float32)
                of_bits[table.keys[:, 0]] = table.weights
                for octet, some in enumerate(of_bits.reshape(-1, 8, labels)):
                    octets.append((*places[0], octet, first_row + 256 * octet))
                    weights.append(_BITS_OF_OCTET @ some)
                continue
            sizes = [len(encoder.vocabularies[part.column]) + 1 for part in template]
            lookup = np.zeros(sizes, np.int32)
            lookup[tuple(table.keys.T)] = np.arange(len(table.keys)) + first_row
            for alike, place, stride in zip(parts, places, lookup.strides, strict=False):
                alike.append((*place, stride // lookup.itemsize))
            lookups.append(lookup.ravel())
            weights.append(table.weights)
        self.weights, self.row_of_key = np.vstack(weights), np.concatenate(lookups)
        self.first_keys = np.cumsum([len(lookup) for lookup in lookups])[:-1, None]
        *self.parts, strides = np.array([*chain(*parts)], np.intp).reshape(-1, 3).T
        self.strides, self.part_counts = strides[:, None], list(map(len, parts))
        *self.octets, first_rows = np.array(octets, np.intp).reshape(-1, 4).T
        self.first_rows = first_rows[:, None]
        self.ones = np.ones(len(self.first_keys) + len(octets), np.float32)

    def _place_of(self, part: Part) -> tuple[int, int]:
        """The row of a part's source, and the offset at which that is read."""
        is_own_unit = self.per_line or part.column not in LINE_COLUMNS
        is_offset = is_own_unit and part.place.lstrip("-").isdigit()
        source = Part(part.column, "") if is_offset else part
        if source not in self.sources:
            self.sources.append(source)
        return self.sources.index(source), _MARGIN + (int(part.place) if is_offset else 0)

    def read(self, columns: Columns) -> list[Integers]:
        return [columns.read(source, self.per_line) for source in self.sources]

    def scores(self, sources: list[Integers], units: slice) -> Scores:
        """The emission scores of some tokens or lines, from what ``read`` gave."""
        rows = self._rows(sources, units)
        scores = np.empty((rows.shape[1], self.weights.shape[1]), np.float32)
        for start in range(0, len(scores), _AT_ONCE):
            some = scores[start : start + _AT_ONCE].ravel()
            weights = self.weights.take(rows[:, start : start + _AT_ONCE], axis=0)
            self.ones.dot(weights.reshape(len(rows), len(some)), some)
        return scores

    def _rows(self, sources: list[Integers], units: slice) -> Integers:
        size, first = units.stop - units.start, max(units.start - _MARGIN, 0)
        padded = np.zeros((len(sources), size + 2 * _MARGIN), "<i8")
        if sources:
            known = [source[first : units.stop + _MARGIN] for source in sources]
            lead = _MARGIN - (units.start - first)
            padded[:, lead : lead + len(known[0])] = known
        # Views of each source at each offset: as numbers, and octet by octet.
        shape, row = (len(sources), 2 * _MARGIN + 1), padded.strides[0]
        numbers = np.ndarray((*shape, size), padded.dtype, padded, 0, (row, 8, 8))
        octets = np.ndarray((*shape, 8, size), np.uint8, padded, 0, (row, 8, 1, 8))
        terms = numbers[*self.parts] * self.strides
        firsts, seconds, thirds = self.part_counts
        keys = terms[:firsts] + self.first_keys
        keys[:seconds] += terms[firsts : firsts + seconds]
        keys[:thirds] += terms[firsts + seconds :]
        of_keys = self.row_of_key.take(keys)
        return np.concatenate([of_keys, octets[*self.octets] + self.first_rows])
