"""Train the judges on what the CRF finds on sites that it has not seen."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.judges.judge import Judge
from scrapy_webstruct.contacts.judges.panel import FEATURE_NAMES
from scrapy_webstruct.contacts.mentions import ADDRESS_PARTS, CHANNELS, Mention, key_of
from scrapy_webstruct.contacts.reading import STEPS, Reading
from scrapy_webstruct.model.skimming import tag_skimmed
from scrapy_webstruct.model.spans import LabelledPage, Tagging
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.projection import project
from scrapy_webstruct.page.tokens import Page
from training.crf import fold_of
from training.forests import Examples, Plan, fit_judge
from training.matching import Record, agree, records_with
from training.sites import LabelledSite
from training.sources import abridged

_ADDRESS = [f"type_is:{kind}" for kind in sorted(ADDRESS_PARTS)]
PLANS = {
    "owner": Plan(160, 7),
    "contender": Plan(80, 9, [["type_is:PER"]]),
    # Names, roles and addresses err in such different ways that a forest each pays.
    "value": Plan(120, 8, [["type_is:PER"], ["type_is:FUNC"], _ADDRESS]),
    "link": Plan(120),
    "pair": Plan(150),
    "heading": Plan(100),
}
# On its own pages a judge hardly errs, and the next one would learn only to repeat it.
_CROSS_FITTED = ("contender",)
_FREELY_WORDED = ("ORG", "SUBJ", "HOURS", "COUNTRY")


class Case:
    """A labelled page with the spans that a CRF gave it."""

    def __init__(
        self,
        labelled: LabelledPage,
        records: Sequence[Record],
        model: Model,
        weight: float = 1,
        *,
        skimmed: bool = True,
        hidden: Collection[str] = (),
    ) -> None:
        self.site, self.records, self.model, self.weight = labelled.site, records, model, weight
        page = abridged(labelled).page
        tagging = tag_skimmed(model, page) if skimmed else model.tag(page)
        tagging = _without(tagging, hidden)
        self.reading = Reading(page, tagging, model.lexicon)
        projection = project(labelled.page, records)
        self._placed = list(zip(projection.spans, projection.records, strict=True))
        names = Counter(name for record in records for name in record.get("ORG", ()))
        is_directory = len(names) > 1 and max(names.values()) == 1
        self.owners = [] if is_directory else [name for name, _ in names.most_common(1)]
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


class FurtherPage(Case):
    """A page that adds nothing to its labelled site: what the site's labels lack is no value."""

    def __init__(self, site: LabelledSite, path: str, model: Model, weight: float) -> None:
        page = Page(site.html[path], site.url_of(path))
        super().__init__(LabelledPage(path, site.site, page, []), [], model, weight)
        self.owners = site.row.get("organization", [])
        self.are_values = [_is_among(m, site.records) for m in self.reading.candidates]


def _without(tagging: Tagging, types: Collection[str]) -> Tagging:
    """As if the CRF had missed all entities of these types."""
    is_kept = [kind not in types for kind in tagging.types]
    spans = [span for span in tagging.spans if span.type not in types]
    return Tagging(spans, tagging.types, tagging.probabilities * np.array(is_kept, np.float32))


def _is_among(mention: Mention, records: Sequence[Record]) -> bool | None:
    """None where another page may just have worded it differently."""
    keys = [key_of(text) for record in records for text in record.get(mention.type, ())]
    if mention.type in _FREELY_WORDED:
        return None
    if mention.type in CHANNELS:
        return bool(records_with(mention, records))
    if mention.key in keys:
        return True if mention.type in ("PER", "STREET", "ZIPCODE") else None
    return None if any(mention.key in key or key in mention.key for key in keys) else False


def train_judges(cases: list[Case]) -> dict[str, Any]:
    """Each judge learns from what those before it let through."""
    stored: dict[str, Any] = {}
    for name, (ask, take) in STEPS.items():
        pages = [Examples(ask(case.reading), _ANSWERS[name](case), case.weight) for case in cases]
        stored[name] = fit_judge(pages, FEATURE_NAMES[name], PLANS[name])
        folds = [fold_of(case.site) for case in cases]
        judges = dict.fromkeys(folds, Judge(stored[name]))
        if name in _CROSS_FITTED:
            judges = {fold: _judge_without(fold, name, pages, folds) for fold in judges}
        for case, page, fold in zip(cases, pages, folds, strict=True):
            take(case.reading, judges[fold].probabilities(page.table))
    return stored


def _judge_without(fold: int, name: str, pages: list[Examples], folds: list[int]) -> Judge:
    others = [page for page, its_fold in zip(pages, folds, strict=True) if its_fold != fold]
    return Judge(fit_judge(others, FEATURE_NAMES[name], PLANS[name]))


def _overlap(one: Mention, other: Mention) -> bool:
    return one.type == other.type and one.start < other.end and other.start < one.end


def _are_owner(case: Case) -> list[bool | None]:
    names = case.reading.names
    if not case.records and not case.owners:
        return [None] * len(names)
    return [any(agree("ORG", name.best.text, owner) for owner in case.owners) for name in names]


def _are_contenders_values(case: Case) -> list[bool | None]:
    return [case.are_values[place] for place in case.reading.contenders]


def _are_linked(case: Case) -> list[bool | None]:
    return _together(list(pairwise(map(case.numbers, case.reading.values))))


def _are_one_record(case: Case) -> list[bool | None]:
    numbers = [case.main_records(group) for group in case.reading.groups]
    return _together([(numbers[a], numbers[b]) for a, b in case.reading.pairs])


def _are_headings(case: Case) -> list[bool | None]:
    if not case.records:
        return [None] * len(case.reading.headings)
    return [bool(records_with(heading.mention, case.records)) for heading in case.reading.headings]


def _together(pairs: list[tuple[set[int], set[int]]]) -> list[bool | None]:
    return [bool(one & other) if one and other else None for one, other in pairs]


_ANSWERS: dict[str, Callable[[Case], list[bool | None]]] = {
    "owner": _are_owner,
    "contender": lambda case: case.are_values,
    "value": _are_contenders_values,
    "link": _are_linked,
    "pair": _are_one_record,
    "heading": _are_headings,
}
