"""Viterbi and marginals for many short sequences at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.tags import Indices

Scores = NDArray[np.float32]

OUTSIDE = 0
_NEGLIGIBLE = 0.02
_TINY = np.float32(1e-30)
# These keep float32 clear of overflow and of slow subnormal numbers.
_FLOOR, _CEILING = np.float32(-35), np.float32(45)
_ROUNDING, _SLACK = 0.99, 1e-6


class Decoded(NamedTuple):
    tags: Indices
    marginals: Scores


def decode(emissions: Scores, transitions: Scores, bounds: Indices) -> Decoded:
    """The best tags, and the marginals; a sequence that is all but surely O counts as sure."""
    starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    emissions = emissions - emissions[:, OUTSIDE, None]
    transitions = transitions - transitions[OUTSIDE, OUTSIDE]
    potentials = _exp(emissions)
    forward, backward, log_sums = _sweep(potentials, _exp(transitions), starts, lengths)
    marginals = _normalized(forward / potentials * backward)
    tags = marginals.argmax(axis=1)
    # A path with another tag at a token is at most as likely as that tag there. So Viterbi is
    # needed only where some other tag outweighs the path of each token's likeliest tag.
    chosen = np.arange(0, marginals.size, len(transitions)) + tags
    moves = np.zeros(len(tags), np.float32)
    moves[1:] = transitions[tags[:-1], tags[1:]]
    moves[starts] = 0
    of_path = _exp(np.add.reduceat(emissions.take(chosen) + moves, starts) - log_sums)
    is_rival = marginals > (of_path * _ROUNDING - _SLACK).repeat(lengths)[:, None]
    is_rival.put(chosen, False)
    is_open = np.zeros(len(tags), bool)
    is_open[is_rival.ravel().nonzero()[0] // len(transitions)] = True
    if emissions.max() > _CEILING:
        is_open[:] = True
    if len(open_tokens := is_open.nonzero()[0]):
        _settle(tags, open_tokens, emissions, transitions, bounds)
    # The all-O path scores 0, so its probability is one over the sum of all paths.
    is_plain = (log_sums <= _NEGLIGIBLE).repeat(lengths)
    marginals[is_plain] = np.arange(len(transitions)) == OUTSIDE
    return Decoded(tags, marginals)


def expectations(
    emissions: Scores, transitions: Scores, bounds: Indices
) -> tuple[Scores, Scores, float]:
    """Every token's marginals, each transition's expected count, and the log partition sum."""
    peaks = emissions.max(axis=1, keepdims=True)
    potentials, moves = _exp(emissions - peaks), _exp(transitions)
    forward, backward, log_sums = _sweep(potentials, moves, bounds[:-1], np.diff(bounds))
    marginals = _normalized(forward / potentials * backward)
    totals = ((forward[:-1] @ moves) * backward[1:]).sum(axis=1, keepdims=True)
    leaving = forward[:-1] / (totals + _TINY)
    leaving[bounds[1:-1] - 1] = 0
    counts = (leaving.T @ backward[1:]) * moves
    return marginals, counts, float(log_sums.sum(dtype=float) + peaks.sum(dtype=float))


def _exp(scores: Scores) -> Scores:
    clipped: Scores = scores.clip(_FLOOR, _CEILING)
    return np.exp(clipped, out=clipped)


def _normalized(rows: Scores) -> Scores:
    rows /= rows.dot(np.ones((rows.shape[1], 1), np.float32)) + _TINY
    return rows


def _sweep(
    potentials: Scores, moves: Scores, starts: Indices, lengths: Indices
) -> tuple[Scores, Scores, Scores]:
    """Forward and backward probabilities, and each sequence's log partition sum.

    Both include the token's own potential. All sequences go step by step in both directions at
    once; one that has ended runs on over its neighbour's tokens, and that is thrown away.
    """
    count, labels = len(starts), len(moves)
    ends = np.array([starts, starts + lengths - 1])
    tokens = ends + np.arange(lengths.max())[:, None, None] * np.array([[1], [-1]])
    steps = potentials.take(tokens, axis=0, mode="clip")
    scales = np.empty((len(steps), 2 * count, 1), np.float32)
    ones, both_ways = np.ones((labels, 1), np.float32), np.array([moves, moves.T])
    before = None
    for step, rows, scale in zip(steps, steps.reshape(len(steps), -1, labels), scales, strict=True):
        if before is not None:
            step *= before @ both_ways
        rows /= rows.dot(ones, scale)
        before = step
    sequence = np.arange(count).repeat(lengths)
    onward = np.arange(len(sequence)) - starts.repeat(lengths)
    ahead = onward * (2 * count) + sequence
    back = (lengths.repeat(lengths) - 1 - onward) * (2 * count) + count + sequence
    rows, log_sums = steps.reshape(-1, labels), np.add.reduceat(np.log(scales.take(ahead)), starts)
    return rows.take(ahead, axis=0), rows.take(back, axis=0), log_sums


def _settle(
    tags: Indices, tokens: Indices, emissions: Scores, transitions: Scores, bounds: Indices
) -> None:
    """Viterbi over each run of the given tokens, between the settled tags on its two sides."""
    scores, into = emissions.take(tokens, axis=0), transitions.T.copy()
    places, edges = tokens.tolist(), set(bounds.tolist())
    open_tokens = set(places)
    # For each depth into a run, the rows that continue the row before them.
    rows_at: list[list[int]] = []
    depth = 0
    for row, token in enumerate(places):
        if token not in edges and token - 1 in open_tokens:
            if depth == len(rows_at):
                rows_at.append([])
            rows_at[depth].append(row)
            depth += 1
        else:
            depth = 0
            if token not in edges:
                scores[row] += transitions[tags[token - 1]]
        if token + 1 not in edges and token + 1 not in open_tokens:
            scores[row] += into[tags[token + 1]]
    steps = [(rows - 1, rows) for rows in map(np.array, rows_at)]
    for before, after in steps:
        scores[after] += (scores.take(before, axis=0).T[:, :, None] + transitions[:, None]).max(0)
    best = scores.argmax(axis=1)
    for before, after in reversed(steps):
        best[before] = (scores.take(before, axis=0) + into.take(best[after], axis=0)).argmax(axis=1)
    tags[tokens] = best
