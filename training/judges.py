"""Train the judges on what the CRF finds on sites that it has not seen."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from scrapy_webstruct.contacts.forest import Forest, Row
from scrapy_webstruct.contacts.grouping import Group
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention, key_of
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.model.projection import project
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page
from training.matching import Record, agree, records_with

Lessons = list[tuple[Row, bool | None]]

_DEPTH = 4
_TOTAL_RATE = 11
_SMALLEST_LEAF = 15
_SHARE_OF_FEATURES = 0.3
# No page teaches more than this many rows' worth, so that long lists do not drown the rest.
_MOST_WEIGHT_OF_PAGE = 100


class Case:
    """A labelled page with the spans that a CRF gave it."""

    def __init__(
        self, whole: Page, records: Sequence[Record], model: Model, weight: float = 1
    ) -> None:
        self.model, self.weight = model, weight
        self.records = records
        page = Page(whole.html, whole.url, abridged=True)
        self.reading = Reading(page, model.tag(page), model.lexicon)
        projection = project(whole, records)
        self._placed = list(zip(projection.spans, projection.records, strict=True))
        names = Counter(name for record in records for name in record.get("ORG", ()))
        is_directory = len(names) > 1 and max(names.values()) == 1
        self.owner = None if is_directory or not names else names.most_common(1)[0][0]
        self.are_values = self._judge_candidates()

    def _judge_candidates(self) -> list[bool | None]:
        """A text that is nearly a value counts as one, unless another there is exactly that."""
        labelled = {(k, key_of(v)) for r in self.records for k, values in r.items() for v in values}
        right = [mention for mention in self.reading.candidates if self.numbers(mention)]
        exact = [mention for mention in right if (mention.type, mention.key) in labelled]
        kept = {
            mention
            for mention in right
            if mention.type in CHANNELS
            or mention in exact
            or not any(_overlap(mention, m) for m in exact)
        }
        return [mention in kept for mention in self.reading.candidates]

    def numbers(self, mention: Mention) -> set[int]:
        """The records of a mention. A role or town that many share is told by where it stands."""
        by_value = records_with(mention, self.records)
        if mention.type in ("TEL", "FAX", "EMAIL", "PER", "STREET", "HOURS") and len(by_value) < 2:
            return by_value
        by_place = {
            number
            for span, numbers in self._placed
            if span.start < mention.end and mention.start < span.end and span.type == mention.type
            for number in numbers
        }
        if by_value & by_place or mention.type in ("CITY", "STATE", "COUNTRY", "FUNC", "SUBJ"):
            return by_value & by_place
        return by_value

    def main_records(self, group: Group) -> set[int]:
        votes = Counter(number for mention in group.mentions for number in self.numbers(mention))
        return {number for number, count in votes.items() if count == max(votes.values())}


def train_judges(cases: list[Case]) -> dict[str, Any]:
    """Each judge learns from what those before it let through."""
    stored: dict[str, Any] = {}
    readings = [case.reading for case in cases]

    def teach(
        name: str, rows: list[list[Row]], answers: list[list[bool | None]], trees: int
    ) -> Forest:
        lessons = [list(zip(*pair, strict=True)) for pair in zip(rows, answers, strict=True)]
        stored[name] = _fit(lessons, [case.weight for case in cases], trees)
        return Forest(stored[name])

    rows = [reading.ask_owner() for reading in readings]
    judge = teach("owner", rows, [_are_owner(case) for case in cases], 120)
    for reading, of_page in zip(readings, rows, strict=True):
        reading.choose_owner(judge, of_page)

    rows = [reading.ask_contenders() for reading in readings]
    judge = teach("contender", rows, [case.are_values for case in cases], 70)
    for reading, of_page in zip(readings, rows, strict=True):
        reading.choose_contenders(judge, of_page)

    rows = [reading.ask_values() for reading in readings]
    answers = [[case.are_values[place] for place in case.reading.contenders] for case in cases]
    judge = teach("value", rows, answers, 250)
    for reading, of_page in zip(readings, rows, strict=True):
        reading.choose_values(judge, of_page)

    rows = [reading.ask_links() for reading in readings]
    answers = [_together(list(pairwise(map(c.numbers, c.reading.values)))) for c in cases]
    judge = teach("link", rows, answers, 150)
    for reading, of_page in zip(readings, rows, strict=True):
        reading.link(judge, of_page)

    rows = [reading.ask_pairs() for reading in readings]
    teach("pair", rows, [_are_one_record(case) for case in cases], 150)
    return stored


def _overlap(one: Mention, other: Mention) -> bool:
    return one.type == other.type and one.start < other.end and other.start < one.end


def _are_owner(case: Case) -> list[bool | None]:
    names = case.reading.names
    if not case.records:
        return [None] * len(names)
    return [bool(case.owner and agree("ORG", name.best.text, case.owner)) for name in names]


def _are_one_record(case: Case) -> list[bool | None]:
    numbers = [case.main_records(group) for group in case.reading.groups]
    return _together([(numbers[a], numbers[b]) for a, b in case.reading.pairs])


def _together(pairs: list[tuple[set[int], set[int]]]) -> list[bool | None]:
    return [bool(one & other) if one and other else None for one, other in pairs]


def _fit(pages: list[Lessons], of_pages: list[float], trees: int) -> dict[str, Any]:
    known = [[lesson for lesson in page if lesson[1] is not None] for page in pages]
    weights = [
        weight * min(1, _MOST_WEIGHT_OF_PAGE / len(page))
        for page, weight in zip(known, of_pages, strict=True)
        for _ in page
    ]
    rows, answers = zip(*(lesson for page in known for lesson in page), strict=True)
    model = HistGradientBoostingClassifier(
        learning_rate=_TOTAL_RATE / trees,
        max_bins=63,
        max_iter=trees,
        max_depth=_DEPTH,
        min_samples_leaf=_SMALLEST_LEAF,
        l2_regularization=3,
        max_features=_SHARE_OF_FEATURES,
        early_stopping=False,
        random_state=0,
    ).fit(np.array(rows, np.float32), answers, sample_weight=weights)
    stored = _export(model)
    expected = model.predict_proba(np.array(rows, np.float32))[:, 1]
    if np.mean(np.abs(Forest(stored).probabilities(rows) - expected)) > 0.001:
        raise RuntimeError("scikit-learn has changed how it stores its trees")
    return stored


def _export(model: Any) -> dict[str, Any]:
    """Fill each tree up to the full depth; a leaf above it is repeated below."""
    features, limits, leaves = [], [], []
    for (tree,) in model._predictors:
        level, inner = [tree.nodes[0]], []
        for _ in range(_DEPTH):
            inner += level
            level = [
                n if n["is_leaf"] else tree.nodes[n[side]]
                for n in level
                for side in ("left", "right")
            ]
        features.append([int(node["feature_idx"]) for node in inner])
        limits.append([_single(node["num_threshold"]) for node in inner])
        leaves.append([round(float(node["value"]), 4) for node in level])
    bias = round(float(model._baseline_prediction[0, 0]), 4)
    return {"bias": bias, "features": features, "limits": limits, "leaves": leaves}


def _single(limit: float) -> float:
    """The shortest spelling of the last single-precision number that is not over a limit."""
    single = np.float32(limit)
    return float(str(single if float(single) <= limit else np.nextafter(single, -np.inf)))
