"""The file of ``--changes``: what a site says now that it did not say before."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, LIST_SEPARATOR, Contact
from scrapy_webstruct.exports.files import write_rows
from scrapy_webstruct.exports.table import our_headings
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site.people import Person
from scrapy_webstruct.site.person_names import name_of
from scrapy_webstruct.site.reports import EXCLUDED, FAILURES, FOUND, SiteReport, contacts_among
from scrapy_webstruct.site.row import site_name
from scrapy_webstruct.values.characters import fold

# The cells of a group are chosen together.
_GROUPS = (
    ("organization",),
    ("email",),
    ("phone",),
    (*ADDRESS_FIELDS, "country"),
    ("opening_hours",),
    ("hours",),
    ("vat_id",),
)
_LISTS = ("other_emails", "other_phones", "social")
_OF_PERSON = {"job_title": "job_title", "person_email": "email", "person_phone": "phone"}
_NO_DETAILS = ("url", "site", "confidence", "evidence")


class Change(NamedTuple):
    site: str
    field: str
    old: str
    new: str


def write_changes(path: Path, site_list: SiteList, changes: Iterable[list[Change]]) -> int:
    """``changes`` has a list for each row of the list. Gives the number of rows written."""
    rows = (
        [*cells, *change]
        for cells, of_row in zip(site_list.rows, changes, strict=True)
        for change in of_row
    )
    header = [*site_list.header, *our_headings(Change._fields, site_list.header)]
    return write_rows(path, "changes", header, rows, site_list)


def changes_between(old: SiteReport, new: SiteReport) -> list[Change]:
    if new.status in FAILURES or old.reason == EXCLUDED:
        return []
    if old.status in FAILURES and new.status != FOUND:
        return []
    was, now = site_name(old.outcome()), site_name(new.outcome())
    cells = [("status", old.status, new.status)]
    if was and now and was != now:
        cells.append(("final_url", old.final_url, new.final_url))
    details = [("contact_form_url", old.contact_form_url, new.contact_form_url)]
    if _records(old) != _records(new):
        details = [*_cell_changes(old, new), *details, *_people_changes(old, new)]
    if old.is_incomplete and not old.setback and old.reason != new.reason:
        # What is new may have been on the lost pages all along.
        details = [(field, before, after) for field, before, after in details if before]
        details = [each for each in details if not _only_grew(*each)]
    site = now or was or new.key
    return [Change(site, *cell) for cell in [*cells, *details] if cell[1] != cell[2]]


def _cell_changes(old: SiteReport, new: SiteReport) -> Iterator[tuple[str, str, str]]:
    """Another choice among values that the site had and still has is no change."""
    before, after = _cells(old), _cells(new)
    had, has = set[str]().union(*_records(old)), set[str]().union(*_records(new))
    came_or_went = had ^ has
    for group in _GROUPS:
        if group == ("hours",) and (before["opening_hours"] or after["opening_hours"]):
            continue
        differing = [name for name in group if _key(before[name]) != _key(after[name])]
        if any(_key(row[name]) in came_or_went for name in differing for row in (before, after)):
            yield from ((name, before[name], after[name]) for name in differing)
    for name in _LISTS:
        one, other = (_listed(row[name]) for row in (before, after))
        if (one ^ other) & came_or_went:
            yield name, before[name], after[name]


def _people_changes(old: SiteReport, new: SiteReport) -> Iterator[tuple[str, str, str]]:
    before, after = _people(old), _people(new)
    for key, person in (before | after).items():
        name = person.contact.person or ""
        if key not in after:
            yield "person", name, ""
        elif key not in before:
            yield "person", "", name
        else:
            rows = before[key].row(), person.row()
            if _values(before[key].contact) == _values(person.contact):
                continue
            for field, column in _OF_PERSON.items():
                was, now = (str(row[column]) for row in rows)
                if _key(was) != _key(now):
                    yield field, was and f"{name}: {was}", now and f"{name}: {now}"


def _people(report: SiteReport) -> dict[tuple[str, ...], Person]:
    """By their names without titles. Of namesakes, always the same one stands for all."""
    people = sorted(report.outcome().people(), key=lambda it: sorted(_values(it.contact)))
    names = (name_of(person.contact) for person in people)
    keys = (tuple(sorted(fold(f"{it.first_names} {it.family}").split())) for it in names)
    return dict(zip(keys, people, strict=True))


def _only_grew(field: str, old: str, new: str) -> bool:
    return field in _LISTS and _listed(old) <= _listed(new)


def _cells(report: SiteReport) -> dict[str, str]:
    return {name: str(value) for name, value in report.outcome().row().items()}


def _records(report: SiteReport) -> set[frozenset[str]]:
    return set(map(_values, contacts_among(report.records)))


def _values(contact: Contact) -> frozenset[str]:
    texts: list[str] = []
    for name, value in vars(contact).items():
        if name in _NO_DETAILS or not value:
            continue
        if isinstance(value, Mapping):
            texts += (text for of_kind in value.values() for text in of_kind)
        else:
            texts += [value] if isinstance(value, str) else value
    return frozenset(map(_key, texts))


def _listed(cell: str) -> set[str]:
    return set(map(_key, filter(None, cell.split(LIST_SEPARATOR))))


def _key(text: str) -> str:
    return " ".join(text.casefold().split())
