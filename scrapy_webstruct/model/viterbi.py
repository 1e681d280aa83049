"""The best tags of many short sequences at once, with their marginals.

Each token's likeliest tag is nearly always on the best path. A path with some other tag at a token
is at most as likely as that tag there, so Viterbi need try only the tags that outweigh the path of
the likeliest ones: their rivals. The result is exact.
"""

from collections.abc import Iterator
from math import inf
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.model.forward_backward import CEILING, Transitions, forward_backward
from scrapy_webstruct.page.arrays import Indices, Scores

# A score, the last tag, and the path before that.
_Path = tuple[float, int, "_Path | None"]

OUTSIDE = 0
_ROUNDING = 0.99


class Decoded(NamedTuple):
    tags: Indices  # (tokens,)
    marginals: Scores  # (tokens, labels)


def decode(emissions: Scores, transitions: Transitions, bounds: Indices) -> Decoded:
    """``emissions`` is (tokens, labels), and ``bounds`` (sequences + 1,)."""
    emissions = emissions - emissions[:, OUTSIDE, None]
    sums = forward_backward(emissions, transitions, bounds)
    tags = sums.marginals.argmax(axis=1)
    scores = _path_scores(tags, emissions, transitions.scores, bounds[:-1])
    probabilities = np.exp(np.minimum(scores - sums.log_totals, 0))
    # Where scores were cut off, the marginals bound nothing.
    if emissions.max() > CEILING:
        probabilities[np.maximum.reduceat(emissions.max(axis=1), bounds[:-1]) > CEILING] = 0
    least = (probabilities * _ROUNDING).repeat(bounds[1:] - bounds[:-1])
    choices, edges = _choices(tags, sums.marginals, least), set(bounds.tolist())
    for first, end in _runs(choices, edges):
        before = None if first in edges else tags.item(first - 1)
        after = None if end in edges else tags.item(end)
        run = range(first, end)
        tags[first:end] = _viterbi(run, choices, before, after, emissions, transitions)
    return Decoded(tags, sums.marginals)


def _path_scores(tags: Indices, emissions: Scores, transitions: Scores, starts: Indices) -> Scores:
    """The scores (sequences,) of the paths of ``tags`` (tokens,)."""
    arrivals = np.zeros(len(tags), np.float32)
    arrivals[1:] = transitions[tags[:-1], tags[1:]]
    arrivals[starts] = 0
    return np.add.reduceat(emissions[np.arange(len(tags)), tags] + arrivals, starts)


def _choices(tags: Indices, marginals: Scores, least: Scores) -> dict[int, list[int]]:
    """For each token with rivals, in order: its tag, then those that reach ``least`` (tokens,)."""
    is_rival = marginals >= least[:, None]
    is_rival[np.arange(len(tags)), tags] = False
    choices: dict[int, list[int]] = {}
    for place in is_rival.ravel().nonzero()[0].tolist():
        token, rival = divmod(place, marginals.shape[1])
        choices.setdefault(token, [tags.item(token)]).append(rival)
    return choices


def _runs(choices: dict[int, list[int]], edges: set[int]) -> Iterator[tuple[int, int]]:
    """The first and end of each row of tokens with choices that lies within one sequence."""
    first = 0
    for token in choices:
        if token in edges or token - 1 not in choices:
            first = token
        if token + 1 in edges or token + 1 not in choices:
            yield first, token + 1


def _viterbi(
    run: range,
    choices: dict[int, list[int]],
    before: int | None,
    after: int | None,
    emissions: Scores,
    transitions: Transitions,
) -> list[int]:
    """The best tags of a run, between the settled tags on its sides; None is a sequence's edge."""
    emission, into = emissions.data, transitions.into
    paths: list[_Path] = [] if before is None else [(0.0, before, None)]
    for token in run:
        longer: list[_Path] = []
        for tag in choices[token]:
            score, path = _best_path(paths, into[tag]) if paths else (0.0, None)
            longer.append((score + emission[token, tag], tag, path))
        paths = longer
    _, best = _best_path(paths, [0.0] * len(into) if after is None else into[after])
    return _tags_of(best)[-len(run) :]


def _best_path(paths: list[_Path], onward: list[float]) -> tuple[float, _Path]:
    """The best score and path, when each goes on by the transition ``onward`` of its last tag."""
    best, chosen = -inf, paths[0]
    for path in paths:
        if (score := path[0] + onward[path[1]]) > best:
            best, chosen = score, path
    return best, chosen


def _tags_of(path: _Path | None) -> list[int]:
    tags = []
    while path:
        _, tag, path = path
        tags.append(tag)
    return tags[::-1]
