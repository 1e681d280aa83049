"""What a job or a shared list leaves out: ``--no-people`` and ``--exclude``, as they are stored."""

import json
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.privacy import (
    Exclusions,
    personal_mobiles,
    without_people,
    without_phones,
)
from scrapy_webstruct.site.reports import BLOCKED, EXCLUDED, Record, SiteReport, contacts_among


@dataclass(frozen=True)
class Omissions:
    """``files`` has the entries of each file of exclusions, by its path."""

    no_people: bool = False
    files: dict[str, Exclusions] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return self.no_people or bool(self.exclusions)

    def __or__(self, other: Self) -> Self:
        """All that either leaves out."""
        files = {
            path: self.files.get(path, Exclusions()) | other.files.get(path, Exclusions())
            for path in self.files | other.files
        }
        return replace(self, no_people=self.no_people or other.no_people, files=files)

    @cached_property
    def exclusions(self) -> Exclusions:
        joined = Exclusions()
        for exclusions in self.files.values():
            joined |= exclusions
        return joined

    def covers(self, other: Self) -> bool:
        joined = self | other
        return (joined.no_people, joined.exclusions) == (self.no_people, self.exclusions)

    def of_record(self, record: Record) -> Record | None:
        """What is left of it."""
        if not isinstance(record, Contact):
            texts = [text for texts in record.entities.values() for text in texts]
            is_excluded = self.exclusions.blocks_url(record.url or "") or self.shown_in(texts)
            return None if is_excluded else record
        contact = without_people(record) if self.no_people else record
        return self.exclusions.apply(contact) if contact and self.exclusions else contact

    def of_report(self, report: SiteReport) -> SiteReport:
        """What is left of it. A page cannot be cleared of a name, so its pages go whole."""
        if not self:
            return report
        if any(map(self.exclusions.blocks_url, (report.key, report.final_url))):
            return SiteReport(report.key, BLOCKED, EXCLUDED)
        mobiles = personal_mobiles(contacts_among(report.records)) if self.no_people else set()
        kept = (
            without_mobiles(record, mobiles)
            for record in filter(None, map(self.of_record, report.records))
        )
        if (records := list(filter(None, kept))) != report.records:
            report = replace(report.with_records(records), kept_pages=[])
        if self.exclusions.blocks_url(report.contact_form_url):
            report = replace(report, contact_form_url="")
        return report

    def forbid_pages(self, pages: Iterable[tuple[str, str]]) -> bool:
        """Whether any of these pages, each a URL and its source, may show what is left out."""
        return bool(self) and any(
            self.no_people or self.exclusions.blocks_url(url) or self.shown_in([html])
            for url, html in pages
        )

    def forbid_texts(self, texts: Iterable[str]) -> bool:
        """Whether any of these values and URLs may be something that is left out."""
        return self.forbid_pages((text if "://" in text else "", text) for text in texts)

    def shown_in(self, texts: Iterable[str]) -> bool:
        return any(map(self.exclusions.has_mailbox_in, texts))

    def to_json(self) -> str:
        files = {path: vars(exclusions) for path, exclusions in self.files.items()}
        return json.dumps({"no_people": self.no_people, "files": files}, default=sorted)

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        values = json.loads(text)
        files = {
            path: Exclusions(
                {host: set(paths) for host, paths in entries["paths"].items()},
                set(entries["emails"]),
            )
            for path, entries in values["files"].items()
        }
        return cls(values["no_people"], files)


def without_mobiles(record: Record, mobiles: Collection[str]) -> Record | None:
    return without_phones(record, mobiles) if isinstance(record, Contact) else record
