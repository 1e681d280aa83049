"""Boosted trees, stored as JSON and run in NumPy. They judge what the CRF cannot see."""

import json
import struct
from collections.abc import Sequence
from functools import cache
from itertools import starmap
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
        features = np.array(stored["features"], np.intp).T
        inner_nodes, self.trees = features.shape
        self.depth = inner_nodes.bit_length()
        # Many nodes ask the same question, and each question is answered once.
        limits = np.array(stored["limits"], np.float32).T
        pairs = features << 32 | limits.view(np.uint32)
        questions, of_node = np.unique(pairs, return_inverse=True)
        self.features = questions >> 32
        self.limits = questions.astype(np.uint32).view(np.float32)[:, None]
        self.question_of_node = of_node.reshape(features.shape)
        self.leaves = np.array(stored["leaves"], np.float32).ravel()
        self.first_leaves = np.arange(self.trees)[:, None] * (inner_nodes + 1)

    def probabilities(self, rows: Rows) -> list[float]:
        found: list[float] = []
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            table = table_of(rows[start : start + _ROWS_AT_ONCE])
            answers = table.T.take(self.features, axis=0) > self.limits
            turns = answers.view(np.uint8).take(self.question_of_node, axis=0)
            # From the bottom up, each node takes the leaf of the child that the row would go to.
            leaves = turns[len(turns) // 2 :]
            for height in range(1, self.depth):
                count = len(leaves) // 2
                left, right = leaves[::2], leaves[1::2] + np.uint8(1 << height)
                leaves = left + (right - left) * turns[count - 1 : 2 * count - 1]
            scores = self.leaves.take(leaves[0] + self.first_leaves).sum(axis=0)
            found += (1 / (1 + np.exp(-self.bias - scores))).tolist()
        return found


def table_of(rows: Rows) -> NDArray[np.float32]:
    if isinstance(rows, np.ndarray):
        return rows.astype(np.float32, copy=False)
    # This reads Python's numbers several times as fast as numpy.array does.
    pack = struct.Struct(f"{len(rows[0])}f").pack
    return np.frombuffer(b"".join(starmap(pack, rows)), np.float32).reshape(len(rows), -1)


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
