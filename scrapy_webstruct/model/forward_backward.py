"""The forward and backward sums of many short sequences at once."""

from typing import NamedTuple

import numpy as np

from scrapy_webstruct.page.arrays import Indices, Scores

# These keep float32 clear of overflow and of slow subnormal numbers.
FLOOR, CEILING = np.float32(-35), np.float32(45)
TINY = np.float32(1e-30)
_MOST_DRIFT = 25  # in the logarithm of a sum, before it is scaled back to 1
_ONWARD_AND_BACK = np.array([[1], [-1]])


class Transitions:
    """The transitions' scores, in the forms that are read again for each page."""

    def __init__(self, scores: Scores) -> None:
        self.scores = scores
        self.into: list[list[float]] = scores.T.tolist()
        self.factors = clipped_exp(scores)
        self.both_ways = np.array([self.factors, self.factors.T])
        self.ones = np.ones((len(scores), 1), np.float32)
        self.safe_steps = int(_MOST_DRIFT / np.abs(scores).max(initial=1)) or 1


class Sums(NamedTuple):
    """``forward`` and ``backward`` include a token's own potential, and have any scale."""

    forward: Scores
    backward: Scores
    marginals: Scores
    log_totals: Scores  # of all paths of each sequence


def forward_backward(
    emissions: Scores, transitions: Transitions, starts: Indices, lengths: Indices
) -> Sums:
    """All sequences go step by step in both directions at once.

    One that has ended runs on over its neighbour's tokens, and that is thrown away.
    """
    potentials, count = clipped_exp(emissions), len(starts)
    sizes = potentials.dot(transitions.ones)
    potentials /= sizes
    lasts = starts + lengths - 1
    tokens = np.array([starts, lasts]) + np.arange(lengths.max())[:, None, None] * _ONWARD_AND_BACK
    steps = potentials.take(tokens, axis=0, mode="clip")
    scales, rows = _multiply_along(steps, transitions), steps.reshape(-1, len(transitions.ones))
    # The row of each token on the way there, and on the way back.
    strides, sequences = np.arange(0, len(sizes) * 2 * count, 2 * count), np.arange(count)
    ahead = strides + (sequences - strides[starts]).repeat(lengths)
    back = (sequences + count + strides[lasts]).repeat(lengths) - strides
    forward, backward = rows.take(ahead, axis=0), rows.take(back, axis=0)
    marginals = forward / potentials * backward
    marginals /= marginals.dot(transitions.ones) + TINY
    sizes = sizes.ravel() * scales.take(ahead)
    sizes[lasts] *= forward.take(lasts, axis=0).dot(transitions.ones).ravel()
    return Sums(forward, backward, marginals, np.add.reduceat(np.log(sizes), starts))


def clipped_exp(scores: Scores) -> Scores:
    clipped: Scores = scores.clip(FLOOR, CEILING)
    return np.exp(clipped, out=clipped)


def _multiply_along(steps: Scores, transitions: Transitions) -> Scores:
    """Turn each step's potentials to sums of paths, and give what those were divided by."""
    scales = np.ones((*steps.shape[:-1], 1), np.float32)
    before = steps[0]
    for number, step in enumerate(steps[1:], 1):
        step *= before @ transitions.both_ways
        if number % transitions.safe_steps == 0:
            scales[number] = scale = step @ transitions.ones
            step /= scale
        before = step
    return scales
