"""Compile a model's tables, so that a few array operations score all templates at once."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from scrapy_webstruct.model.columns import LINE_COLUMNS, SETS, Columns, Encoder, Integers
from scrapy_webstruct.model.decoding import Scores
from scrapy_webstruct.model.templates import Part, parts_of

_MOST_PARTS = 3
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
        weights = [np.zeros((1, labels), np.float32)]
        lookups, plans, octets, of_octets = [np.zeros(1, np.int32)], [], [], []
        for table in tables:
            parts = parts_of(table.template)
            places = [self._place_of(part) for part in parts]
            if members := SETS.get(parts[0].column):
                of_bits = np.zeros((-len(members) // 8 * -8, labels), np.float32)
                of_bits[table.keys[:, 0]] = table.weights
                of_octets.append(of_bits)
                octets += [(*places[0], shift) for shift in range(0, len(members), 8)]
                continue
            sizes = [len(encoder.vocabularies[part.column]) + 1 for part in parts]
            lookup = np.zeros(sizes, np.int32)
            lookup[tuple(table.keys.T)] = np.arange(len(table.keys)) + sum(map(len, weights))
            steps = [(*place, stride // 4) for place, stride in zip(places, lookup.strides, strict=True)]
            steps += [(0, 0, 0)] * (_MOST_PARTS - len(steps))
            plans.append((steps, sum(map(len, lookups))))
            lookups.append(lookup.ravel())
            weights.append(table.weights)
        self.weights, self.row_of_key = np.vstack(weights), np.concatenate(lookups)
        self.steps = np.array([steps for steps, _ in plans], np.intp).reshape(-1, _MOST_PARTS, 3).T
        self.first_keys = np.array([first for _, first in plans], np.intp)[:, None]
        self.octets = np.array(octets, np.intp).reshape(-1, 3).T
        self.member_weights = np.vstack([weights[0][:0], *of_octets])

    def _place_of(self, part: Part) -> tuple[int, int]:
        """The row of a part's source, and the offset at which it is read."""
        is_offset = part.place.lstrip("-").isdigit() and (self.per_line or part.column not in LINE_COLUMNS)
        source = Part(part.column, "") if is_offset else part
        if source not in self.sources:
            self.sources.append(source)
        return self.sources.index(source), _MARGIN + (int(part.place) if is_offset else 0)

    def read(self, columns: Columns) -> list[Integers]:
        return [columns.read(source, self.per_line) for source in self.sources]

    def scores(self, sources: list[Integers], units: slice) -> Scores:
        """The emission scores of some tokens or lines, from what ``read`` gave."""
        size, first = units.stop - units.start, max(units.start - _MARGIN, 0)
        known = np.array([source[first : units.stop + _MARGIN] for source in sources])
        padded = np.zeros((len(sources), size + 2 * _MARGIN), np.int64)
        lead = _MARGIN - (units.start - first)
        padded[:, lead : lead + known.shape[-1]] = known
        shifted = sliding_window_view(padded, size, axis=1)
        octets = shifted[self.octets[0], self.octets[1]] >> self.octets[2][:, None]
        bits = np.unpackbits(octets.T.astype(np.uint8, order="C"), axis=1, bitorder="little")
        scores: Scores = bits.astype(np.float32) @ self.member_weights
        keys = (shifted[self.steps[0], self.steps[1]] * self.steps[2][..., None]).sum(axis=0)
        rows = self.row_of_key.take(keys + self.first_keys)
        for start in range(0, size, _AT_ONCE):
            some = slice(start, start + _AT_ONCE)
            scores[some] += self.weights.take(rows[:, some], axis=0).sum(axis=0)
        return scores
