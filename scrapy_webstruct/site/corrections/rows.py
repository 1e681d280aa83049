"""The report of a corrected site. A cell that the user has fixed is marked in its evidence."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS
from scrapy_webstruct.site.corrections.cards import Card, unplaced
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.corrections.statements import PARTS, Statement
from scrapy_webstruct.site.people import people_of
from scrapy_webstruct.site.reports import INVALID_URL, PARKED, PLATFORM, Record, SiteReport
from scrapy_webstruct.site.row import NETWORKS
from scrapy_webstruct.site.sightings import SiteRecords

FORM_COLUMN = "contact_form_url"
# The cells that can be corrected, each with the field of a record that fills it.
FIELD_OF_COLUMN = {
    "organization": "organization",
    "phone": "phones",
    "email": "emails",
    **{name: name for name in (*ADDRESS_FIELDS, "country", "hours", "person", "job_title")},
    "person_email": "emails",
    "vat_id": "ids",
    **dict.fromkeys(NETWORKS, "social"),
}
PART_OF_COLUMN = {column: part for part, columns in PARTS.items() for column in columns}

_Cells = dict[str, tuple[Card, str] | None]


def cells_of(row: Mapping[str, object]) -> dict[str, str]:
    """Those that can be corrected. Markup may give hours in the standard spelling alone."""
    cells = {column: str(row.get(column, "")) for column in (*FIELD_OF_COLUMN, FORM_COLUMN)}
    return cells | {"hours": cells["hours"] or str(row.get("opening_hours", ""))}


def part_holding(column: str) -> str | None:
    """The part of the row whose record has this cell's value."""
    return "person" if column == "person_email" else PART_OF_COLUMN.get(column)


def holder_of(column: str, cells: Mapping[str, str], cards: Sequence[Card]) -> Card | None:
    """The record that a cell of this row comes from."""
    name, value = FIELD_OF_COLUMN[column], cells[column]
    part = part_holding(column)
    if part in ("address", "person"):
        columns = PARTS[part]
        fitting = (card for card in cards if all(card.value(it) == cells[it] for it in columns))
        return next(fitting, None) if any(cells[it] for it in columns) else None
    place = holder_of("street", cells, cards)
    holders = [card for card in cards if card.has(name, value) or card.proofs_of(name, value)]
    return min(holders, key=lambda it: (it is not place, bool(it.value("person"))), default=None)


def corrected_report(report: SiteReport, statements: Sequence[Statement]) -> SiteReport:
    return report_of(CorrectedSite(report.records, statements), report)[0]


def report_of(site: CorrectedSite, report: SiteReport) -> tuple[SiteReport, list[Card]]:
    """``report`` with the corrected records, and the card of each."""
    live = site.live_cards()
    copies = {card: replace(card, values=dict(card.values)) for card in live}
    cells = dict(_accepted_cells(site, live))
    for column, fixed in cells.items():
        if fixed:
            copies[fixed[0]].confirm(FIELD_OF_COLUMN[column], fixed[1])
    cells |= _stated_cells(site, live, cells)
    for column, fixed in cells.items():
        if fixed:
            _mark(copies[fixed[0]], column, fixed[1])
    name: str | None = next((it.site for it in site.found if it.site), report.home or report.key)
    name = None if report.status == INVALID_URL else name
    records: list[Record] = []
    cards: list[Card] = []
    for card, copy in copies.items():
        group = copy.group(name)
        has_contact = copy.is_contact and not (group and card.is_emptied)
        records += [copy.contact(name)] if has_contact else []
        records += [group] if group else []
        cards += [card] * (len(records) - len(cards))
    corrected = replace(
        report.with_records(records),
        contact_form_url=site.filled.get(FORM_COLUMN, report.contact_form_url),
        cleared=[column for column, fixed in cells.items() if not fixed],
    )
    if report.status in (PARKED, PLATFORM):
        # Or the table would give the host of somebody else as the firm's own.
        corrected = replace(corrected, status=report.status, reason=report.reason)
    return corrected, cards


def _accepted_cells(
    site: CorrectedSite, cards: list[Card]
) -> Iterator[tuple[str, tuple[Card, str] | None]]:
    """Those that still hold, and of which nothing else is stated."""
    accepted = site.accepted or {}
    for column in filter(accepted.__contains__, FIELD_OF_COLUMN):
        name, value = FIELD_OF_COLUMN[column], accepted[column]
        card = holder_of(column, accepted, cards)
        if not card or not (value or column in PART_OF_COLUMN):
            continue
        if not value:
            yield column, None
        elif card.has(name, value) or (column == "organization" and card.proofs_of(name, value)):
            yield column, (card, value)


def _stated_cells(site: CorrectedSite, cards: list[Card], accepted: _Cells) -> _Cells:
    cells: _Cells = {}
    for part, card in site.chosen.items():
        for column in PARTS[part]:
            value = card.value(column) if card in cards else ""
            cells[column] = (card, value) if value else None
    if (place := site.chosen.get("address")) in cards and place and place.value("country"):
        cells.setdefault("country", (place, place.value("country")))
    person = (accepted | cells).get("person")
    if "person" in cells and not cells["person"]:
        cells["job_title"] = None
    filled = site.filled | ({"organization": site.name} if site.stated_name else {})
    for column, value in filled.items():
        if name := FIELD_OF_COLUMN.get(column):
            among = cards if column != "person_email" else [person[0]] if person else []
            holders = [card for card in among if card.has(name, value)]
            if holders or not value:
                holders.sort(key=lambda card: bool(card.value("person")))
                cells[column] = (holders[0], value) if value else None
    mailbox = accepted.get("person_email")
    is_settled = "person_email" in cells or (mailbox and person and mailbox[0] is person[0])
    if "person" in accepted | cells and not is_settled:
        cells["person_email"] = _mailbox_of(person[0], cards) if person else None
    return cells


def _mailbox_of(card: Card, cards: list[Card]) -> tuple[Card, str] | None:
    contacts = {each: each.contact("") for each in cards if each.value("person")}
    people = people_of(SiteRecords(list(contacts.values())))
    return next(((card, p.email) for p in people if p.contact is contacts[card] and p.email), None)


def _mark(card: Card, column: str, value: str) -> None:
    name = FIELD_OF_COLUMN[column]
    proofs = card.proofs_of(name, value)
    best = max(
        proofs, key=lambda it: it["confidence"], default=unplaced(name, value, value, "text")
    )
    marked = best | {"cells": [*best.get("cells", ()), column]}
    card.proofs = [marked if it is best else it for it in card.proofs] + [marked] * (not proofs)
    if card.has(name, value):
        card.values[name] = sorted(card.values[name], key=lambda each: each != value)
    card.is_changed = True
