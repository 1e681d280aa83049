"""Viterbi and marginals for many short sequences at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.tokens import Indices

Scores = NDArray[np.float32]

OUTSIDE = 0
_NEGLIGIBLE = 0.02
_TINY = np.float32(1e-30)


class Decoded(NamedTuple):
    tags: Indices
    marginals: Scores


class _Batch:
    """Sequences packed step by step, longest first, so that each step is one slice."""

    def __init__(self, starts: Indices, lengths: Indices) -> None:
        self.order = np.argsort(-lengths, kind="stable")
        steps, self.ranks = np.nonzero(np.arange(lengths.max())[:, None] < lengths[self.order])
        self.tokens = starts[self.order][self.ranks] + steps
        bounds = [0, *np.bincount(steps).cumsum().tolist()]
        self.first = slice(0, bounds[1])
        # The rows of the sequences that go on, and their rows one step later.
        self.moves = [
            (slice(before, before + end - start), slice(start, end))
            for before, start, end in zip(bounds, bounds[1:], bounds[2:], strict=False)
        ]


def decode(emissions: Scores, transitions: Scores, bounds: Indices) -> Decoded:
    """The best tags, and the marginals of each sequence that may hold an entity.

    A sequence that is more likely than not to be all O has no better path, so it is left there.
    """
    tags = np.zeros(len(emissions), np.intp)
    marginals = np.zeros_like(emissions)
    marginals[:, OUTSIDE] = 1
    starts, lengths = bounds[:-1], np.diff(bounds)
    emissions = emissions - emissions[:, OUTSIDE, None]
    transitions = transitions - transitions[OUTSIDE, OUTSIDE]
    potentials, moves = _exp(emissions), _exp(transitions)
    batch = _Batch(starts, lengths)
    forward = np.empty_like(potentials)
    forward[batch.tokens], scales = _forward(potentials[batch.tokens], moves, batch)
    # The all-O path scores 0, so its probability is one over the sum of all paths.
    log_sums, order = np.bincount(batch.ranks, np.log(scales)), batch.order
    if (chosen := order[log_sums > _NEGLIGIBLE]).size:
        batch = _Batch(starts[chosen], lengths[chosen])
        backward = _backward(potentials[batch.tokens], moves, batch)
        marginals[batch.tokens] = _normalized(forward[batch.tokens] * backward)
    if (chosen := order[log_sums > np.log(1.9)]).size:
        batch = _Batch(starts[chosen], lengths[chosen])
        tags[batch.tokens] = _viterbi(emissions[batch.tokens], transitions, batch)
    return Decoded(tags, marginals)


def expectations(
    emissions: Scores, transitions: Scores, bounds: Indices
) -> tuple[Scores, Scores, float]:
    """Every token's marginals, each transition's expected count, and the log partition sum."""
    batch = _Batch(bounds[:-1], np.diff(bounds))
    peaks = emissions.max(axis=1, keepdims=True)
    potentials, moves = _exp(emissions - peaks)[batch.tokens], _exp(transitions)
    forward, scales = _forward(potentials.copy(), moves, batch)
    backward = _backward(potentials, moves, batch)
    marginals = np.empty_like(emissions)
    marginals[batch.tokens] = _normalized(forward * backward)
    counts = np.zeros_like(transitions)
    for before, after in batch.moves:
        ahead = potentials[after] * backward[after]
        totals = ((forward[before] @ moves) * ahead).sum(axis=1, keepdims=True)
        counts += (forward[before] / (totals + _TINY)).T @ ahead
    return marginals, counts * moves, float(np.log(scales).sum(dtype=float) + peaks.sum(dtype=float))


def _exp(scores: Scores) -> Scores:
    # The clip keeps float32 clear of overflow and of slow subnormal numbers.
    return np.exp(np.clip(scores, -35, 45))


def _normalized(rows: Scores) -> Scores:
    rows /= rows.sum(axis=1, keepdims=True) + _TINY
    return rows


def _forward(forward: Scores, moves: Scores, batch: _Batch) -> tuple[Scores, Scores]:
    """Turn potentials into forward probabilities, in place; also give each step's scale."""
    ones = np.ones((len(moves), 1), np.float32)
    scales = np.empty((len(forward), 1), np.float32)
    forward[batch.first] /= np.dot(forward[batch.first], ones, out=scales[batch.first])
    for before, after in batch.moves:
        rows = forward[after]
        rows *= forward[before].dot(moves)
        rows /= np.dot(rows, ones, out=scales[after])
    return forward, scales[:, 0]


def _backward(potentials: Scores, moves: Scores, batch: _Batch) -> Scores:
    ones = np.ones((len(moves), 1), np.float32)
    backward = np.ones_like(potentials)
    for before, after in reversed(batch.moves):
        rows = (potentials[after] * backward[after]).dot(moves.T)
        np.divide(rows, rows.dot(ones), out=backward[before])
    return backward


def _viterbi(scores: Scores, transitions: Scores, batch: _Batch) -> Indices:
    from_first = transitions[:, None, :]
    for before, after in batch.moves:
        scores[after] += (scores[before].T[:, :, None] + from_first).max(axis=0)
    tags: Indices = scores.argmax(axis=1)
    into = transitions.T.copy()
    for before, after in reversed(batch.moves):
        tags[before] = (scores[before] + into[tags[after]]).argmax(axis=1)
    return tags
