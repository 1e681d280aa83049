"""What the visit of one site gives."""

import json
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self, TypeAlias

from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.site import row
from scrapy_webstruct.site.row import SiteOutcome

Record: TypeAlias = Contact | EntityGroup

FOUND = "found"
NO_CONTACTS = "no_contacts"
PARKED = row.PARKED
PLATFORM = row.PLATFORM
NEEDS_JAVASCRIPT = "needs_javascript"
BLOCKED = "blocked"
HTTP_ERROR = "http_error"
UNREACHABLE = "unreachable"
INVALID_URL = "invalid_url"

EXCLUDED = "on the list of exclusions"  # a reason

FAILURES = (NEEDS_JAVASCRIPT, BLOCKED, HTTP_ERROR, UNREACHABLE)
STATUSES = (FOUND, NO_CONTACTS, PARKED, PLATFORM, *FAILURES, INVALID_URL)


class KeptPage(NamedTuple):
    """``confidence`` is that of the page's least certain record, or None if it gave none."""

    url: str
    packed_html: bytes
    confidence: float | None

    @classmethod
    def of(cls, url: str, html: str, records: Iterable[Record]) -> Self:
        confidence = min((record.confidence for record in records), default=None)
        return cls(url, pack(html), confidence)


@dataclass
class SiteReport:
    """``key`` names the site as listed, ``home`` as found, after any redirect.

    The ``reason`` of a site that is ``found`` names the pages that were lost. A ``setback``
    says why details of an earlier visit are still here. Format 1 has no ``crawled_at``.
    ``cleared`` are the cells of the row that a user wants empty.
    """

    key: str
    status: str
    reason: str = ""
    final_url: str = ""
    pages: int = 0
    contact_form_url: str = ""
    home: str = ""
    records: list[Record] = field(default_factory=list)
    kept_pages: list[KeptPage] = field(default_factory=list)
    crawled_at: str = field(default="", compare=False)
    setback: str = field(default="", compare=False)
    cleared: list[str] = field(default_factory=list)

    @property
    def is_incomplete(self) -> bool:
        return self.status == FOUND and bool(self.reason)

    def is_worse_than(self, earlier: "SiteReport") -> bool:
        """Whether a retry lost more pages than the visit that it was to mend."""
        has_failed = self.status in FAILURES or self.is_incomplete
        return earlier.is_incomplete and has_failed and self.pages < earlier.pages

    def outcome(self) -> SiteOutcome:
        return SiteOutcome(
            self.status,
            "; ".join(filter(None, (self.reason, self.setback))),
            self.final_url,
            self.pages,
            self.contact_form_url,
            contacts_among(self.records),
            self.crawled_at,
            self.cleared,
        )

    def with_records(self, records: list[Record]) -> Self:
        """With the status that goes with them."""
        if records:
            reason = self.reason if self.status == FOUND else ""
            return replace(self, status=FOUND, reason=reason, records=records)
        return replace(
            self, status=NO_CONTACTS if self.status == FOUND else self.status, records=[]
        )

    def to_bytes(self) -> bytes:
        """All but the kept pages."""
        values = vars(self) | {"records": [vars(record) for record in self.records]}
        del values["kept_pages"]
        return pack(json.dumps(values, ensure_ascii=False))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        values = json.loads(unpack(data))
        values["records"] = [
            EntityGroup(**record) if "entities" in record else Contact(**record)
            for record in values["records"]
        ]
        return cls(**values)


def contacts_among(records: Iterable[Record]) -> list[Contact]:
    return [record for record in records if isinstance(record, Contact)]


def pack(text: str) -> bytes:
    return zlib.compress(text.encode("utf-8", "surrogatepass"), 3)


def unpack(data: bytes) -> str:
    return zlib.decompress(data).decode("utf-8", "surrogatepass")
