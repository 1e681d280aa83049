"""Train a CRF with sklearn-crfsuite, or adapt one that exists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.features.columns import Encoder, Integers
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.adaptation import adapt_model
from scrapy_webstruct.model.training.examples import (
    Example,
    build_model,
    choose_features,
    find_features,
    make_examples,
)
from scrapy_webstruct.page.arrays import Scores

# Called with the number of finished steps and the number of all steps.
Progress = Callable[[int, int], None]

_ITERATIONS = 80
# A small set needs all its text without entities; of a large one, a share is quicker and better.
_FEW_TOKENS, _LEAST_SHARE = 20_000, 0.15


def train_model(
    pages: Sequence[LabelledPage], base: Model | None = None, progress: Progress | None = None
) -> Model:
    """Learn the pages' entity types from nothing, or on top of what ``base`` knows."""
    if not any(page.spans for page in pages):
        raise InputError("the training pages hold no labelled entity")
    if base:
        return adapt_model(base, pages, progress)
    encoder = Encoder(load_model().lexicon)
    sites = len({page.site for page in pages})
    tokens = sum(len(labelled.page.words) for labelled in pages)
    examples = make_examples(pages, encoder, max(_LEAST_SHARE, _FEW_TOKENS / tokens))
    return fit(examples, encoder, min_sites=min(3, 1 + sites // 10), progress=progress)[0]


def fit(
    examples: list[Example],
    encoder: Encoder,
    *,
    min_sites: int,
    progress: Progress | None = None,
    **options: Any,
) -> tuple[Model, Any]:
    """Give the compiled model and the ``sklearn_crfsuite.CRF``, which takes the ``options``."""
    options = options or {"c1": 0.02, "c2": 0.1, "max_iterations": _ITERATIONS}
    codes, counts = choose_features(examples, min_sites)
    labels = labels_of(examples)
    sequences = (sequence for example in examples for sequence in feature_lists(example, codes))
    crf = run_crfsuite(sequences, examples, progress, **options)
    transitions, weights = weights_of(crf, labels, len(codes))
    return build_model(encoder, labels, transitions, (codes, counts), weights), crf


def labels_of(examples: list[Example]) -> list[str]:
    return ["O", *sorted({tag for example in examples for tag in example.tags} - {"O"})]


def run_crfsuite(
    sequences: Iterable[Any], examples: list[Example], progress: Progress | None, **options: Any
) -> Any:
    import sklearn_crfsuite

    trainer = _reporting_trainer(progress, options["max_iterations"])
    crf = sklearn_crfsuite.CRF(all_possible_transitions=True, trainer_cls=trainer, **options)
    tags = (e.tags[start:end] for e in examples for start, end in pairwise(e.bounds))
    return crf.fit(sequences, tags)


def weights_of(crf: Any, labels: list[str], features: int) -> tuple[Scores, Scores]:
    """The transitions, and each feature's weight for each label."""
    number = {label: position for position, label in enumerate(labels)}
    transitions = np.zeros((len(labels), len(labels)), np.float32)
    for (before, after), weight in crf.transition_features_.items():
        transitions[number[before], number[after]] = weight
    weights = np.zeros((features, len(labels)), np.float32)
    for (feature, label), weight in crf.state_features_.items():
        weights[int(feature), number[label]] = weight
    return transitions, weights


def feature_lists(example: Example, codes: Integers) -> Iterator[list[list[bytes]]]:
    """Each sequence as CRFsuite takes it. A feature's name is its place in ``codes``."""
    places, firsts = find_features(example, codes)
    names = [b"%d" % place for place in places.tolist()]
    tokens = [names[start:end] for start, end in pairwise(firsts.tolist())]
    return (tokens[start:end] for start, end in pairwise(example.bounds))


def _reporting_trainer(progress: Progress | None, iterations: int) -> type:
    import pycrfsuite

    class Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
        def message(self, message: str) -> None:
            if self.logparser.feed(message) == "iteration" and progress:
                progress(len(self.logparser.iterations), iterations)

    return Trainer
