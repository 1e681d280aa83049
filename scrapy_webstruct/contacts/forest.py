"""Boosted trees, stored as JSON and run in NumPy. They judge what the CRF cannot see."""

import json
import struct
from collections.abc import Sequence
from functools import cache
from itertools import starmap
from math import exp
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

BUNDLED_JUDGES = Path(__file__).with_name("judges.json")

Row = list[float]
Rows = Sequence[Row] | NDArray[np.float32]

_ROWS_AT_ONCE = 1000


class Forest:
    """Full binary trees of one depth up to 8, in heap order; a row goes right if over the limit."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.bias = float(stored["bias"])
        self.trees, inner_nodes = len(stored["features"]), len(stored["features"][0])
        self.depth = inner_nodes.bit_length()
        # On each level the left children come first, so that each side is one block of memory.
        nodes, level = [], [0]
        for _ in range(self.depth):
            nodes += level
            level = [2 * node + side for side in (1, 2) for node in level]
        features = np.array(stored["features"], np.intp).T[nodes]
        # Many nodes ask the same question, and each question is answered once.
        limits = np.array(stored["limits"], np.float32).T[nodes]
        pairs = features << 32 | limits.view(np.uint32)
        questions, of_node = np.unique(pairs, return_inverse=True)
        self.features = questions >> 32
        self.limits = questions.astype(np.uint32).view(np.float32)[:, None]
        self.question_of_node = of_node.reshape(features.shape)
        self.leaves = np.array(stored["leaves"], np.float32).ravel()
        self.first_leaves = np.arange(self.trees) * (inner_nodes + 1)

    def probabilities(self, rows: Rows) -> list[float]:
        found: list[float] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            scores = self._scores(table_of(rows[start : start + _ROWS_AT_ONCE]))
            found += [1 / (1 + exp(-self.bias - score)) for score in scores.tolist()]
        return found

    def _scores(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        count = len(table)
        # NumPy copies blocks of up to 32 bytes far more quickly if their size is a power of two.
        width = count if count > 32 else 1 << (count - 1).bit_length()
        answers = np.zeros((len(self.features), width), bool)
        np.greater(table.T.take(self.features, axis=0), self.limits, answers[:, :count])
        turns = answers.view(np.uint8).take(self.question_of_node, axis=0)
        # From the bottom up, each node takes the leaf of the child that the row would go to.
        nodes = len(turns) // 2 + 1
        leaves = turns[nodes - 1 :]
        for height in range(1, self.depth):
            nodes //= 2
            left, step = leaves[:nodes], leaves[nodes:] + (1 << height)
            step -= left
            step *= turns[nodes - 1 : 2 * nodes - 1]
            leaves = left + step
        chosen = self.leaves.take(np.add(leaves[0].T[:count], self.first_leaves, order="C"))
        scores: NDArray[np.float32] = np.add.reduce(chosen, 1)
        return scores


def table_of(rows: Rows) -> NDArray[np.float32]:
    if isinstance(rows, np.ndarray):
        return rows.astype(np.float32, copy=False)
    # This reads Python's numbers several times as fast as numpy.array does.
    packed = b"".join(starmap(_row_format(len(rows[0])).pack, rows))
    return np.ndarray((len(rows), len(rows[0])), np.float32, packed)


@cache
def _row_format(size: int) -> struct.Struct:
    return struct.Struct(f"{size}f")


class Judges(NamedTuple):
    owner: Forest  # is this name the page's owner?
    contender: Forest  # might this candidate be a value of some record?
    value: Forest  # is it one, now that those around it are known?
    link: Forest  # are these neighbouring mentions of one record?
    pair: Forest  # are these two groups one record?
    heading: Forest  # does this text tell a place from the page's others?


@cache
def bundled_judges() -> Judges:
    stored = json.loads(BUNDLED_JUDGES.read_bytes())
    return Judges(*(Forest(stored[name]) for name in Judges._fields))
