"""Train the skimmer to tell where labels, or on unlabelled pages the CRF, put an entity."""

import warnings
from collections.abc import Iterable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier

from scrapy_webstruct.model.segments import Segments
from scrapy_webstruct.model.skimming import REACH
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page

_UNITS = 16
_PASSES = 8
_WINDOW = 2 * REACH + 1


def fit_skimmer(
    pages: Iterable[tuple[Page, list[Span]]], lexicon: dict[str, int]
) -> dict[str, Any]:
    examples = [_example(page, spans, lexicon) for page, spans in pages if len(page.starts)]
    rows, answers = map(np.concatenate, zip(*examples, strict=True))
    network = MLPClassifier(
        (_UNITS,), alpha=0.03, batch_size=400, learning_rate_init=0.002, max_iter=_PASSES,
        random_state=0,
    )  # fmt: skip
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        network.fit(rows, answers)
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    arrays = {
        "first": first.reshape(_WINDOW, -1, _UNITS),
        "first_bias": first_bias,
        "second": second[:, 0],
        "second_bias": second_bias[0],
    }
    return {name: array.astype(float).round(3).tolist() for name, array in arrays.items()}


def _example(
    page: Page, spans: list[Span], lexicon: dict[str, int]
) -> tuple[np.ndarray, np.ndarray]:
    segments = Segments(page, lexicon)
    count = len(segments.table)
    has_entity = np.zeros(count, bool)
    for span in spans:
        has_entity[segments.of_token[slice(*page.token_range(span.start, span.end))]] = True
    padded = np.pad(segments.table, ((REACH, REACH), (0, 0)))
    return np.hstack([padded[place : place + count] for place in range(_WINDOW)]), has_entity
