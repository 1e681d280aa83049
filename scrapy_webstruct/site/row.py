"""A site's row of the table."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import NamedTuple

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, LIST_SEPARATOR, Contact, Evidence
from scrapy_webstruct.site.cells.choices import Choices
from scrapy_webstruct.site.cells.scorer import Weights
from scrapy_webstruct.site.people import Person, is_personal_profile, people_among, people_of
from scrapy_webstruct.values.phones import normalize_phone
from scrapy_webstruct.values.sites import site_of
from scrapy_webstruct.values.social import social_profile

NETWORKS = ("linkedin", "facebook", "instagram", "twitter", "youtube")
# The statuses of an address that leads to somebody else's site.
PARKED = "parked"
PLATFORM = "platform"

_CELLS = ("organization", "email", "phone", *ADDRESS_FIELDS, "country", "opening_hours")
_OF_PERSON = ("person", "job_title", "person_email")
# A directory's thousands of numbers would overflow the cell; the contacts feed has them all.
_MOST_OTHER_VALUES = 50
_LEAST_COUNTRY = 0.6
_WITHOUT_EVIDENCE = 0.85


@dataclass
class SiteOutcome:
    """``contacts`` are merged."""

    status: str
    reason: str = ""
    final_url: str = ""
    pages: int = 0
    contact_form_url: str = ""
    contacts: list[Contact] = field(default_factory=list)
    crawled_at: str = ""
    cleared: list[str] = field(default_factory=list)
    stored_row: dict[str, object] | None = field(default=None, compare=False, repr=False)
    """What ``summarize`` gave for just this outcome; it is the slow part of writing a table."""

    def row(self) -> dict[str, object]:
        stored = self.stored_row or {}
        return stored if tuple(stored) == COLUMNS else summarize(self)

    def people(self) -> list[Person]:
        return people_among(self.contacts)


class Cell(NamedTuple):
    """``source`` is a page's URL, or says what the value was inferred from."""

    value: str
    confidence: float
    source: str


def summarize(outcome: SiteOutcome, weights: Weights | None = None) -> dict[str, object]:
    """Our columns for one site; "" where there is no value."""
    choices = Choices(outcome.contacts, weights)
    fixed = _fixed_cells(outcome)
    cells = fill_cells(choices, fixed)
    values = {name: cells[name].value if name in cells else "" for name in (*_CELLS, "hours")}
    site, main = choices.site, choices.main
    own = [
        contact
        for contact in sorted(outcome.contacts, key=lambda it: (it is not main, bool(it.person)))
        if contact is main
        or not (site.is_other_firm(contact) or site.has_only_foreign_mailboxes(contact))
    ]
    of_firm = [contact for contact in own if contact is main or not contact.person]
    profiles = [(net, url) for it in of_firm for net, urls in it.social.items() for url in urls]
    if outcome.status == PLATFORM and (listed := social_profile(outcome.final_url)):
        profiles.append(listed)
    confidence = round(row_confidence(cells), 2) if cells else ""
    cells = _overruled(cells | _person_cells(people_of(site)), fixed, _OF_PERSON)
    return {
        "status": outcome.status,
        "reason": outcome.reason,
        "final_url": outcome.final_url,
        "pages": outcome.pages,
        **{name: values[name] for name in _CELLS},
        "other_emails": _joined((e for it in own for e in it.emails), values["email"]),
        "other_phones": _joined((p for it in own for p in it.phones), values["phone"]),
        "social": _joined(url for _, url in profiles),
        "contact_form_url": outcome.contact_form_url,
        "confidence": confidence,
        "source_url": next((it.url or "" for it in own), ""),
        "site": site_name(outcome),
        "hours": values["hours"],
        **{name: cells[name].value if name in cells else "" for name in _OF_PERSON},
        "vat_id": next((number for it in of_firm for number in it.ids.get("vat", ())), ""),
        "crawled_at": outcome.crawled_at,
        **dict.fromkeys(NETWORKS, ""),
        **{
            net: url
            for net, url in reversed(profiles)
            if net in NETWORKS and not is_personal_profile(url)
        },
        **{name: cell.value for name, cell in fixed.items()},
        "cell_confidence": LIST_SEPARATOR.join(f"{n} {c.confidence:.2f}" for n, c in cells.items()),
        "cell_sources": LIST_SEPARATOR.join(
            f"{n} {c.source}" for n, c in cells.items() if c.source
        ),
    }


def site_name(outcome: SiteOutcome) -> str:
    if outcome.status in (PARKED, PLATFORM):
        return ""
    return site_of(outcome.final_url) or next((it.site for it in outcome.contacts if it.site), "")


def cell_confidences(row: Mapping[str, object]) -> dict[str, float]:
    """The column ``cell_confidence``, read back."""
    entries = (
        entry.split() for entry in str(row["cell_confidence"]).split(LIST_SEPARATOR) if entry
    )
    return {name: float(confidence) for name, confidence in entries}


def _person_cells(people: list[Person]) -> dict[str, Cell]:
    if not people:
        return {}
    person = people[0]
    name = _cell(person.contact, "person")
    cells = {
        "person": name,
        "job_title": _cell(person.contact, "job_title", name.confidence),
        "person_email": name._replace(value=person.email),
    }
    return {column: cell for column, cell in cells.items() if cell.value}


def _fixed_cells(outcome: SiteOutcome) -> dict[str, Cell]:
    """Those that a user has chosen, entered or cleared."""
    cells = dict.fromkeys(outcome.cleared, Cell("", 1, ""))
    if "hours" in cells:
        cells["opening_hours"] = cells["hours"]
    for contact in outcome.contacts:
        for proof in contact.evidence:
            for name in proof.get("cells", ()):
                cells[name] = cell = _cell_of(proof)
                if name == "hours":
                    cells[name] = cell._replace(value=contact.hours or "")
                    cells["opening_hours"] = cell._replace(value=contact.opening_hours or "")
    return cells


def _overruled(
    cells: dict[str, Cell], fixed: Mapping[str, Cell], columns: Iterable[str]
) -> dict[str, Cell]:
    cells = cells | {name: fixed[name] for name in columns if name in fixed}
    return {name: cell for name, cell in cells.items() if cell.value}


def fill_cells(choices: Choices, fixed: Mapping[str, Cell] | None = None) -> dict[str, Cell]:
    """The filled cells, by their columns."""
    cells = {
        name: Cell(choice.candidate.value, choice.probability, choice.candidate.source or "")
        for name in ("organization", "email", "phone")
        if (choice := choices.chosen.get(name))
    }
    if place := choices.place:
        most = choices.chosen["place"].probability
        cells |= {name: _cell(place, name, most) for name in ADDRESS_FIELDS if getattr(place, name)}
    cells = _overruled(cells, fixed or {}, ("phone",))
    countries = [cell for cell in _countries(choices, cells) if cell.confidence >= _LEAST_COUNTRY]
    if countries:
        cells["country"] = countries[0]
    if timed := _timed_record(choices):
        hours = _cell(timed, "hours")
        shown = {"opening_hours": timed.opening_hours, "hours": timed.hours}
        cells |= {name: hours._replace(value=text) for name, text in shown.items() if text}
    return _overruled(cells, fixed or {}, (*_CELLS, "hours"))


def row_confidence(cells: dict[str, Cell]) -> float:
    """That all filled cells are right. The parts of an address stand and fall together."""
    address = [
        cell.confidence for name, cell in cells.items() if name in (*ADDRESS_FIELDS, "country")
    ]
    others = ("organization", "email", "phone", "opening_hours")
    return min(address, default=1) * prod(
        cells[name].confidence for name in others if name in cells
    )


def _cell(contact: Contact, name: str, most: float = 1) -> Cell:
    value = getattr(contact, name) or ""
    proofs = [it for it in contact.evidence if it["field"] == name and it["value"] == value]
    if not proofs:
        return Cell(value, min(most, _WITHOUT_EVIDENCE), contact.url or "")
    return _cell_of(max(proofs, key=lambda proof: proof["confidence"]), most)


def _cell_of(proof: Evidence, most: float = 1) -> Cell:
    source = "entered" if proof["origin"] == "entered" else proof["url"]
    if "inferred_from" in proof:
        source = f"inferred from the {proof['inferred_from']}"
    # A page's judge asks for the exact text of a label; a row is right with any fair spelling.
    confidence = proof["confidence"] ** (1 if proof["field"] == "country" else 0.5)
    return Cell(proof["value"], min(most, confidence), source or "")


def _countries(choices: Choices, cells: dict[str, Cell]) -> Iterator[Cell]:
    """That of the row's address, of its phone, and of the site."""
    of_place = _cell(choices.place, "country") if choices.place and choices.place.country else None
    if of_place and of_place.source != "inferred from the site":
        yield of_place
    phone = normalize_phone(cells["phone"].value, ()) if "phone" in cells else None
    if phone and phone.valid and phone.region:
        yield Cell(phone.region, max(cells["phone"].confidence, 0.9), "inferred from the phone")
    if choices.main and choices.main.country:
        yield _cell(choices.main, "country")


def _timed_record(choices: Choices) -> Contact | None:
    """The row's place, or general details; another place's or a person's hours would be wrong."""
    site, main = choices.site, choices.main
    general = [
        contact
        for contact in site.contacts
        if not (
            contact.street or contact.person or contact.department or site.is_other_firm(contact)
        )
    ]
    here = [it for it in site.contacts if main and main.street and it.street == main.street]
    timed = [it for it in (main, *general, *here) if it and (it.hours or it.opening_hours)]
    return max(timed, key=lambda contact: bool(contact.opening_hours), default=None)


def _joined(values: Iterable[str], besides: str = "") -> str:
    listed = [value for value in dict.fromkeys(values) if value != besides]
    more = [f"and {len(listed) - _MOST_OTHER_VALUES} more"] if listed[_MOST_OTHER_VALUES:] else []
    return LIST_SEPARATOR.join(listed[:_MOST_OTHER_VALUES] + more)


COLUMNS = tuple(summarize(SiteOutcome("")))
