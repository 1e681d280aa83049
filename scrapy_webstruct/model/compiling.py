"""Compile a model's tables, so that a few array operations score all templates at once."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.columns import LINE_COLUMNS, SETS, Columns, Encoder, Integers
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.templates import Part, parts_of

_MARGIN = 3
# The weights of this many tokens stay in the processor's cache.
_AT_ONCE = 128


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
    """All templates of tokens, or all of lines."""

    def __init__(self, tables: list[Table], encoder: Encoder, labels: int, per_line: bool) -> None:
        self.per_line = per_line
        self.sources: list[Part] = []
        self.places: list[tuple[int, int]] = []
        weights = [np.zeros((1, labels), np.float32)]
        lookups, strides, of_members = [np.zeros(1, np.int32)], [], [weights[0][:0]]
        set_places: list[int] = []
        octets: list[int] = []
        for table in tables:
            parts = parts_of(table.template)
            places = [self._place_of(part) for part in parts]
            if members := SETS.get(parts[0].column):
                of_bits = np.zeros((-len(members) // 8 * -8, labels), np.float32)
                of_bits[table.keys[:, 0]] = table.weights
                of_members.append(of_bits)
                octets += range(8 * len(set_places), 8 * len(set_places) + len(of_bits) // 8)
                set_places += places
                continue
            sizes = [len(encoder.vocabularies[part.column]) + 1 for part in parts]
            lookup = np.zeros(sizes, np.int32)
            lookup[tuple(table.keys.T)] = np.arange(len(table.keys)) + sum(map(len, weights))
            strides.append(dict(zip(places, np.array(lookup.strides) // 4, strict=True)))
            lookups.append(lookup.ravel())
            weights.append(table.weights)
        self.weights, self.row_of_key = np.vstack(weights), np.concatenate(lookups)
        self.first_keys = np.cumsum([len(lookup) for lookup in lookups])[:-1, None]
        # A key is a sum of values times strides, so one matrix product gives all keys.
        self.strides = np.zeros((len(strides), len(self.places)))
        for row, of_place in zip(self.strides, strides, strict=True):
            row[list(of_place)] = list(of_place.values())
        self.source_rows, self.offsets = np.array(self.places, np.intp).reshape(-1, 2).T
        self.set_places, self.octets = np.array(set_places, np.intp), np.array(octets, np.intp)
        self.member_weights = np.vstack(of_members)

    def _place_of(self, part: Part) -> int:
        """Number a part by the row of its source, and the offset at which that is read."""
        is_own_unit = self.per_line or part.column not in LINE_COLUMNS
        is_offset = is_own_unit and part.place.lstrip("-").isdigit()
        source = Part(part.column, "") if is_offset else part
        if source not in self.sources:
            self.sources.append(source)
        place = self.sources.index(source), _MARGIN + (int(part.place) if is_offset else 0)
        if place not in self.places:
            self.places.append(place)
        return self.places.index(place)

    def read(self, columns: Columns) -> list[Integers]:
        return [columns.read(source, self.per_line) for source in self.sources]

    def scores(self, sources: list[Integers], units: slice) -> Scores:
        """The emission scores of some tokens or lines, from what ``read`` gave."""
        values = self._shifted(sources, units)
        sets = values.take(self.set_places, axis=0).T.astype("<i8", order="C")
        bits = np.unpackbits(sets.view(np.uint8).take(self.octets, axis=1), bitorder="little")
        members = bits.reshape(len(sets), -1).astype(np.float32)
        scores: Scores = members.dot(self.member_weights)
        rows = self.row_of_key.take(self.strides.dot(values).astype(np.intp) + self.first_keys)
        ones = np.ones(len(rows), np.float32)
        for start in range(0, len(scores), _AT_ONCE):
            some = scores[start : start + _AT_ONCE].ravel()
            weights = self.weights.take(rows[:, start : start + _AT_ONCE], axis=0)
            some += ones.dot(weights.reshape(len(rows), len(some)))
        return scores

    def _shifted(self, sources: list[Integers], units: slice) -> NDArray[np.float64]:
        """A row for each of ``places``. The floats are exact: no set has over 53 members."""
        size, first = units.stop - units.start, max(units.start - _MARGIN, 0)
        padded = np.zeros((len(sources), size + 2 * _MARGIN))
        lead = _MARGIN - (units.start - first)
        if sources:
            known = [source[first : units.stop + _MARGIN] for source in sources]
            padded[:, lead : lead + len(known[0])] = known
        shape, strides = (len(sources), 2 * _MARGIN + 1, size), (*padded.strides, padded.itemsize)
        windows: NDArray[np.float64] = np.ndarray(shape, padded.dtype, padded, 0, strides)
        return windows[self.source_rows, self.offsets]
