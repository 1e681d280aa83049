"""Make one record of those that describe the same party."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from scrapy_webstruct.contacts.items import CHANNEL_FIELDS, Contact
from scrapy_webstruct.site.field_words import Words, words_of_field
from scrapy_webstruct.values.hours import open_days

_TEXTS = (
    "organization", "person", "department", "street", "city", "postcode", "job_title", "state",
)  # fmt: skip
_READ_TOGETHER = ("street", "city")
_MOST_SPELLINGS = 50


def combined(contacts: list[Contact]) -> Contact:
    values_by_page: defaultdict[str | None, set[tuple[str, str]]] = defaultdict(set)
    for contact in contacts:
        values_by_page[contact.url].update(_values(contact))
    url = max(values_by_page, key=lambda page: len(values_by_page[page]))
    contacts = sorted(contacts, key=lambda contact: contact.url != url)
    timed = _best_timed(contacts)
    evidence = {
        (proof["url"], proof["field"], proof["value"], proof["start"], proof["end"]): proof
        for contact in contacts
        for proof in contact.evidence
    }
    merged = replace(
        contacts[0],
        hours=timed.hours,
        opening_hours=timed.opening_hours,
        country=_surest_country(contacts),
        social=_union_by_kind(contact.social for contact in contacts),
        ids=_union_by_kind(contact.ids for contact in contacts),
        confidence=max(contact.confidence for contact in contacts),
        evidence=[proof.copy() for proof in evidence.values()],
    )
    placed = _without_overrun_streets(contacts)
    for name in _TEXTS:
        setattr(merged, name, _best_text(name, contacts if name not in _READ_TOGETHER else placed))
    if not merged.person and not all(contact.job_title for contact in contacts):
        merged.job_title = None  # of someone whose name was missed, and not of the place
        merged.evidence = [proof for proof in merged.evidence if proof["field"] != "job_title"]
    for name in CHANNEL_FIELDS:
        values = (value for contact in contacts for value in getattr(contact, name))
        setattr(merged, name, list(dict.fromkeys(values)))
    return merged


def _without_overrun_streets(contacts: list[Contact]) -> list[Contact]:
    """One page may have read as a part of the street what another surely tells from it."""
    if len(contacts) < 2:
        return contacts
    surest: dict[Words, float] = {}
    apart: dict[Words, float] = {}
    for contact in contacts[:_MOST_SPELLINGS]:
        street = words_of_field("street", contact.street)
        surest[street] = max(surest.get(street, 0), _confidence(contact, "street"))
        for name in ("city", "postcode", "person"):
            if text := getattr(contact, name):
                sure = min(_confidence(contact, "street"), _confidence(contact, name))
                whole = street | words_of_field("street", text)
                apart[whole] = max(apart.get(whole, 0), sure * (bool(street) and whole != street))
    overrun = {
        street
        for street, confidence in surest.items()
        if any(whole <= street and sure > confidence for whole, sure in apart.items())
    }
    return [it for it in contacts if words_of_field("street", it.street) not in overrun] or contacts


def _confidence(contact: Contact, name: str) -> float:
    return max((it["confidence"] for it in contact.evidence if it["field"] == name), default=1)


def _best_timed(contacts: list[Contact]) -> Contact:
    """The fullest week, as a footer may give only the working days; then the commonest."""
    counts = Counter(contact.opening_hours for contact in contacts)
    return max(
        contacts,
        key=lambda it: (_count_days(it.opening_hours), counts[it.opening_hours], bool(it.hours)),
    )


def _count_days(opening_hours: str | None) -> int:
    return len(open_days(opening_hours)) + 1 if opening_hours else 0


def _surest_country(contacts: list[Contact]) -> str | None:
    """An address's goes before that of a phone or of the site."""

    def merit(contact: Contact) -> tuple[bool, bool, float]:
        proofs = [proof["confidence"] for proof in contact.evidence if proof["field"] == "country"]
        is_placed = bool(contact.street or contact.city)
        return bool(contact.country), is_placed, max(proofs, default=0)

    return max(contacts, key=merit).country


def _values(contact: Contact) -> Iterator[tuple[str, str]]:
    yield from ((name, text) for name in (*_TEXTS, "hours") if (text := getattr(contact, name)))
    yield from ((name, value) for name in CHANNEL_FIELDS for value in getattr(contact, name))


def _best_text(name: str, contacts: list[Contact]) -> str | None:
    """The best attested spelling, or its fuller form: a legal name, a street with its floor."""
    votes: defaultdict[str, float] = defaultdict(float)
    for contact in contacts:
        if text := getattr(contact, name):
            votes[text] += _confidence(contact, name)
    spellings = sorted(votes, key=lambda text: -votes[text])
    if len(spellings) < 2 or name not in ("organization", "street"):
        return spellings[0] if spellings else None
    if name == "street" and not any(map(str.isdigit, "".join(spellings))):
        return max(spellings, key=len)  # the others are pieces of it
    commonest = words_of_field(name, spellings[0])
    return next(
        (text for text in spellings if words_of_field(name, text) > commonest), spellings[0]
    )


def _union_by_kind(mappings: Iterable[dict[str, list[str]]]) -> dict[str, list[str]]:
    union: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for mapping in mappings:
        for kind, values in mapping.items():
            union[kind] |= dict.fromkeys(values)
    return {kind: list(values) for kind, values in union.items()}
