"""How likely a link's page is to give each thing that a row needs: a logistic model for each."""

import json
from collections.abc import Iterable
from functools import cache
from math import exp
from pathlib import Path

BUNDLED_LINK_WEIGHTS = Path(__file__).with_name("link_weights.json")

# Each need is named after the field of a contact that meets it.
NEEDS = ("organization", "phones", "emails", "street", "hours", "person")

LinkWeights = dict[str, list[float]]  # by feature, in the order of NEEDS


@cache
def bundled_link_weights() -> LinkWeights:
    stored = json.loads(BUNDLED_LINK_WEIGHTS.read_bytes())
    if tuple(stored["needs"]) != NEEDS:
        raise ValueError(f"{BUNDLED_LINK_WEIGHTS} is out of date")
    return dict(stored["weights"])


def chances(features: Iterable[str], weights: LinkWeights) -> dict[str, float]:
    rows = (weights[name] for name in sorted(features) if name in weights)
    scores = map(sum, zip(*rows, strict=True))
    return {need: 1 / (1 + exp(-score)) for need, score in zip(NEEDS, scores, strict=True)}
