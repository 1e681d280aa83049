from itertools import pairwise, product

import numpy as np
import pytest

from scrapy_webstruct.model.forward_backward import Transitions, expectations
from scrapy_webstruct.model.viterbi import decode

LABELS = 3


def scored_paths(emissions, transitions):
    paths = list(product(range(LABELS), repeat=len(emissions)))
    scores = [
        emissions[range(len(path)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
        for path in paths
    ]
    return paths, np.array(scores, float)


def problem(seed, spread):
    rng = np.random.default_rng(seed)
    bounds = np.cumsum([0, *rng.integers(1, 6, 5)])
    emissions = rng.normal(0, spread, (bounds[-1], LABELS)).astype(np.float32)
    return emissions, rng.normal(0, 2, (LABELS, LABELS)).astype(np.float32), bounds


@pytest.mark.parametrize("spread", [0.5, 3, 12, 60])
def test_the_tags_are_the_best_of_all_paths(spread):
    for seed in range(25):
        emissions, transitions, bounds = problem(seed, spread)
        tags = decode(emissions, Transitions(transitions), bounds).tags
        for start, end in pairwise(bounds):
            paths, scores = scored_paths(emissions[start:end], transitions)
            assert tuple(tags[start:end]) == paths[scores.argmax()]


@pytest.mark.parametrize("seed", range(5))
def test_the_expectations_are_sums_over_all_paths(seed):
    emissions, transitions, bounds = problem(seed, 2)
    marginals, counts, log_total = np.zeros(emissions.shape), np.zeros(transitions.shape), 0
    for start, end in pairwise(bounds):
        paths, scores = scored_paths(emissions[start:end], transitions)
        total = np.exp(scores).sum()
        log_total += np.log(total)
        for path, probability in zip(paths, np.exp(scores) / total, strict=True):
            marginals[range(start, end), path] += probability
            for pair in pairwise(path):
                counts[pair] += probability
    found = expectations(emissions, transitions, bounds)
    for ours, expected in zip(found, (marginals, counts, log_total), strict=True):
        assert ours == pytest.approx(expected, abs=1e-3)


def log_sums_along(emissions, transitions):
    sums = [emissions[0].astype(float)]
    for scores in emissions[1:]:
        sums.append(np.logaddexp.reduce(sums[-1][:, None] + transitions) + scores)
    return np.array(sums)


@pytest.mark.parametrize("spread", [0.5, 4, 10])
@pytest.mark.parametrize("offset", [-8, 0, 8])
def test_the_sums_of_long_sequences_neither_overflow_nor_vanish(spread, offset):
    rng, bounds = np.random.default_rng(1), np.array([0, 60, 61, 98])
    emissions = rng.normal(0, 5, (bounds[-1], LABELS)).astype(np.float32)
    transitions = rng.normal(offset, spread, (LABELS, LABELS)).astype(np.float32)
    marginals, _, log_total = expectations(emissions, transitions, bounds)
    for start, end in pairwise(bounds):
        own = emissions[start:end]
        forward, backward = (
            log_sums_along(own, transitions),
            log_sums_along(own[::-1], transitions.T),
        )
        of_sequence = np.logaddexp.reduce(forward[-1])
        expected = np.exp(forward + backward[::-1] - own - of_sequence)
        assert marginals[start:end] == pytest.approx(expected, abs=1e-3)
        log_total -= of_sequence
    assert log_total == pytest.approx(0, abs=1e-2)
