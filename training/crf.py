"""Train the CRF with two trainers, whose mean errs less than either."""

import zlib
from collections.abc import Container, Iterator

import numpy as np
from joblib import Parallel, delayed

from scrapy_webstruct.model.features.columns import Encoder, Integers, Vocabulary
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.crfsuite import (
    feature_lists,
    labels_of,
    run_crfsuite,
    weights_of,
)
from scrapy_webstruct.model.training.examples import Example, build_model, choose_features
from scrapy_webstruct.page.arrays import Scores
from training.adagrad import fit_adagrad
from training.lexicon import MIN_SITES

FOLDS = 4

# A feature seen more often than this gets a smaller value, or its steps would drown the rest.
_FREQUENT = 8000
# With no calibration to speak of, CRFsuite keeps this small rate. Its steps barely shrink, so
# each run ends in some noise; the mean of the folds has much less.
_OPTIONS = {
    "algorithm": "l2sgd", "c2": 1.0, "max_iterations": 13, "period": 100, "calibration_eta": 0.008,
    "calibration_samples": 10, "calibration_candidates": 1, "calibration_max_trials": 1,
}  # fmt: skip
_SHARE_OF_CRFSUITE = 0.4
_SMALLEST_WEIGHT = 0.003


class CommonWords(Vocabulary):
    """Numbers signs, shapes and the given words, so that no rare name of a real page is stored."""

    def __init__(self, allowed: Container[str]) -> None:
        super().__init__(grows=True)
        self.allowed = allowed

    def __missing__(self, value: str) -> int:
        is_rare = len(value) > 2 and value.isalpha() and value not in self.allowed
        return 0 if is_rare else super().__missing__(value)


def fold_of(site: str) -> int:
    return zlib.crc32(site.encode()) % FOLDS


def train_draft(examples: list[Example], encoder: Encoder) -> Model:
    """A quick model, to label other pages with."""
    features, labels = choose_features(examples, MIN_SITES), labels_of(examples)
    transitions, weights = fit_adagrad(examples, features[0], labels)
    return build_model(encoder, labels, transitions, features, weights)


def train_crfs(
    real: list[Example], generated: list[Example], encoder: Encoder
) -> tuple[Model, list[Model]]:
    """The model of all sites, and for each fold one that has not seen that fold's."""
    codes, counts = choose_features(real + generated, MIN_SITES)
    labels = labels_of(real + generated)
    values = np.minimum(1, np.sqrt(_FREQUENT / counts))
    training_sets = [
        [e for e in real if fold_of(e.site) != fold] + generated[fold::FOLDS]
        for fold in range(FOLDS)
    ]
    parallel = Parallel(n_jobs=-1, max_nbytes=None)
    firsts = parallel(delayed(_fit)(some, codes, values, labels) for some in training_sets)
    firsts.append(_mean(firsts))
    training_sets += [real + generated[part::3] for part in range(2)]
    seconds = parallel(delayed(fit_adagrad)(some, codes, labels) for some in training_sets)
    seconds[FOLDS:] = [_mean(seconds[FOLDS:])]
    models = []
    for fits in zip(firsts, seconds, strict=True):
        transitions, weights = (
            _SHARE_OF_CRFSUITE * first + (1 - _SHARE_OF_CRFSUITE) * second
            for first, second in zip(*fits, strict=True)
        )
        models.append(build_model(encoder, labels, transitions, (codes, counts), _thinned(weights)))
    return models[-1], models[:-1]


def _mean(fits: list[tuple[Scores, Scores]]) -> tuple[Scores, Scores]:
    transitions, weights = zip(*fits, strict=True)
    return np.mean(transitions, axis=0), np.mean(weights, axis=0)


def _fit(
    examples: list[Example], codes: Integers, values: Scores, labels: list[str]
) -> tuple[Scores, Scores]:
    crf = run_crfsuite(_valued(examples, codes, values), examples, None, **_OPTIONS)
    transitions, weights = weights_of(crf, labels, len(codes))
    return transitions, weights * values[:, None]


def _valued(
    examples: list[Example], codes: Integers, values: Scores
) -> Iterator[list[dict[bytes, float]]]:
    value_of = {b"%d" % place: value for place, value in enumerate(values.tolist())}
    for example in examples:
        for sequence in feature_lists(example, codes):
            yield [{name: value_of[name] for name in token} for token in sequence]


def _thinned(weights: Scores) -> Scores:
    """Rounded weights make a smaller file."""
    rounded = weights.astype(np.float16).astype(np.float32)
    return np.where(np.abs(weights) < _SMALLEST_WEIGHT, np.float32(0), rounded)
