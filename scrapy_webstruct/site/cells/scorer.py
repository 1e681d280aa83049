"""A logistic model for each cell: the probability that a user would accept a value there."""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.contacts.judges.features import Table
from scrapy_webstruct.contacts.judges.panel import check_names
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.features import FEATURES
from scrapy_webstruct.site.sightings import is_confirmed

BUNDLED_WEIGHTS = Path(__file__).with_name("weights.json")

Weights = dict[str, dict[str, float]]  # by cell and feature

# A stranger's detail is worse than an empty cell; a poor name is seldom a stranger's.
LEAST_PROBABILITY = {"organization": 0.15, "place": 0.2, "phone": 0.2, "email": 0.15}


class Choice(NamedTuple):
    candidate: Candidate
    probability: float


def feature_names(cell: str) -> list[str]:
    return [name for features in FEATURES[cell] for name in features.names]


def describe(cell: str, candidates: list[Candidate]) -> Table:
    return np.concatenate([features.table(candidates) for features in FEATURES[cell]], axis=1)


def score(cell: str, candidates: list[Candidate], weights: Weights | None = None) -> Scores:
    """Log-odds, with what an adapted model has added to them; the shape is (candidates,)."""
    vector = np.fromiter((weights or bundled_weights())[cell].values(), np.float32)
    log_odds: Scores = np.add.reduce(describe(cell, candidates) * vector, axis=1)
    for number, candidate in enumerate(candidates):
        total = sum([proof.get("preference", 0) for proof in candidate.proofs])
        if total and not is_strangers(candidate):
            log_odds[number] += total / len(candidate.proofs)
    return log_odds


def is_strangers(candidate: Candidate) -> bool:
    """No preference, such as for mobile numbers, brings another firm's into the row."""
    site, record = candidate.site, candidate.record
    return site.is_other_firm(record) or site.has_only_foreign_mailboxes(record)


def choose(cell: str, candidates: list[Candidate], weights: Weights | None = None) -> Choice | None:
    """The likeliest, if it is likely enough. What a user has confirmed is never too unlikely."""
    if not candidates:
        return None
    log_odds = score(cell, candidates, weights)
    best = candidates[log_odds.argmax()]
    probability = float(1 + np.tanh(log_odds.max() / 2)) / 2
    if probability >= LEAST_PROBABILITY[cell] or is_confirmed(best.proofs):
        return Choice(best, probability)
    return None


@cache
def bundled_weights() -> Weights:
    weights: Weights = json.loads(BUNDLED_WEIGHTS.read_bytes())
    for cell in FEATURES:
        check_names(f"the {cell} cell's scorer", list(weights[cell]), feature_names(cell), "cells")
    return weights
