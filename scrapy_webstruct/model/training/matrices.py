"""Examples as arrays, for the trainers that follow the gradient themselves."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix, vstack

from scrapy_webstruct.model.features.columns import Integers
from scrapy_webstruct.model.training.examples import Example, find_features
from scrapy_webstruct.page.arrays import Indices, Scores


class Matrices(NamedTuple):
    features: csr_matrix  # tokens by features
    tags: Indices
    bounds: Indices  # of the sequences

    @classmethod
    def of(cls, examples: list[Example], codes: Integers, labels: list[str]) -> "Matrices":
        parts = [
            csr_matrix((np.ones(len(f), np.float32), f, firsts), (len(firsts) - 1, len(codes)))
            for f, firsts in (find_features(example, codes) for example in examples)
        ]
        tags = np.array([labels.index(tag) for example in examples for tag in example.tags])
        sizes = np.concatenate([np.diff(example.bounds) for example in examples])
        return cls(vstack(parts), tags, np.append(0, sizes.cumsum()))


def count_transitions(tags: Indices, bounds: Indices, labels: int) -> Scores:
    """How often each tag follows each other within a sequence."""
    counts = np.zeros((labels, labels), np.float32)
    inner = np.setdiff1d(np.arange(len(tags)), bounds)
    np.add.at(counts, (tags[inner - 1], tags[inner]), 1)
    return counts
