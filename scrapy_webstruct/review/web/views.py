"""What the interface shows of one site: its row, its records, and the marks on one page."""

from scrapy_webstruct.review.corrections.marks import Mark
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.listing import least_sure
from scrapy_webstruct.review.web.actions import cells_digest
from scrapy_webstruct.review.web.arguments import Json
from scrapy_webstruct.review.web.evidence import evidence_of
from scrapy_webstruct.review.web.records_view import records_view
from scrapy_webstruct.review.web.row_view import cell_evidence, row_view
from scrapy_webstruct.review.workspace import Workspace
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, report_of

_MOST_OTHER_PAGES = 200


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
        evidence = cell_evidence(site, column, "")
    url = evidence and evidence.get("url")
    return url if isinstance(url, str) and url in site.urls else next(iter(site.urls), "")


def first_to_check(site: OpenSite) -> str:
    return found[0] if (found := least_sure(site.row)) else "organization"


def site_view(workspace: Workspace, site: OpenSite, url: str, near: int) -> Json:
    is_kept = site.page(url) is not None
    listed = dict.fromkeys([*site.urls[:_MOST_OTHER_PAGES], *([url] if is_kept else [])])
    index_of = {card: index for index, card in enumerate(site.records.cards)}
    return {
        "site": site.key,
        "title": workspace.index.title(site.key),
        "version": site.version,
        "cells_digest": cells_digest(site),
        "status": site.row["status"],
        "reason": site.row["reason"] or site.found.reason,
        "state": site.state,
        "is_locked": workspace.is_locked(site.key),
        "can_undo": any(edit.source == "user" for edit in site.edits),
        "own": workspace.index.own_cells(site.key),
        "cells": row_view(site, url),
        "records": records_view(site, url, index_of, near),
        "record_count": len(site.records.live_cards()),
        "url": url,
        "is_kept": is_kept,
        "page_state": site.page_state(url),
        "pages": [{"url": each, "state": site.page_state(each)} for each in listed],
        "marks": [_mark_view(mark, index_of) for mark in site.marks(url)],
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
