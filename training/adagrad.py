"""A second trainer for the same CRF: AdaGrad in small batches, averaged over the last pass.

Each weight has a rate of its own, so rare words are learnt where CRFsuite's one rate is too slow.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from scrapy_webstruct.model.features.columns import Integers
from scrapy_webstruct.model.forward_backward import expectations
from scrapy_webstruct.model.training.examples import Example
from scrapy_webstruct.model.training.matrices import Matrices, count_transitions
from scrapy_webstruct.page.arrays import Indices, Scores

_PASSES = 4
_SEQUENCES = 64
_RATE, _TRANSITION_RATE = 0.1, 0.3
_FIRST_SQUARES = 0.1
_STEPS_BETWEEN_SAMPLES = 20


class _Batch(NamedTuple):
    matrix: csr_matrix  # tokens by the features in ``used``
    used: Indices
    decay: Scores  # this batch's share of each feature's L2 penalty
    tags: Indices
    bounds: Indices
    true_counts: Scores


def fit_adagrad(
    examples: list[Example], codes: Integers, labels: list[str]
) -> tuple[Scores, Scores]:
    """The transitions, and each feature's weight for each label."""
    choices = np.random.default_rng(0)
    batches = _batches(examples, codes, labels, choices)
    weights = np.zeros((len(codes), len(labels)), np.float32)
    transitions = np.zeros((len(labels), len(labels)), np.float32)
    squares, transition_squares = weights + _FIRST_SQUARES, transitions + _FIRST_SQUARES
    totals, samples = (transitions.copy(), weights.copy()), 0
    for passes_left in reversed(range(_PASSES)):
        for step, place in enumerate(choices.permutation(len(batches))):
            matrix, used, decay, tags, bounds, true_counts = batches[place]
            some = weights[used]
            errors, expected_counts, _ = expectations(matrix @ some, transitions, bounds)
            errors[np.arange(len(tags)), tags] -= 1
            gradient = matrix.T @ errors + decay * some
            squares[used] = seen = squares[used] + gradient**2
            weights[used] = some - _RATE * gradient / np.sqrt(seen)
            gradient = expected_counts - true_counts
            transition_squares += gradient**2
            transitions -= _TRANSITION_RATE * gradient / np.sqrt(transition_squares)
            if not passes_left and step % _STEPS_BETWEEN_SAMPLES == 0:
                totals, samples = (totals[0] + transitions, totals[1] + weights), samples + 1
    return totals[0] / samples, totals[1] / samples


def _batches(
    examples: list[Example], codes: Integers, labels: list[str], choices: np.random.Generator
) -> list[_Batch]:
    whole, all_tags, starts = Matrices.of(examples, codes, labels)
    counts, sizes = np.bincount(whole.indices, minlength=len(codes)), np.diff(starts)
    batches = []
    for chosen in np.array_split(choices.permutation(len(sizes)), len(sizes) // _SEQUENCES):
        tokens = np.concatenate([starts[n] + np.arange(sizes[n]) for n in chosen])
        bounds, tags, rows = np.append(0, sizes[chosen].cumsum()), all_tags[tokens], whole[tokens]
        used, columns, here = np.unique(rows.indices, return_inverse=True, return_counts=True)
        matrix = csr_matrix((rows.data, columns, rows.indptr), (len(tokens), len(used)))
        true_counts = count_transitions(tags, bounds, len(labels))
        decay = (here / counts[used]).astype(np.float32)[:, None]
        batches.append(_Batch(matrix, used, decay, tags, bounds, true_counts))
    return batches
