"""Viterbi and marginals for many short sequences at once."""

from math import inf
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.tags import Indices

Scores = NDArray[np.float32]

# A score, the last tag, and the path before that.
_Path = tuple[float, int, "_Path | None"]

OUTSIDE = 0
_TINY = np.float32(1e-30)
# These keep float32 clear of overflow and of slow subnormal numbers.
_FLOOR, _CEILING = np.float32(-35), np.float32(45)
_ROUNDING = 0.99


class Decoded(NamedTuple):
    tags: Indices
    marginals: Scores


def decode(emissions: Scores, transitions: Scores, bounds: Indices) -> Decoded:
    """The best tags, and the marginals."""
    starts, lengths = bounds[:-1], bounds[1:] - bounds[:-1]
    emissions = emissions - emissions[:, OUTSIDE, None]
    transitions = transitions - transitions[OUTSIDE, OUTSIDE]
    potentials = _exp(emissions)
    forward, backward, log_sums = _sweep(potentials, _exp(transitions), starts, lengths)
    marginals = _normalized(forward / potentials * backward)
    tags = marginals.argmax(axis=1)
    # A path with some tag at a token is at most as likely as that tag there. So Viterbi need try
    # only the tags that outweigh the path of each token's likeliest tag.
    chosen = np.arange(0, marginals.size, len(transitions)) + tags
    moves = np.zeros(len(tags), np.float32)
    moves[1:] = transitions[tags[:-1], tags[1:]]
    moves[starts] = 0
    scores = np.add.reduceat(emissions.take(chosen) + moves, starts)
    of_path = np.exp(np.minimum(scores - log_sums, 0))
    # Where scores were cut off, the marginals bound nothing.
    if emissions.max() > _CEILING:
        of_path[np.maximum.reduceat(emissions.max(axis=1), starts) > _CEILING] = 0
    is_rival = marginals >= (of_path * _ROUNDING).repeat(lengths)[:, None]
    is_rival.put(chosen, False)
    rivals: dict[int, list[int]] = {}
    for place in is_rival.ravel().nonzero()[0].tolist():
        token, label = divmod(place, len(transitions))
        rivals.setdefault(token, [tags.item(token)]).append(label)
    if rivals:
        _settle(tags, rivals, emissions, transitions, set(bounds.tolist()))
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
    tags: Indices,
    rivals: dict[int, list[int]],
    emissions: Scores,
    transitions: Scores,
    edges: set[int],
) -> None:
    """Viterbi over each run of tokens with rival tags, between the settled tags on its sides."""
    move, emission = transitions.data, emissions.data
    paths: list[_Path] = []
    for token, labels in rivals.items():
        if not paths and token not in edges:
            paths = [(0.0, tags.item(token - 1), None)]
        steps = [_best_into(label, paths, move) if paths else (0.0, None) for label in labels]
        paths = [
            (score + emission[token, label], label, before)
            for label, (score, before) in zip(labels, steps, strict=True)
        ]
        best: _Path | None
        if token + 1 in edges:
            best = max(paths, key=itemgetter(0))
        elif token + 1 not in rivals:
            best = _best_into(tags.item(token + 1), paths, move)[1]
        else:
            continue
        paths = []
        while best:
            _, tags[token], best = best
            token -= 1


def _best_into(label: int, paths: list[_Path], move: Any) -> tuple[float, _Path]:
    best, chosen = -inf, paths[0]
    for path in paths:
        if (score := path[0] + move[path[1], label]) > best:
            best, chosen = score, path
    return best, chosen
