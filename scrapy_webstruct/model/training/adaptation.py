"""Move a trained CRF towards a few new pages without forgetting the rest.

CRFsuite cannot start from given weights, so this is gradient descent of our own. Each weight is
tied to its old value, the more tightly the more often the first training saw its feature. The
change thus goes into what is special about the new pages: their words, styles and layout.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from scrapy_webstruct.model.features.columns import LEARNT_COLUMNS, Encoder, Integers
from scrapy_webstruct.model.features.expansion import encode_keys, template_numbers
from scrapy_webstruct.model.features.templates import TEMPLATES
from scrapy_webstruct.model.forward_backward import expectations
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.examples import build_model, choose_features, make_examples
from scrapy_webstruct.model.viterbi import OUTSIDE
from scrapy_webstruct.page.arrays import Scores

_ITERATIONS = 60
_LOOSEST_TIE = 0.2
_TIE_PER_OCCURRENCE = 0.05
# Transitions apply to every page, so loose ones do most of the harm to other kinds of page.
_TRANSITION_TIE = 1000.0
_NEW_LABEL_MARGIN = 4.0
# Every token has exactly one feature of this template, so it can carry a bias.
_BIAS_TEMPLATE = "progress"


def adapt_model(
    base: Model, pages: Sequence[LabelledPage], progress: Callable[[int, int], None] | None = None
) -> Model:
    from scipy.optimize import minimize

    from scrapy_webstruct.model.training.matrices import Matrices, count_transitions

    encoder = Encoder(base.lexicon, base.values, base.feature_words)
    for column in LEARNT_COLUMNS:
        encoder.vocabularies[column].grows = True
    examples = make_examples(pages, encoder)
    tags = [tag for example in examples for tag in example.tags]
    labels = base.labels + sorted(set(tags) - set(base.labels))
    new_codes, new_counts = choose_features(examples, min_sites=1)
    codes, counts, weights = _spread_base(base, new_codes[new_counts > 1])
    old = len(base.labels)
    # A new label starts as a less likely O. From zero it would win wherever the base is unsure.
    like = [*range(old), *[OUTSIDE] * (len(labels) - old)]
    weights, transitions = weights[:, like], base.transitions[np.ix_(like, like)]
    weights[template_numbers(codes) == TEMPLATES.index(_BIAS_TEMPLATE), old:] -= _NEW_LABEL_MARGIN

    matrix, truth, bounds = Matrices.of(examples, codes, labels)
    touched = np.unique(matrix.indices)
    old_emissions, matrix = matrix @ weights, matrix[:, touched]
    true_counts = count_transitions(truth, bounds, len(labels))

    ties = np.full((len(touched) + len(labels), len(labels)), _LOOSEST_TIE, np.float32)
    ties[: len(touched), :old] += _TIE_PER_OCCURRENCE * counts[touched, None]
    ties[len(touched) : len(touched) + old, :old] = _TRANSITION_TIE
    # In these units every tie is 1, which makes the search quick.
    units: Scores = np.reciprocal(np.sqrt(ties))

    def change_of(point: Scores) -> tuple[Scores, Scores]:
        change = point.reshape(units.shape).astype(np.float32) * units
        return change[: len(touched)], change[len(touched) :]

    def loss_and_gradient(point: Scores) -> tuple[float, Scores]:
        of_weights, of_transitions = change_of(point)
        emissions, trial = old_emissions + matrix @ of_weights, transitions + of_transitions
        marginals, expected_counts, log_total = expectations(emissions, trial, bounds)
        chosen = np.arange(len(truth)), truth
        score = emissions[chosen].sum(dtype=float) + (trial * true_counts).sum(dtype=float)
        marginals[chosen] -= 1
        gradient: Scores = np.vstack([matrix.T @ marginals, expected_counts - true_counts]) * units
        return log_total - score + float(point @ point) / 2, gradient.ravel() + point

    steps = iter(range(1, _ITERATIONS + 1))
    best = minimize(
        loss_and_gradient,
        np.zeros(units.size),
        jac=True,
        method="L-BFGS-B",
        callback=lambda _: progress and progress(next(steps), _ITERATIONS),
        options={"maxiter": _ITERATIONS, "maxcor": 5},
    )
    of_weights, of_transitions = change_of(best.x)
    weights[touched] += np.where(np.abs(of_weights) > 1e-3, of_weights, 0)
    counts[touched] += np.asarray(matrix.sum(axis=0))[0]
    model = build_model(encoder, labels, transitions + of_transitions, (codes, counts), weights)
    return replace(model, lessons=base.lessons)


def _spread_base(base: Model, new_codes: Integers) -> tuple[Integers, Scores, Scores]:
    """The codes, counts and weights of the base's features and the new ones."""
    # Of a template that the base leaves out, nothing says which features are common.
    used = [TEMPLATES.index(table.template) for table in base.tables if len(table.keys)]
    new_codes = new_codes[np.isin(template_numbers(new_codes), used)]
    of_table = [encode_keys(TEMPLATES.index(t.template), list(t.keys.T)) for t in base.tables]
    codes = np.unique(np.concatenate([new_codes, *of_table]))
    counts = np.zeros(len(codes), np.float32)
    weights = np.zeros((len(codes), len(base.labels)), np.float32)
    for table, old_codes in zip(base.tables, of_table, strict=True):
        rows = codes.searchsorted(old_codes)
        counts[rows] = table.counts
        weights[rows] = table.weights
    return codes, counts, weights
