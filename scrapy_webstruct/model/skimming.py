"""Choose the text worth tagging, with a tiny network that reads five segments at a time."""

import json
from functools import cache
from math import log
from pathlib import Path
from typing import Any

import numpy as np

from scrapy_webstruct.model.segments import Segments
from scrapy_webstruct.model.spans import Tagging
from scrapy_webstruct.model.sweeping import Scores
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.arrays import Indices
from scrapy_webstruct.page.tokens import Page

BUNDLED_SKIMMER = Path(__file__).with_name("skimmer.json")

REACH = 2  # segments on each side
# With this chance of an entity a segment stays: alone, with one on each side, and with two.
_LEAST_CHANCES = (0.02, 0.1, 0.3)
_ALONE, _WITH_ONE, _WITH_TWO = (log(chance / (1 - chance)) for chance in _LEAST_CHANCES)


class Skimmer:
    """One hidden layer; ``first`` has weights for each place in the window, column and unit."""

    def __init__(self, stored: dict[str, Any]) -> None:
        self.first = np.vstack([np.array(of_place, np.float32).T for of_place in stored["first"]])
        self.first_bias = np.array(stored["first_bias"], np.float32)[:, None]
        self.second = np.array(stored["second"], np.float32)
        self.second_bias = float(stored["second_bias"])

    def log_odds(self, table: Scores) -> Scores:
        """That each segment holds a part of an entity."""
        terms = self.first.dot(table.T).reshape(2 * REACH + 1, len(self.second), -1)
        hidden = terms[REACH] + self.first_bias
        for step in range(1, REACH + 1):
            hidden[:, step:] += terms[REACH - step, :, :-step]
            hidden[:, :-step] += terms[REACH + step, :, step:]
        odds: Scores = self.second.dot(np.maximum(hidden, 0)) + self.second_bias
        return odds


@cache
def bundled_skimmer() -> Skimmer:
    return Skimmer(json.loads(BUNDLED_SKIMMER.read_bytes()))


def tag_skimmed(model: Model, page: Page) -> Tagging:
    """Tag a part of the page; the other tokens have no chance of any type."""
    kept = tokens_worth_tagging(page, model.lexicon)
    tagging = model.tag(page.part(kept))
    chances = np.zeros((len(page.starts), len(tagging.types)), np.float32)
    chances[kept] = tagging.chances
    return Tagging(tagging.spans, tagging.types, chances)


def tokens_worth_tagging(page: Page, lexicon: dict[str, int]) -> Indices:
    """The first line, towns and what the segments are sure of stay whatever the network says."""
    if not len(page.starts):
        return np.zeros(0, np.intp)
    segments = Segments(page, lexicon)
    odds = bundled_skimmer().log_odds(segments.table)
    is_kept = (odds > _ALONE) | segments.is_sure | segments.has_town | (segments.lines == 0)
    for reach, is_likely in ((1, (odds > _WITH_ONE) | segments.is_sure), (2, odds > _WITH_TWO)):
        is_kept[reach:] |= is_likely[:-reach]
        is_kept[:-reach] |= is_likely[reach:]
    kept: Indices = is_kept[segments.of_token].nonzero()[0]
    return kept
