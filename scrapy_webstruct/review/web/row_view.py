"""A site's row as the interface shows it: each cell with its evidence and the other candidates."""

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, LIST_SEPARATOR
from scrapy_webstruct.review.corrections.candidates import Candidate, candidates
from scrapy_webstruct.review.corrections.cell_edits import FIELD_OF_LIST
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.web.arguments import Json
from scrapy_webstruct.review.web.evidence import best_evidence, evidence_of, inference
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, PART_OF_COLUMN
from scrapy_webstruct.site.row import cell_confidences

_MOST_CANDIDATES = 9


def row_view(site: OpenSite, url: str) -> list[Json]:
    cells = [_cell_view(site, column, url) for column in site.cells]
    return cells + [_list_view(site, column, url) for column in FIELD_OF_LIST]


def _list_view(site: OpenSite, column: str, url: str) -> Json:
    """Of a cell that lists values, each with the record that has it."""
    name, text = FIELD_OF_LIST[column], str(site.row[column])
    holders = {
        value: card
        for card in reversed(site.records.live_cards())
        for value in card.values.get(name, ())
    }
    members = [
        {
            "record": site.records.cards.index(holders[value]),
            "field": name,
            "value": value,
            "whose": _whose(holders[value], name),
            "evidence": evidence_of(site, holders[value], name, value, url),
        }
        for value in text.split(LIST_SEPARATOR)
        if value in holders
    ]
    return {"column": column, "value": text, "members": members, "candidates": [], "more": 0}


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
        "evidence": cell_evidence(site, column, url) if column in FIELD_OF_COLUMN else None,
        "candidates": [_candidate_view(site, it, url) for it in others[:_MOST_CANDIDATES]],
        "more": len(others[_MOST_CANDIDATES:]),
    }


def _is_stated(site: OpenSite, column: str) -> bool:
    return (column, site.cells[column]) in site.records.chosen[PART_OF_COLUMN[column]].stated


def cell_evidence(site: OpenSite, column: str, url: str) -> Json | None:
    if not (value := site.cells[column]):
        return None
    if column == "country" and "country inferred from the phone" in str(site.row["cell_sources"]):
        return inference(site, site.holder("phone"), "phone")
    card = site.holder(column)
    return evidence_of(site, card, FIELD_OF_COLUMN[column], value, url) if card else None


def _candidate_view(site: OpenSite, candidate: Candidate, url: str) -> Json:
    given, card = candidate.given, candidate.card
    evidence = card and evidence_of(site, card, given.field, given.value, url)
    return {
        "id": candidate.id,
        "value": given.value,
        "whose": _whose(card, given.field) if card else "in no record",
        "evidence": evidence or best_evidence(site, given.proofs, url),
    }


def _whose(card: Card, field: str) -> str:
    if field == "organization":
        return ""
    about = ["job_title"] if field == "person" else ["person", "department"]
    about += ADDRESS_FIELDS if field in ADDRESS_FIELDS else []
    parts = filter(None, (card.value(name) for name in about if name != field))
    return ", ".join(parts) or (card.value("street") if field != "street" else "")
