"""What the interface shows of one site: its row, its records, and the marks on one page."""

from typing import Any

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS
from scrapy_webstruct.review.corrections.candidates import Candidate, candidates
from scrapy_webstruct.review.corrections.marks import TYPE_OF_FIELD, Mark
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.web.actions import cells_digest
from scrapy_webstruct.review.web.evidence import best_evidence, evidence_of, inference
from scrapy_webstruct.review.workspace import Workspace
from scrapy_webstruct.site.corrections.cards import CONTACT_FIELDS, Card
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, PART_OF_COLUMN, report_of
from scrapy_webstruct.site.row import cell_confidences

Json = dict[str, Any]

_MOST_CANDIDATES = 9
_MOST_OTHER_RECORDS = 50
_MOST_OTHER_PAGES = 200
_ORDER = {name: place for place, name in enumerate(CONTACT_FIELDS)}


def contact_value(site: OpenSite, number: int, column: str) -> tuple[int, str, str] | None:
    """The record, field and value behind a cell of the table of contacts."""
    report, cards = report_of(site.records, site.found)
    if not 0 <= number < len(cards):
        return None
    shown, name = Card.of(report.records[number]), FIELD_OF_COLUMN.get(column, column)
    name = name if name in shown.values else next(iter(shown.values), "")
    return site.records.cards.index(cards[number]), name, shown.value(name)


def page_showing(site: OpenSite, column: str, value: tuple[int, str, str] | None) -> str:
    """The page with the evidence of a record's value or else of a cell, or else the first."""
    evidence = None
    if value:
        evidence = evidence_of(site, site.records.cards[value[0]], *value[1:])
    elif column in FIELD_OF_COLUMN:
        evidence = _cell_evidence(site, column, "")
    url = evidence and evidence.get("url")
    return url if isinstance(url, str) and url in site.urls else next(iter(site.urls), "")


def least_sure(site: OpenSite) -> str:
    sure = cell_confidences(site.row)
    column = min(sure, key=sure.__getitem__, default="organization")
    return "hours" if column == "opening_hours" else column


def site_view(workspace: Workspace, site: OpenSite, url: str, shown_record: int | None) -> Json:
    is_kept = site.page(url) is not None
    listed = dict.fromkeys([*site.urls[:_MOST_OTHER_PAGES], *([url] if is_kept else [])])
    index_of = {card: index for index, card in enumerate(site.records.cards)}
    marks = site.marks(url)
    return {
        "site": site.key,
        "version": site.version,
        "cells_digest": cells_digest(site),
        "status": site.row["status"],
        "reason": site.row["reason"],
        "state": site.state,
        "is_locked": workspace.is_locked(site.key),
        "can_undo": any(edit.source == "user" for edit in site.edits),
        "own": workspace.index.own_cells(site.key),
        "cells": [_cell_view(site, column, url) for column in site.cells],
        "others": {name: site.row[name] for name in ("other_phones", "other_emails", "social")},
        "records": _record_views(site, url, marks, index_of, shown_record),
        "url": url,
        "is_kept": is_kept,
        "page_state": site.page_state(url),
        "pages": [{"url": each, "state": site.page_state(each)} for each in listed],
        "marks": [_mark_view(mark, index_of) for mark in marks],
    }


def _cell_view(site: OpenSite, column: str, url: str) -> Json:
    records, value = site.records, site.cells[column]
    others = candidates(site, column) if column in FIELD_OF_COLUMN else []
    is_stated = (
        column in records.filled
        or (column == "organization" and records.stated_name is not None)
        or (PART_OF_COLUMN.get(column) in records.chosen and _is_stated(site, column))
    )
    return {
        "column": column,
        "value": value,
        "standard": site.row["opening_hours"] if column == "hours" else "",
        "confidence": cell_confidences(site.row).get(column),
        "is_stated": is_stated,
        "evidence": _cell_evidence(site, column, url) if column in FIELD_OF_COLUMN else None,
        "candidates": [_candidate_view(site, it, url) for it in others[:_MOST_CANDIDATES]],
        "more": len(others[_MOST_CANDIDATES:]),
    }


def _is_stated(site: OpenSite, column: str) -> bool:
    return (column, site.cells[column]) in site.records.chosen[PART_OF_COLUMN[column]].stated


def _cell_evidence(site: OpenSite, column: str, url: str) -> Json | None:
    if not (value := site.cells[column]):
        return None
    if column == "country" and "country inferred from the phone" in str(site.row["cell_sources"]):
        return inference(site, site.holder("phone"), "phone")
    card = site.holder(column)
    return evidence_of(site, card, FIELD_OF_COLUMN[column], value, url) if card else None


def _candidate_view(site: OpenSite, candidate: Candidate, url: str) -> Json:
    given, card = candidate.given, candidate.card
    whose = "" if card else "in no record"
    if card and given.field != "organization":
        about = ["job_title"] if given.field == "person" else ["person", "department"]
        about += ADDRESS_FIELDS if given.field in ADDRESS_FIELDS else []
        parts = [card.value(name) for name in about if name != given.field]
        whose = (
            ", ".join(filter(None, parts))
            or (given.field != "street" and card.value("street"))
            or ""
        )
    evidence = card and evidence_of(site, card, given.field, given.value, url)
    return {
        "id": candidate.id,
        "value": given.value,
        "whose": whose,
        "evidence": evidence or best_evidence(site, given.proofs, url),
    }


def _mark_view(mark: Mark, index_of: dict[Card, int]) -> Json:
    return {
        "id": mark.id,
        "type": mark.type,
        "field": mark.field,
        "start": mark.start,
        "end": mark.end,
        "value": mark.value,
        "origin": mark.proof["origin"],
        "confidence": mark.proof["confidence"],
        "records": [index_of[card] for card in mark.cards],
        "is_stated": any((mark.field, mark.value) in card.stated for card in mark.cards),
    }


def _record_views(
    site: OpenSite, url: str, marks: list[Mark], index_of: dict[Card, int], shown: int | None
) -> list[Json]:
    """Those of this page in its order, then the user's own, then some of the others."""
    starts: dict[Card, int] = {}
    for mark in marks:
        if mark.field != "organization" or len(mark.cards) == 1:
            starts |= {card: mark.start for card in mark.cards if card not in starts}
    elsewhere = [card for card in site.records.live_cards() if card not in starts]
    others = [
        card
        for place, card in enumerate(elsewhere)
        if place < _MOST_OTHER_RECORDS or card.stated or index_of[card] == shown
    ]
    return [
        _record_view(site, card, url) | {"number": index_of[card], "is_here": card in starts}
        for card in (*starts, *others)
    ]


def _record_view(site: OpenSite, card: Card, url: str) -> Json:
    pairs = sorted(card.pairs(), key=lambda pair: _ORDER.get(pair[0], len(_ORDER)))
    if card.is_emptied and not set(CONTACT_FIELDS).issuperset(card.values):
        pairs = [pair for pair in pairs if pair[0] not in CONTACT_FIELDS]
    held = dict(reversed(pairs))
    names = (held.get(name) for name in ("person", "department", "organization"))
    record = card.contact("") if card.is_contact else card.group("")
    return {
        "title": next(filter(None, names), pairs[0][1]),
        "confidence": record and record.confidence,
        "is_missed": card.is_missed,
        "values": [
            {
                "type": TYPE_OF_FIELD.get(name, name),
                "field": name,
                "value": value,
                "is_stated": (name, value) in card.stated,
                "is_site_name": name == "organization" and site.records.bears_name(card),
                "evidence": evidence_of(site, card, name, value, url),
            }
            for name, value in pairs
        ],
    }
