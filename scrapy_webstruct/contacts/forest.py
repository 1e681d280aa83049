"""Boosted trees, stored as JSON and run in NumPy. They judge what the CRF cannot see."""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BUNDLED_JUDGES = Path(__file__).with_name("judges.json")

Row = list[float]
Rows = Sequence[Row] | NDArray[np.float32]

_ROWS_AT_ONCE = 1000


class Forest:
    """Full binary trees of one depth, each in heap order; a row goes right if over the limit."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.bias = float(stored["bias"])
        features = np.array(stored["features"], np.intp)
        self.trees, self.inner_nodes = features.shape
        self.features = features.ravel()
        self.limits = np.array(stored["limits"], np.float32).ravel()
        self.leaves = np.array(stored["leaves"], np.float32).ravel()

    def probabilities(self, rows: Rows) -> list[float]:
        found: list[float] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            table = np.array(rows[start : start + _ROWS_AT_ONCE], np.float32)
            row_starts = np.arange(0, table.size, table.shape[1])[:, None]
            trees = np.arange(self.trees)
            roots = trees * self.inner_nodes
            nodes = np.zeros((len(table), self.trees), np.intp)
            for _ in range(self.inner_nodes.bit_length()):
                places = nodes + roots
                values = table.take(self.features.take(places) + row_starts)
                nodes = 2 * nodes + 1 + (values > self.limits.take(places))
            scores = self.leaves.take(nodes + (roots + trees - self.inner_nodes)).sum(axis=1)
            found += (1 / (1 + np.exp(-self.bias - scores))).tolist()
        return found


class Judges(NamedTuple):
    owner: Forest  # is this name the page's owner?
    contender: Forest  # might this candidate be a value of some record?
    value: Forest  # is it one, now that those around it are known?
    link: Forest  # are these neighbouring mentions of one record?
    pair: Forest  # are these two groups one record?


@cache
def bundled_judges() -> Judges:
    stored = json.loads(BUNDLED_JUDGES.read_bytes())
    return Judges(*(Forest(stored[name]) for name in Judges._fields))
