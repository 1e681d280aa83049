"""Compare what a model makes of accepted sites with what users accepted."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from scrapy_webstruct.contacts.items import CHANNEL_FIELDS, Contact
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.site.reports import FOUND, contacts_among
from scrapy_webstruct.site.row import SiteOutcome, summarize

ROWS, GROUPING = "rows", "grouping"
COLUMNS_OF_CELL = {
    "organization": ("organization",),
    "address": ("street", "city", "postcode"),
    "phone": ("phone",),
    "email": ("email",),
}

_GROUPED_TEXTS = ("person", "job_title", "department", "street")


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
        wanted = [set(_values(contact)) for contact in contacts_among(accepted.corrected)]
        self.right[GROUPING] += _in_right_record(wanted, [set(_values(it)) for it in contacts])
        self.total[GROUPING] += sum(map(len, wanted))


def _keys(row: Mapping[str, object], columns: tuple[str, ...]) -> list[str]:
    return [key_of(str(row[column])) for column in columns]


def _values(contact: Contact) -> Iterator[tuple[str, str]]:
    for name in _GROUPED_TEXTS:
        yield from [(name, key_of(text))] if (text := getattr(contact, name)) else ()
    yield from ((name, value) for name in CHANNEL_FIELDS for value in getattr(contact, name))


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
