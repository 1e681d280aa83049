"""Choose the text worth tagging, with a tiny network that reads five segments at a time."""

import json
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from scrapy_webstruct.model.products import product
from scrapy_webstruct.model.segments import Segments
from scrapy_webstruct.model.spans import Tagging
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.arrays import Indices, Scores
from scrapy_webstruct.page.tokens import Page

BUNDLED_SKIMMER = Path(__file__).with_name("skimmer.json")

REACH = 2  # segments on each side
# A segment is worth its probability of an entity and, as their context, a share of its neighbours'.
_SHARE_OF_NEXT, _SHARE_OF_SECOND = 0.3, 0.1
# It stays if that is more than it costs.
_COST_OF_TOKEN = 0.025 / 3
_COST_OF_SEGMENT = 2 * _COST_OF_TOKEN


class Skimmer:
    """One hidden layer; ``first`` has weights for each place in the window, column and unit."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.first = np.hstack([np.array(of_place, np.float32) for of_place in stored["first"]])
        self.first_bias = np.array(stored["first_bias"], np.float32)
        self.second = np.array(stored["second"], np.float32)[:, None]
        self.second_bias = float(stored["second_bias"])

    def probabilities(self, table: Scores) -> Scores:
        """That each of (segments,) holds a part of an entity, from (segments, columns)."""
        terms = product(table, self.first).reshape(len(table), 2 * REACH + 1, -1)
        hidden = terms[:, REACH] + self.first_bias
        for step in range(1, REACH + 1):
            hidden[step:] += terms[:-step, REACH - step]
            hidden[:-step] += terms[step:, REACH + step]
        odds = product(np.maximum(hidden, 0), self.second)[:, 0] + self.second_bias
        probabilities: Scores = (1 + np.tanh(odds / 2)) / 2  # the logistic curve, without overflow
        return probabilities


@cache
def bundled_skimmer() -> Skimmer:
    return Skimmer(json.loads(BUNDLED_SKIMMER.read_bytes()))


class Skim(NamedTuple):
    segments: Segments
    probabilities: Scores


_skims: WeakKeyDictionary[Page, Skim] = WeakKeyDictionary()


def skim_page(page: Page, lexicon: dict[str, int]) -> Skim:
    """For a page with tokens. The add-on's first look and the reading after it share one."""
    if page not in _skims or _skims[page].segments.lexicon is not lexicon:
        segments = Segments(page, lexicon)
        _skims[page] = Skim(segments, bundled_skimmer().probabilities(segments.table))
    return _skims[page]


def tag_skimmed(model: Model, page: Page) -> Tagging:
    """Tag a part of the page; the other tokens have no probability of any type."""
    kept = tokens_worth_tagging(page, model.lexicon)
    tagging = model.tag(page.part(kept))
    probabilities = np.zeros((len(page.starts), len(tagging.types)), np.float32)
    probabilities[kept] = tagging.probabilities
    return Tagging(tagging.spans, tagging.types, probabilities)


def tokens_worth_tagging(page: Page, lexicon: dict[str, int]) -> Indices:
    """The first line, names and what the segments are sure of stay whatever the network says."""
    if not len(page.starts):
        return np.zeros(0, np.intp)
    segments, of_segments = skim_page(page, lexicon)
    probabilities = np.zeros(len(segments.table) + 4, np.float32)
    probabilities[2:-2] = of_segments
    worth = (
        probabilities[2:-2]
        + _SHARE_OF_NEXT * np.maximum(probabilities[1:-3], probabilities[3:-1])
        + _SHARE_OF_SECOND * np.maximum(probabilities[:-4], probabilities[4:])
    )
    costs = _COST_OF_SEGMENT + _COST_OF_TOKEN * np.bincount(segments.of_token)
    is_kept = (worth > costs) | segments.is_sure | segments.has_name | (segments.lines == 0)
    is_kept[1:] |= segments.is_sure[:-1]
    is_kept[:-1] |= segments.is_sure[1:]
    kept: Indices = is_kept[segments.of_token].nonzero()[0]
    return kept
