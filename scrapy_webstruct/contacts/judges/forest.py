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

DEPTH = 4
_LEAVES = 1 << DEPTH
_ROWS_AT_ONCE = 200
_BIT_OF_NODE = 1 << np.arange(_LEAVES - 1, dtype=np.uint16)[:, None, None]


def _leaf_of_turns() -> NDArray[np.uint8]:
    """The leaf that is reached for each number whose bits are the answers of a tree's nodes."""
    turns, node = np.arange(1 << _LEAVES - 1), np.zeros(1, np.intp)
    for _ in range(DEPTH):
        node = 2 * node + 1 + (turns >> node & 1)
    return (node - (_LEAVES - 1)).astype(np.uint8)


_LEAF_OF_TURNS = _leaf_of_turns()


class Forest:
    """Full binary trees of depth 4, in heap order; a row goes right if over the limit."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.bias = float(stored["bias"])
        features = np.array(stored["features"], np.int64).T
        limits = np.array(stored["limits"], np.float32).T
        # Many nodes ask the same question, and each question is answered once.
        pairs = features << 32 | limits.view(np.uint32)
        questions, places = np.unique(pairs, return_inverse=True)
        self.question_of_node = places.reshape(pairs.shape)
        self.features = questions >> 32
        self.limits = questions.astype(np.uint32).view(np.float32)[:, None]
        self.leaves = np.array(stored["leaves"], np.float32).ravel()
        self.first_leaves = np.arange(0, len(self.leaves), _LEAVES)[:, None]
        self.ones = np.ones(len(self.first_leaves), np.float32)

    def probabilities(self, rows: Rows) -> list[float]:
        found: list[float] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            scores = self._scores(table_of(rows[start : start + _ROWS_AT_ONCE]))
            found += [1 / (1 + exp(-self.bias - score)) for score in scores.tolist()]
        return found

    def _scores(self, table: NDArray[np.float32]) -> NDArray[np.float32]:
        answers = table.T.take(self.features, axis=0) > self.limits
        bits = answers.take(self.question_of_node, axis=0) * _BIT_OF_NODE
        leaves = _LEAF_OF_TURNS.take(np.bitwise_or.reduce(bits)) + self.first_leaves
        scores: NDArray[np.float32] = self.ones.dot(self.leaves.take(leaves))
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
