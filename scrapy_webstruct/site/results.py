"""How one listed address fared, as Python callers get it."""

from dataclasses import dataclass, field
from typing import Any, Self

from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.reports import SiteReport, contacts_among


@dataclass(frozen=True)
class SiteResult:
    """``row`` has the table's columns, each of one type; ``id`` is from a spider's own list."""

    address: str
    status: str
    reason: str
    row: dict[str, Any] = field(repr=False)
    contacts: list[Contact] = field(repr=False)
    groups: list[EntityGroup] = field(repr=False)
    id: Any = field(default=None, repr=False)

    @classmethod
    def of(cls, address: str, report: SiteReport, *, is_merged: bool, id: Any = None) -> Self:
        outcome = report.outcome()
        if not is_merged:
            outcome.contacts = merge_contacts(outcome.contacts)
        row = outcome.row()
        if row["confidence"] == "":
            row["confidence"] = None
        groups = [record for record in report.records if isinstance(record, EntityGroup)]
        contacts = contacts_among(report.records)
        return cls(address, outcome.status, outcome.reason, row, contacts, groups, id)
