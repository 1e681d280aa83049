"""A model's features by name, with their weights, for people to read."""

from collections.abc import Iterator

import numpy as np

from scrapy_webstruct.model.features.columns import SETS
from scrapy_webstruct.model.features.expansion import encode_keys, feature_codes
from scrapy_webstruct.model.features.templates import TEMPLATES, parts_of
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.tokens import Page


def named_weights(model: Model) -> Iterator[tuple[str, Scores]]:
    """Each feature of a model, with its weight for every label."""
    for table in model.tables:
        names = _names(model, table.template, table.keys.tolist())
        yield from zip(names, table.weights, strict=True)


def active_features(model: Model, page: Page) -> list[list[tuple[str, Scores]]]:
    """For each token, the model's features that it has, with their weights."""
    features: list[list[tuple[str, Scores]]] = [[] for _ in page.words]
    if not page.words:
        return features
    tokens, codes = feature_codes(page, model.encoder, np.arange(len(page.words)))
    for table in model.tables:
        known = encode_keys(TEMPLATES.index(table.template), list(table.keys.T))
        is_known, order = np.isin(codes, known), np.argsort(known)
        rows = order[known.searchsorted(codes[is_known], sorter=order)]
        names = _names(model, table.template, table.keys[rows].tolist())
        for token, name, row in zip(tokens[is_known].tolist(), names, rows.tolist(), strict=True):
            features[token].append((name, table.weights[row]))
    return features


def _names(model: Model, template: str, keys: list[list[int]]) -> list[str]:
    parts = parts_of(template)
    if members := SETS.get(parts[0].column):
        return [f"{template} has {members[bit]}" for (bit,) in keys]
    values = [["(none)", *model.encoder.vocabularies[part.column]] for part in parts]
    return [
        ", ".join(f"{p}={v[n]}" for p, v, n in zip(template.split(), values, key, strict=True))
        for key in keys
    ]
