"""What is stored when a site is visited again: a failure must cost no detail."""

from collections import defaultdict
from dataclasses import replace

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.reports import FAILURES, FOUND, NO_CONTACTS, Record, SiteReport

KEPT = "kept earlier details"  # how a setback starts

_NOW_EMPTY = "the site gave none"
# These stand on every page, or are inferred.
_UNTELLING = ("organization", "country")


def after_revisit(earlier: SiteReport, new: SiteReport) -> SiteReport | None:
    """``new``, with the records of the pages that it lost; None if ``earlier`` is to stay."""
    if earlier.status in FAILURES:
        return new
    if new.status in FAILURES:
        return None
    if earlier.status == FOUND and new.status == NO_CONTACTS:
        # A maintenance page looks just so, and is believed only when it is seen twice.
        return new if _NOW_EMPTY in earlier.setback else None
    lost_the_same = new.reason == earlier.reason and new.pages >= earlier.pages
    if not new.is_incomplete or (lost_the_same and not earlier.setback):
        return new
    return _with_unread_records(earlier, new)


def setback_of(failed: SiteReport) -> str:
    cause = _NOW_EMPTY if failed.status == NO_CONTACTS else failed.reason or failed.status
    return f"{KEPT} on {failed.crawled_at[:10]}: {cause}"


def _with_unread_records(earlier: SiteReport, new: SiteReport) -> SiteReport | None:
    """A person or a branch is carried over whole. Old and new values never mix in one record."""
    read = {page.url for page in new.kept_pages} | pages_of(new.records)
    found = {value for record in new.records for value in _sources(record)}
    carried = []
    for place, record in enumerate(earlier.records):
        missing = [urls for value, urls in _sources(record).items() if value not in found]
        is_unread = [urls.isdisjoint(read) for urls in missing]
        if not any(is_unread):
            continue
        if place == 0 or not all(is_unread) or _identity(record) in found:
            return None
        evidence = [proof for proof in record.evidence if proof["url"] not in read]
        carried.append(replace(record, evidence=evidence))
    return replace(
        new,
        records=[*new.records, *carried],
        contact_form_url=earlier.contact_form_url or new.contact_form_url,
        setback=f"{KEPT} of the pages that were not read" if carried else "",
    )


def pages_of(records: list[Record]) -> set[str]:
    urls = {proof["url"] for record in records for proof in record.evidence}
    return set(filter(None, urls | {record.url for record in records}))


def _sources(record: Record) -> dict[tuple[str, str], set[str | None]]:
    """The pages that show each field's value."""
    sources = defaultdict(set)
    for proof in record.evidence:
        if proof["field"] not in _UNTELLING:
            sources[proof["field"], proof["value"]].add(proof["url"])
    return sources


def _identity(record: Record) -> tuple[str, str | None] | None:
    if not isinstance(record, Contact):
        return None
    return ("person", record.person) if record.person else ("street", record.street)
