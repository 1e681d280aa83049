"""Compare what a model makes of held-out pages and sites with what users accepted."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.contacts.lessons.cells import add_preferences
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.tagger import Lessons, Model
from scrapy_webstruct.model.training.evaluation import Score, evaluate
from scrapy_webstruct.review.teaching.accepted import COLUMNS_OF_CELL, AcceptedSite, grouped_values
from scrapy_webstruct.site.reports import FOUND, Record, contacts_among
from scrapy_webstruct.site.row import SiteOutcome, summarize

ROWS, GROUPING = "rows", "grouping"


@dataclass
class Tally:
    """By cell, and for ``ROWS``, which have all four right, and ``GROUPING``, of values."""

    right: Counter[str] = field(default_factory=Counter)
    total: Counter[str] = field(default_factory=Counter)

    def add(self, accepted: AcceptedSite, contacts: list[Contact]) -> None:
        row = summarize(SiteOutcome(FOUND, contacts=contacts))
        cells = {
            cell: _keys(row, columns) == _keys(accepted.row, columns)
            for cell, columns in COLUMNS_OF_CELL.items()
        }
        for name, is_right in (cells | {ROWS: all(cells.values())}).items():
            self.right[name] += is_right
            self.total[name] += 1
        wanted = [set(grouped_values(contact)) for contact in contacts_among(accepted.corrected)]
        self.right[GROUPING] += _in_right_record(
            wanted, [set(grouped_values(it)) for it in contacts]
        )
        self.total[GROUPING] += sum(map(len, wanted))


def as_preferred(site: AcceptedSite, lessons: Lessons) -> list[Record]:
    """Without its pages, a site can only have its row chosen anew."""
    found = deepcopy(site.found)
    add_preferences(contacts_among(found), None, lessons)
    return found


def compare_rows(before: Tally, after: Tally) -> list[dict[str, Any]]:
    return [
        {"name": name, "total": total, "before": before.right[name], "after": after.right[name]}
        for name, total in before.total.items()
        if total
    ]


def compare_labels(base: Model, trial: Model, pages: list[LabelledPage]) -> list[dict[str, Any]]:
    """F1 for each type, and last in total, whose type is empty."""
    before, after = evaluate(base, pages), evaluate(trial, pages)
    pairs = {
        kind: (before.by_type.get(kind, Score()), after.by_type.get(kind, Score()))
        for kind in sorted(before.by_type | after.by_type)
    }
    return [
        {"type": kind, "labels": new.right + new.missed, "before": old.f1, "after": new.f1}
        for kind, (old, new) in (pairs | {"": (before.total, after.total)}).items()
    ]


def _keys(row: Mapping[str, object], columns: tuple[str, ...]) -> list[str]:
    return [key_of(str(row[column])) for column in columns]


def _in_right_record(wanted: list[set[tuple[str, str]]], found: list[set[tuple[str, str]]]) -> int:
    """Records are paired one to one, those with the most values in common first."""
    holders = defaultdict(list)
    for number, values in enumerate(found):
        for value in values:
            holders[value].append(number)
    overlaps = Counter(
        (a, b) for a, values in enumerate(wanted) for v in values for b in holders[v]
    )
    right, taken = 0, set()
    for (a, b), overlap in sorted(overlaps.items(), key=lambda item: (-item[1], item[0])):
        if ("wanted", a) not in taken and ("found", b) not in taken:
            taken |= {("wanted", a), ("found", b)}
            right += overlap
    return right
