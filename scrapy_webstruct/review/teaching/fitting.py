"""Fit a lesson: the least change to given log-odds that explains what users chose."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# One site's quirk is no lesson, and no name that only one site has is stored.
_LEAST_SITES = 2
# L1 leaves out the features that a few corrected sites share by chance.
_L1, _L2 = 0.2, 0.005
_MOST_WEIGHT_A_SITE = 3
_LEAST_WEIGHT = 0.05
# A long list of staff is a few cases, not fifty.
_MOST_CASES_A_SITE = 20


class Option(NamedTuple):
    log_odds: float
    features: dict[str, float]
    is_right: bool


class Decision(NamedTuple):
    """A choice of one option, of which at least one is right."""

    site: str
    options: list[Option]


def fit_lesson(
    decisions: list[Decision], may_count_against: Callable[[str], bool] = lambda feature: True
) -> dict[str, float]:
    """A softmax over each decision's options, with every weight pulled towards zero."""
    from scipy.optimize import Bounds, minimize
    from sklearn.feature_extraction import DictVectorizer

    support = {
        (name, is_for): sites
        for (name, is_for), sites in _support(decisions).items()
        if sites >= _LEAST_SITES and (is_for or may_count_against(name))
    }
    if not (names := sorted({name for name, _ in support})):
        return {}
    options = [option for decision in decisions for option in decision.options]
    vectorizer = DictVectorizer().fit([dict.fromkeys(names, 1)])
    matrix = vectorizer.transform([option.features for option in options])
    log_odds = np.array([option.log_odds for option in options])
    only_right = np.where([option.is_right for option in options], 0, -np.inf)
    sizes = np.array([len(decision.options) for decision in decisions])
    firsts = sizes.cumsum() - sizes
    _, sites, counts = np.unique(
        [decision.site for decision in decisions], return_inverse=True, return_counts=True
    )
    shares = np.minimum(1, _MOST_CASES_A_SITE / counts[sites])

    def log_total_and_gradient(scores: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        totals = np.logaddexp.reduceat(scores, firsts)
        expected = np.exp(scores - totals.repeat(sizes)) * shares.repeat(sizes)
        return float(shares @ totals), matrix.T @ expected

    def loss_and_gradient(parts: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        """Each weight is the difference of two positive parts, which makes its L1 cost smooth."""
        weights = np.subtract(*parts.reshape(2, -1))
        scores = log_odds + matrix @ weights
        of_all, towards_all = log_total_and_gradient(scores)
        of_right, towards_right = log_total_and_gradient(scores + only_right)
        loss = of_all - of_right + _L1 * parts.sum() + _L2 * weights @ weights / 2
        gradient = towards_all - towards_right + _L2 * weights
        return loss, np.append(gradient, -gradient) + _L1

    most = [
        _MOST_WEIGHT_A_SITE * support.get((name, is_for), 0)
        for is_for in (True, False)
        for name in names
    ]
    start = np.zeros(len(most))
    best = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=Bounds(0, most))
    weights = np.subtract(*best.x.reshape(2, -1))
    fitted = zip(names, weights.round(2).tolist(), strict=True)
    return {name: weight for name, weight in fitted if abs(weight) >= _LEAST_WEIGHT}


def _support(decisions: list[Decision]) -> dict[tuple[str, bool], int]:
    """On how many sites a feature speaks for the right option (True), or against a wrong choice."""
    sites: defaultdict[tuple[str, bool], set[str]] = defaultdict(set)
    for site, options in decisions:
        ranked = sorted(options, key=lambda option: -option.log_odds)
        chosen, right = ranked[0].features, next(it for it in ranked if it.is_right).features
        for name in chosen.keys() | right.keys():
            if difference := right.get(name, 0) - chosen.get(name, 0):
                sites[name, difference > 0].add(site)
    return {key: len(seen) for key, seen in sites.items()}
