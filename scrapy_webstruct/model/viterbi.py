"""Viterbi and marginals for many short sequences at once."""

from math import inf
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.model.forward_backward import CEILING, TINY, Transitions, forward_backward
from scrapy_webstruct.page.arrays import Indices, Scores

# A score, the last tag, and the path before that.
_Path = tuple[float, int, "_Path | None"]

OUTSIDE = 0
_ROUNDING = 0.99


class Decoded(NamedTuple):
    tags: Indices
    marginals: Scores


def decode(emissions: Scores, transitions: Transitions, bounds: Indices) -> Decoded:
    """The best tags, and the marginals."""
    starts, lengths, labels = bounds[:-1], bounds[1:] - bounds[:-1], len(transitions.scores)
    emissions = emissions - emissions[:, OUTSIDE, None]
    _, _, marginals, log_totals = forward_backward(emissions, transitions, starts, lengths)
    tags = marginals.argmax(axis=1)
    # A path with some tag at a token is at most as likely as that tag there. So Viterbi need try
    # only the tags that outweigh the path of each token's likeliest tag.
    chosen = np.arange(0, marginals.size, labels) + tags
    steps = np.zeros(len(tags), np.float32)
    steps[1:] = transitions.scores[tags[:-1], tags[1:]]
    steps[starts] = 0
    scores = np.add.reduceat(emissions.take(chosen) + steps, starts)
    of_path = np.exp(np.minimum(scores - log_totals, 0))
    # Where scores were cut off, the marginals bound nothing.
    if emissions.max() > CEILING:
        of_path[np.maximum.reduceat(emissions.max(axis=1), starts) > CEILING] = 0
    is_rival = (marginals >= (of_path * _ROUNDING).repeat(lengths)[:, None]).ravel()
    is_rival[chosen] = False
    rivals: dict[int, list[int]] = {}
    for place in is_rival.nonzero()[0].tolist():
        token = place // labels
        if token not in rivals:
            rivals[token] = [tags.item(token)]
        rivals[token].append(place % labels)
    if rivals:
        _settle(tags, rivals, emissions, transitions.into, set(bounds.tolist()))
    return Decoded(tags, marginals)


def expectations(
    emissions: Scores, transitions: Scores, bounds: Indices
) -> tuple[Scores, Scores, float]:
    """Every token's marginals, each transition's expected count, and the log partition sum."""
    peaks, prepared = emissions.max(axis=1, keepdims=True), Transitions(transitions)
    forward, backward, marginals, log_totals = forward_backward(
        emissions - peaks, prepared, bounds[:-1], np.diff(bounds)
    )
    totals = ((forward[:-1] @ prepared.factors) * backward[1:]).sum(axis=1, keepdims=True)
    leaving = forward[:-1] / (totals + TINY)
    leaving[bounds[1:-1] - 1] = 0
    counts = (leaving.T @ backward[1:]) * prepared.factors
    return marginals, counts, float(log_totals.sum(dtype=float) + peaks.sum(dtype=float))


def _settle(
    tags: Indices,
    rivals: dict[int, list[int]],
    emissions: Scores,
    into: list[list[float]],
    edges: set[int],
) -> None:
    """Viterbi over each run of tokens with rival tags, between the settled tags on its sides."""
    emission, no_transitions = emissions.data, [0.0] * len(into)
    paths: list[_Path] = []
    for token, labels in rivals.items():
        if not paths and token not in edges:
            paths = [(0.0, tags.item(token - 1), None)]
        longer: list[_Path] = []
        for label in labels:
            score, before = _best_of(paths, into[label]) if paths else (0.0, None)
            longer.append((score + emission[token, label], label, before))
        paths = longer
        if token + 1 in edges or token + 1 not in rivals:
            onward = no_transitions if token + 1 in edges else into[tags.item(token + 1)]
            best: _Path | None = _best_of(paths, onward)[1]
            paths = []
            while best:
                _, tags[token], best = best
                token -= 1


def _best_of(paths: list[_Path], transition_from: list[float]) -> tuple[float, _Path]:
    best, chosen = -inf, paths[0]
    for path in paths:
        if (score := path[0] + transition_from[path[1]]) > best:
            best, chosen = score, path
    return best, chosen
