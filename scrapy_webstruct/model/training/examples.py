"""Labelled pages as sequences of feature codes, and the features worth a weight."""

import random
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.compiling import Table
from scrapy_webstruct.model.features.columns import LEARNT_COLUMNS, Encoder, Integers
from scrapy_webstruct.model.features.expansion import decode_keys, feature_codes, template_numbers
from scrapy_webstruct.model.features.lines import cut_into_sequences
from scrapy_webstruct.model.features.templates import OPEN_COLUMNS, TEMPLATES, parts_of
from scrapy_webstruct.model.spans import LabelledPage, tags_of
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.arrays import Indices, Scores
from scrapy_webstruct.page.tokens import Page


@dataclass
class Example:
    """Some sequences of one page. Token ``n`` has ``codes[firsts[n] : firsts[n + 1]]``."""

    site: str
    bounds: Indices
    tags: list[str]
    firsts: Indices
    codes: Integers


def make_examples(
    pages: Iterable[LabelledPage], encoder: Encoder, share_of_empty: float = 1.0
) -> list[Example]:
    """Most sequences hold no entity; keeping a share of those is quicker and raises recall."""
    examples = []
    for labelled in pages:
        choices, tags = random.Random(labelled.name), tags_of(labelled.page, labelled.spans)
        sequences = [
            tokens
            for tokens in sequences_of(labelled.page)
            if any(tags[token] != "O" for token in tokens) or choices.random() < share_of_empty
        ]
        examples += [example_of(labelled, sequences, encoder)] if sequences else []
    return examples


def sequences_of(page: Page) -> list[range]:
    return list(starmap(range, pairwise(cut_into_sequences(page).tolist()))) if page.words else []


def example_of(labelled: LabelledPage, sequences: list[range], encoder: Encoder) -> Example:
    tags = tags_of(labelled.page, labelled.spans)
    tokens = [token for sequence in sequences for token in sequence]
    places, codes = feature_codes(labelled.page, encoder, np.array(tokens))
    firsts = places.searchsorted(np.arange(len(tokens) + 1))
    bounds = np.cumsum([0, *map(len, sequences)])
    return Example(labelled.site, bounds, [tags[token] for token in tokens], firsts, codes)


def choose_features(examples: list[Example], min_sites: int) -> tuple[Integers, Scores]:
    """The sorted codes to keep, and how often each occurs.

    A word, affix or style must be used by ``min_sites`` sites, so that no rare name is stored.
    """
    by_site: dict[str, list[Integers]] = {}
    for example in examples:
        by_site.setdefault(example.site, []).append(example.codes)
    seen = [np.unique(np.concatenate(codes), return_counts=True) for codes in by_site.values()]
    codes, places = np.unique(np.concatenate([codes for codes, _ in seen]), return_inverse=True)
    counts = np.bincount(places, np.concatenate([counts for _, counts in seen]))
    is_open = np.array([parts_of(template)[0].column in OPEN_COLUMNS for template in TEMPLATES])
    needed = np.where(is_open[template_numbers(codes)], min_sites, min(min_sites, 2))
    kept = (np.bincount(places) >= needed) & ~_reads_nothing(codes)
    return codes[kept], counts[kept].astype(np.float32)


def _reads_nothing(codes: Integers) -> NDArray[np.bool_]:
    """Number 0 is also what every unknown word gets when tagging, so it can have no weight."""
    is_learnt = np.zeros((len(TEMPLATES), 3), bool)
    for number, template in enumerate(TEMPLATES):
        for place, part in enumerate(parts_of(template)):
            is_learnt[number, place] = part.column in LEARNT_COLUMNS
    is_nothing = is_learnt[template_numbers(codes)] & (decode_keys(codes, 3) == 0)
    return np.asarray(is_nothing.any(axis=1))


def find_features(example: Example, codes: Integers) -> tuple[Indices, Indices]:
    """The example's features as places in ``codes``, and where each token's features start."""
    places = np.minimum(codes.searchsorted(example.codes), len(codes) - 1)
    is_known = codes[places] == example.codes
    return places[is_known], np.append(0, is_known.cumsum())[example.firsts]


def build_model(
    encoder: Encoder,
    labels: list[str],
    transitions: Scores,
    features: tuple[Integers, Scores],
    weights: Scores,
) -> Model:
    """Split the weights by template, and keep only the values that some weight uses."""
    is_used = weights.any(axis=1)
    codes, counts, weights = features[0][is_used], features[1][is_used], weights[is_used]
    tables = []
    uses: dict[str, list[NDArray[np.int32]]] = {name: [] for name in LEARNT_COLUMNS}
    for number, template in enumerate(TEMPLATES):
        rows, parts = template_numbers(codes) == number, parts_of(template)
        keys = decode_keys(codes[rows], len(parts)).astype(np.int32)
        tables.append(Table(template, keys, weights[rows], counts[rows]))
        for part, numbers in zip(parts, keys.T, strict=True):
            uses.get(part.column, []).append(numbers)
    values = {}
    for column, views in uses.items():
        used = np.unique(np.concatenate([[0], *views]))
        known = list(encoder.vocabularies[column])
        values[column] = [known[number - 1] for number in used[1:].tolist()]
        for numbers in views:
            numbers[:] = used.searchsorted(numbers)
    return Model(labels, transitions, tables, values, encoder.lexicon, encoder.feature_words)
