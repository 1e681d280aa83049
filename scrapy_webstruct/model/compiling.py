"""Compile a model's tables, so that a few array operations score all templates at once.

The weights of all templates are stacked to one matrix (rows, labels). At each unit, which is a
token or a line, every template picks rows of it, and the unit's scores are their sum.
"""

from dataclasses import dataclass
from typing import NamedTuple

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

_MARGIN = 3  # the farthest offset at which a template reads
_MOST_PARTS = 3
# Few enough units that their weights stay in the processor's cache, and BLAS in one thread.
_AT_ONCE = 24
_BITS_OF_OCTET = unpack(np.arange(256), 8).astype(np.float32)


@dataclass
class Table:
    """The features of one template: each has a key of column numbers, and a weight a label.

    In a set, the key is the member's bit. ``counts`` says how often training saw each feature.
    """

    template: str
    keys: NDArray[np.int32]  # (features, parts)
    weights: Scores  # (features, labels)
    counts: Scores  # (features,)


class Scorer:
    """All templates of tokens, or all of lines."""

    def __init__(self, tables: list[Table], encoder: Encoder, labels: int, per_line: bool) -> None:
        self._sources = _Sources(per_line)
        stack = _Stack(labels)
        of_values = [table for table in tables if not _members(table)]
        self._values = _ValueTemplates(of_values, encoder, self._sources, stack)
        self._sets = _SetTemplates(list(filter(_members, tables)), self._sources, stack)
        self._weights = np.vstack(stack.blocks)

    def read(self, columns: Columns) -> list[Integers]:
        """The columns that the templates read, each (units of the page,)."""
        return [columns.read(source, self._sources.per_line) for source in self._sources.parts]

    def scores(self, sources: list[Integers], units: slice) -> Scores:
        """The emission scores (units, labels) of some tokens or lines, from what ``read`` gave."""
        padded = _with_margins(sources, units)
        return self._sum_rows(np.concatenate([self._values.rows(padded), self._sets.rows(padded)]))

    def _sum_rows(self, rows: Integers) -> Scores:
        """From the numbers of rows (picks, units) to their weights' sums (units, labels)."""
        scores = np.empty((rows.shape[1], self._weights.shape[1]), np.float32)
        ones = np.ones(len(rows), np.float32)
        for start in range(0, len(scores), _AT_ONCE):
            sums = scores[start : start + _AT_ONCE].ravel()
            weights = self._weights.take(rows[:, start : start + _AT_ONCE], axis=0)
            ones.dot(weights.reshape(len(rows), len(sums)), out=sums)
        return scores


class _Place(NamedTuple):
    source: int
    shift: int  # the offset, counted from ``-_MARGIN``


class _Sources:
    """The columns to read from a page. One that is read at several offsets is listed once."""

    def __init__(self, per_line: bool) -> None:
        self.per_line = per_line
        self.parts: list[Part] = []

    def place_of(self, part: Part) -> _Place:
        is_own_unit = self.per_line or part.column not in LINE_COLUMNS
        is_offset = is_own_unit and part.place.lstrip("-").isdigit()
        source = Part(part.column, "") if is_offset else part
        if source not in self.parts:
            self.parts.append(source)
        return _Place(self.parts.index(source), _MARGIN + (int(part.place) if is_offset else 0))


class _Stack:
    """The matrix of weights as it is built. Row 0 is zeros, for the features that a model lacks."""

    def __init__(self, labels: int) -> None:
        self.blocks: list[Scores] = [np.zeros((1, labels), np.float32)]

    def add(self, weights: Scores) -> int:
        """Append (rows, labels), and give the number of the first."""
        first_row = sum(map(len, self.blocks))
        self.blocks.append(weights)
        return first_row


class _ValueTemplates:
    """Templates whose parts have one value each. One picks a row from a grid, an axis a part.

    All grids are flattened to one array, in which a cell is at its grid's start plus each part's
    value times its stride.
    """

    def __init__(
        self, tables: list[Table], encoder: Encoder, sources: _Sources, stack: _Stack
    ) -> None:
        # Longest first, so that the templates with a second or a third part lead the others.
        tables = sorted(tables, key=lambda table: -len(parts_of(table.template)))
        grids = [_grid_of_rows(table, encoder, stack.add(table.weights)) for table in tables]
        self._cells = np.concatenate([np.zeros(0, np.int32), *(grid.ravel() for grid in grids)])
        self._grid_starts = np.cumsum([0, *(grid.size for grid in grids)])[:-1, None]
        # All first parts, then all second parts, then all third.
        parts = [
            (*sources.place_of(parts_of(table.template)[axis]), grid.strides[axis] // grid.itemsize)
            for axis in range(_MOST_PARTS)
            for table, grid in zip(tables, grids, strict=True)
            if axis < grid.ndim
        ]
        self._sources, self._shifts, self._strides = np.array(parts, np.intp).reshape(-1, 3).T
        self._counts = [sum(axis < grid.ndim for grid in grids) for axis in range(_MOST_PARTS)]

    def rows(self, padded: Integers) -> NDArray[np.int32]:
        """From (sources, units with margins) to the rows (templates, units)."""
        terms = _shifted(padded)[self._sources, self._shifts] * self._strides[:, None]
        firsts, seconds, thirds = self._counts
        cells: Integers = terms[:firsts] + self._grid_starts
        cells[:seconds] += terms[firsts : firsts + seconds]
        cells[:thirds] += terms[firsts + seconds :]
        return self._cells.take(cells)


class _SetTemplates:
    """Templates of sets. Each eight members are an octet, which picks one of its 256 rows."""

    def __init__(self, tables: list[Table], sources: _Sources, stack: _Stack) -> None:
        octets = [
            (*sources.place_of(parts_of(table.template)[0]), octet, stack.add(sums))
            for table in tables
            for octet, sums in enumerate(_sums_by_octet(table))
        ]
        columns = np.array(octets, np.intp).reshape(-1, 4).T
        self._sources, self._shifts, self._octets, self._first_rows = columns

    def rows(self, padded: Integers) -> Integers:
        """From (sources, units with margins) to the rows (octets, units)."""
        by_octet = _shifted(padded)[..., None].view(np.uint8)  # (sources, shifts, units, 8)
        values = by_octet[self._sources, self._shifts, :, self._octets]
        rows: Integers = values + self._first_rows[:, None]
        return rows


def _members(table: Table) -> tuple[str, ...]:
    """Empty unless the template reads a set."""
    return SETS.get(parts_of(table.template)[0].column, ())


def _grid_of_rows(table: Table, encoder: Encoder, first_row: int) -> NDArray[np.int32]:
    """The row of each key, (values of the first part, of the second, ...); 0 where it has none."""
    sizes = [len(encoder.vocabularies[part.column]) + 1 for part in parts_of(table.template)]
    grid = np.zeros(sizes, np.int32)
    grid[tuple(table.keys.T)] = np.arange(len(table.keys)) + first_row
    return grid


def _sums_by_octet(table: Table) -> Scores:
    """(octets, 256, labels): for each value of an octet, the sum of its members' weights."""
    octets, labels = (len(_members(table)) + 7) // 8, table.weights.shape[1]
    of_members = np.zeros((octets * 8, labels), np.float32)
    of_members[table.keys[:, 0]] = table.weights
    return _BITS_OF_OCTET @ of_members.reshape(octets, 8, labels)


def _with_margins(sources: list[Integers], units: slice) -> Integers:
    """(sources, units + 2 * ``_MARGIN``), with 0 for what is off the page."""
    padded = np.zeros((len(sources), units.stop - units.start + 2 * _MARGIN), "<i8")
    first = max(units.start - _MARGIN, 0)
    if known := [source[first : units.stop + _MARGIN] for source in sources]:
        lead = _MARGIN - (units.start - first)
        padded[:, lead : lead + len(known[0])] = known
    return padded


def _shifted(padded: Integers) -> Integers:
    """A view (sources, shifts, units) of each source at each offset."""
    shape = len(padded), 2 * _MARGIN + 1, padded.shape[1] - 2 * _MARGIN
    strides = *padded.strides, padded.itemsize
    return np.ndarray(shape, padded.dtype, buffer=padded, strides=strides)
