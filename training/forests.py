"""Fit boosted trees, and write them in the form that ``Forest`` reads."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from scrapy_webstruct.contacts.judges.features import Table
from scrapy_webstruct.contacts.judges.forest import DEPTH, Forest
from scrapy_webstruct.contacts.judges.judge import forest_numbers

_SMALLEST_LEAF = 15
_SHARE_OF_FEATURES = 0.2
# No page teaches more than this many rows' worth, so that long lists do not drown the rest.
_MOST_WEIGHT_OF_PAGE = 100


class Examples(NamedTuple):
    """The rows of one page or site; None is the answer where the labels do not tell."""

    table: Table
    answers: Sequence[bool | None]
    weight: float = 1


class Plan(NamedTuple):
    """``rate`` is the learning rate summed over all trees; ``kinds`` are as in ``Judge``."""

    trees: int
    rate: float = 11
    kinds: Sequence[list[str]] = ()


def fit_judge(pages: list[Examples], names: list[str], plan: Plan) -> dict[str, Any]:
    tables, answers, weights = [], [], []
    for page in pages:
        if known := [row for row, answer in enumerate(page.answers) if answer is not None]:
            tables.append(page.table[known])
            answers += [page.answers[row] for row in known]
            weights += [page.weight * min(1, _MOST_WEIGHT_OF_PAGE / len(known))] * len(known)
    table, kinds = np.concatenate(tables), list(plan.kinds)
    numbers = forest_numbers(table, names, kinds)
    forests = [
        _fit_forest(table[rows], np.array(answers)[rows], np.array(weights)[rows], plan)
        for rows in (numbers == number for number in range(len(kinds) + 1))
    ]
    return {"names": names, "kinds": kinds, "forests": forests}


def _fit_forest(
    table: Table, answers: np.ndarray, weights: np.ndarray, plan: Plan
) -> dict[str, Any]:
    model = HistGradientBoostingClassifier(
        learning_rate=plan.rate / plan.trees,
        max_bins=63,
        max_iter=plan.trees,
        max_depth=DEPTH,
        min_samples_leaf=_SMALLEST_LEAF,
        l2_regularization=3,
        max_features=_SHARE_OF_FEATURES,
        early_stopping=False,
        random_state=0,
    ).fit(table, answers, sample_weight=weights)
    stored = _export(model)
    if np.abs(Forest(stored).probabilities(table) - model.predict_proba(table)[:, 1]).mean() > 1e-3:
        raise RuntimeError("scikit-learn has changed how it stores its trees")
    return stored


def _export(model: Any) -> dict[str, Any]:
    """Fill each tree up to the full depth; a leaf above it is repeated below."""
    features, limits, leaves, sizes = [], [], [], []
    for (tree,) in model._predictors:
        level, inner = [tree.nodes[0]], []
        for _ in range(DEPTH):
            inner += level
            level = [
                n if n["is_leaf"] else tree.nodes[n[side]]
                for n in level
                for side in ("left", "right")
            ]
        features.append([int(node["feature_idx"]) for node in inner])
        limits.append([_single(node["num_threshold"]) for node in inner])
        leaves.append([round(float(node["value"]), 4) for node in level])
        repeats = Counter(node.tobytes() for node in level)
        sizes.append([int(node["count"]) // repeats[node.tobytes()] for node in level])
    bias = round(float(model._baseline_prediction[0, 0]), 4)
    return {"bias": bias, "features": features, "limits": limits, "leaves": leaves, "sizes": sizes}


def _single(limit: float) -> float:
    """The shortest spelling of the last single-precision number that is not over a limit."""
    single = np.float32(limit)
    return float(str(single if float(single) <= limit else np.nextafter(single, -np.inf)))
