"""The forward-backward algorithm, for many short sequences at once.

The sequences' tokens stand in a row; ``bounds`` (sequences + 1,) holds each sequence's first token,
and then the count of all. A potential is the exponential of an emission score.
"""

from typing import NamedTuple

import numpy as np

from scrapy_webstruct.model.products import product
from scrapy_webstruct.page.arrays import Indices, Scores

# These keep float32 clear of overflow and of slow subnormal numbers.
FLOOR, CEILING = np.float32(-35), np.float32(45)
_TINY = np.float32(1e-30)
_MOST_DRIFT = 25  # in the logarithm of a sum, before it is scaled back to 1
_DIRECTIONS = np.array([[1], [-1]])


class Transitions:
    """The scores (labels before, labels after), in the forms that are read for each page."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self.into: list[list[float]] = scores.T.tolist()
        self.factors = _clipped_exp(scores)
        self.both_ways = np.array([self.factors, self.factors.T])
        self.steps_between_scalings = int(_MOST_DRIFT / np.abs(scores).max(initial=1)) or 1


class Sums(NamedTuple):
    """``forward`` and ``backward`` include a token's own potential, and have any scale."""

    forward: Scores  # (tokens, labels)
    backward: Scores  # (tokens, labels)
    marginals: Scores  # (tokens, labels)
    log_totals: Scores  # (sequences,), of all paths


def forward_backward(emissions: Scores, transitions: Transitions, bounds: Indices) -> Sums:
    """``emissions`` is (tokens, labels)."""
    starts, lasts = bounds[:-1], bounds[1:] - 1
    potentials = _clipped_exp(emissions)
    scales = _scale_rows(potentials)
    steps = _side_by_side(potentials, starts, lasts)
    step_scales = _sum_paths(steps, transitions)
    forward_rows, backward_rows = _rows_of_tokens(starts, lasts)
    rows = steps.reshape(-1, emissions.shape[1])
    forward, backward = rows.take(forward_rows, axis=0), rows.take(backward_rows, axis=0)
    marginals = forward / potentials * backward
    marginals /= _row_sums(marginals) + _TINY
    # A sequence's total is its last forward sum, times all that was divided out on the way.
    scales = scales.ravel() * step_scales.take(forward_rows)
    scales[lasts] *= _row_sums(forward.take(lasts, axis=0)).ravel()
    return Sums(forward, backward, marginals, np.add.reduceat(np.log(scales), starts))


def expectations(
    emissions: Scores, transitions: Scores, bounds: Indices
) -> tuple[Scores, Scores, float]:
    """What a gradient needs, from ``emissions`` (tokens, labels).

    That is the marginals (tokens, labels), each transition's expected count (labels, labels), and
    the logarithm of the partition sum.
    """
    peaks, prepared = emissions.max(axis=1, keepdims=True), Transitions(transitions)
    forward, backward, marginals, log_totals = forward_backward(emissions - peaks, prepared, bounds)
    totals = ((forward[:-1] @ prepared.factors) * backward[1:]).sum(axis=1, keepdims=True)
    leaving = forward[:-1] / (totals + _TINY)
    leaving[bounds[1:-1] - 1] = 0  # nothing leads from one sequence to the next
    counts = (leaving.T @ backward[1:]) * prepared.factors
    return marginals, counts, float(log_totals.sum(dtype=float) + peaks.sum(dtype=float))


def _clipped_exp(scores: Scores) -> Scores:
    clipped: Scores = np.minimum(np.maximum(scores, FLOOR), CEILING)
    return np.exp(clipped, out=clipped)


def _row_sums(rows: Scores) -> Scores:
    """From (rows, labels) to (rows, 1). Over short rows, a product is far quicker than ``sum``."""
    return product(rows, np.ones((rows.shape[1], 1), np.float32))


def _scale_rows(rows: Scores) -> Scores:
    """Make each of (rows, labels) sum to 1, in place, and give the divisors (rows, 1)."""
    sums = _row_sums(rows)
    rows /= sums
    return sums


def _side_by_side(potentials: Scores, starts: Indices, lasts: Indices) -> Scores:
    """From (tokens, labels) to (steps, 2, sequences, labels): each sequence forwards and backwards.

    One that has ended runs on over its neighbour's tokens, and those steps are never read.
    """
    steps = np.arange((lasts - starts).max() + 1)
    tokens: Indices = np.array([starts, lasts]) + steps[:, None, None] * _DIRECTIONS
    return potentials.take(tokens, axis=0, mode="clip")


def _sum_paths(steps: Scores, transitions: Transitions) -> Scores:
    """Turn the potentials (steps, 2, sequences, labels) to the sums of paths to them, in place.

    Give what the sums were divided by, (steps, 2, sequences, 1).
    """
    scales = np.ones((*steps.shape[:-1], 1), np.float32)
    ones = np.ones((steps.shape[-1], 1), np.float32)
    before = steps[0]
    for number, step in enumerate(steps[1:], 1):
        step *= before @ transitions.both_ways
        if number % transitions.steps_between_scalings == 0:
            scales[number] = scale = step @ ones
            step /= scale
        before = step
    return scales


def _rows_of_tokens(starts: Indices, lasts: Indices) -> tuple[Indices, Indices]:
    """Where each of (tokens,) is among (steps * 2 * sequences,): forwards, and backwards."""
    count = len(starts)
    sequences = np.arange(count).repeat(lasts - starts + 1)
    tokens = np.arange(len(sequences))
    forwards = (tokens - starts[sequences]) * (2 * count) + sequences
    backwards = (lasts[sequences] - tokens) * (2 * count) + count + sequences
    return forwards, backwards
