"""What users have accepted, and its split for a trial."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from scrapy_webstruct.contacts.items import CHANNEL_FIELDS, Contact
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.evaluation import held_out
from scrapy_webstruct.site.reports import Record, contacts_among

COLUMNS_OF_CELL = {
    "organization": ("organization",),
    "address": ("street", "city", "postcode"),
    "phone": ("phone",),
    "email": ("email",),
}

_GROUPED_TEXTS = ("person", "job_title", "department", "street")


class AcceptedSite(NamedTuple):
    """A site as the crawl found it, and as it was accepted. ``pages`` has the kept HTML by URL."""

    site: str
    pages: dict[str, str]
    found: list[Record]
    corrected: list[Record]
    found_row: dict[str, object]
    row: dict[str, object]

    @property
    def is_corrected(self) -> bool:
        columns = chain(*COLUMNS_OF_CELL.values())
        is_same_row = all(self.row[name] == self.found_row[name] for name in columns)
        return not is_same_row or _grouping(self.found) != _grouping(self.corrected)


class Accepted(NamedTuple):
    pages: list[LabelledPage]
    sites: list[AcceptedSite]

    @property
    def names(self) -> set[str]:
        return {page.site for page in self.pages} | {each.site for each in self.sites}

    @property
    def has_labels(self) -> bool:
        return any(page.spans for page in self.pages)

    def split(self) -> tuple["Accepted", "Accepted"]:
        """What to train on and what to score: a fifth of each kind of site is held out.

        So the trial has corrections that could be mended, and right rows that could be harmed.
        """
        labelled = {page.site for page in self.pages if page.spans}
        corrected = {each.site for each in self.sites if each.is_corrected} - labelled
        kinds = labelled, corrected, self.names - labelled - corrected
        held = {site for kind in kinds for site in held_out(kind)}
        return self._of(self.names - held), self._of(held)

    def _of(self, names: set[str]) -> "Accepted":
        pages = [page for page in self.pages if page.site in names]
        return Accepted(pages, [each for each in self.sites if each.site in names])


def _grouping(records: list[Record]) -> set[frozenset[tuple[str, str]]]:
    return {frozenset(grouped_values(contact)) for contact in contacts_among(records)}


def grouped_values(contact: Contact) -> Iterator[tuple[str, str]]:
    for name in _GROUPED_TEXTS:
        yield from [(name, key_of(text))] if (text := getattr(contact, name)) else ()
    yield from ((name, value) for name in CHANNEL_FIELDS for value in getattr(contact, name))
