"""Boosted trees, stored as JSON and run in NumPy."""

from collections import defaultdict
from math import exp
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.contacts.judges.features import Table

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
    """Full binary trees of depth 4, in heap order; a row goes right if it is over the limit.

    ``stored`` has a ``bias``, each inner node's column (``features``) and ``limits``, and each
    leaf's score (``leaves``) and count of training rows (``sizes``).
    """

    def __init__(self, stored: dict[str, Any]) -> None:
        self.bias = float(stored["bias"])
        features = np.array(stored["features"], np.int64).T
        limits = np.array(stored["limits"], np.float32).T
        # Many nodes ask the same question, and each question is answered once.
        pairs = features << 32 | limits.view(np.uint32)
        questions, places = np.unique(pairs, return_inverse=True)
        self._question_of_node = places.reshape(pairs.shape)
        self._features = questions >> 32
        self._limits = questions.astype(np.uint32).view(np.float32)[:, None]
        self._leaves = np.array(stored["leaves"], np.float32)
        self._sizes = np.array(stored["sizes"], np.float32)
        self._first_leaves = np.arange(0, self._leaves.size, _LEAVES)[:, None]

    def probabilities(self, table: Table) -> list[float]:
        found: list[float] = []
        for start in range(0, len(table), _ROWS_AT_ONCE):
            leaves = self.leaves_reached(table[start : start + _ROWS_AT_ONCE]) + self._first_leaves
            scores = np.add.reduce(self._leaves.take(leaves))
            found += [1 / (1 + exp(-self.bias - score)) for score in scores.tolist()]
        return found

    def leaves_reached(self, table: Table) -> NDArray[np.uint8]:
        """The shape is (trees, rows)."""
        answers = table.T.take(self._features, axis=0) > self._limits
        bits = answers.take(self._question_of_node, axis=0) * _BIT_OF_NODE
        turns: NDArray[np.uint16] = np.bitwise_or.reduce(bits)
        return _LEAF_OF_TURNS.take(turns)

    def contributions(self, row: Table) -> dict[int, float]:
        """What each column adds to one row's log-odds, over those of an average training row.

        Each turn on the way down a tree changes the mean score of the leaves that are still in
        reach, and that change goes to the feature that was asked about.
        """
        leaves = self.leaves_reached(row[None])[:, 0].astype(np.intp)
        trees = np.arange(len(leaves))
        found: defaultdict[int, float] = defaultdict(float)
        above = self._means(0)[:, 0]
        for level in range(DEPTH):
            nodes = (1 << level) - 1 + (leaves >> DEPTH - level)
            asked = self._features[self._question_of_node[nodes, trees]]
            below = self._means(level + 1)[trees, leaves >> DEPTH - level - 1]
            for feature, change in zip(asked.tolist(), (below - above).tolist(), strict=True):
                found[feature] += change
            above = below
        return found

    def _means(self, level: int) -> NDArray[np.float32]:
        """The mean score under each node of a level; the shape is (trees, nodes)."""
        shape = len(self._leaves), 1 << level, -1
        weights = self._sizes.reshape(shape) + np.float32(1e-6)
        means: NDArray[np.float32] = np.average(self._leaves.reshape(shape), 2, weights)
        return means
