"""The values that might fill a cell, each with all that the site shows of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from scrapy_webstruct.contacts.items import Contact, Evidence
from scrapy_webstruct.contacts.layout import keys_of
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.site.phone_spellings import SUBSCRIBER_DIGITS
from scrapy_webstruct.site.sightings import SiteRecords, is_confirmed, kind_of_page


@dataclass(eq=False)
class Candidate:
    """``holders`` are the records that have the value. ``place`` is the row's, if chosen."""

    value: str
    site: SiteRecords
    holders: list[Contact] = field(default_factory=list)
    proofs: list[Evidence] = field(default_factory=list)
    rank: int = 0  # among its record's values of this kind
    place: Contact | None = None
    rivals: "Rivals" = field(init=False)

    @cached_property
    def confidence(self) -> float:
        return max(proof["confidence"] for proof in self.proofs)

    @cached_property
    def pages(self) -> set[str | None]:
        return {proof["url"] for proof in self.proofs}

    @cached_property
    def kinds(self) -> set[str]:
        return set(map(kind_of_page, self.pages))

    @cached_property
    def record(self) -> Contact:
        """Of its holders, the one that speaks for most of the firm."""
        return min(
            self.holders,
            key=lambda it: (it is not self.place, bool(it.person), bool(it.department)),
        )

    @property
    def source(self) -> str | None:
        """The page to show a reader."""
        if any(proof["origin"] == "entered" for proof in self.proofs):
            return "entered"
        return max(
            self.proofs, key=lambda it: (kind_of_page(it["url"]) == "contact", it["confidence"])
        )["url"]


class Rivals:
    """All candidates for one cell."""

    def __init__(self, candidates: list[Candidate]) -> None:
        self.candidates = candidates
        self.most_pages = max((len(each.pages) for each in candidates), default=0)
        self.first_on_page: dict[str | None, tuple[int, Candidate]] = {}
        for candidate in candidates:
            candidate.rivals = self
            for proof in candidate.proofs:
                first = self.first_on_page.get(proof["url"])
                if not first or proof["start"] < first[0]:
                    self.first_on_page[proof["url"]] = proof["start"], candidate

    @cached_property
    def has_impersonal(self) -> bool:
        return any(not each.record.person for each in self.candidates)

    @cached_property
    def has_general_mailbox(self) -> bool:
        own = (each for each in self.candidates if each.site.is_own_mailbox(each.value))
        return any(map(is_general_mailbox, own))


def is_general_mailbox(email: Candidate) -> bool:
    local = key_of(email.value.partition("@")[0])
    return local in keys_of("general_mailboxes") or local == email.site.label


def names(site: SiteRecords) -> list[Candidate]:
    """Every name that any page gave to a record, unless a user has confirmed some."""
    found: dict[str, Candidate] = {}
    given = [
        (it, proof)
        for it in site.contacts
        if it.organization
        for proof in _proofs(it, "organization")
    ]
    confirmed = [(it, p) for it, p in given if p["value"] == it.organization and is_confirmed([p])]
    for contact, proof in confirmed or given:
        _add(found, key_of(proof["value"]), proof["value"], site, contact, [proof])
    return Rivals(list(found.values())).candidates


def places(site: SiteRecords) -> list[Candidate]:
    found = []
    for contact in site.contacts:
        for name in ("street", "city"):
            if value := getattr(contact, name):
                found.append(Candidate(value, site, [contact], _proofs(contact, name)))
                break
    return Rivals(found).candidates


def channels(site: SiteRecords, name: str, place: Contact | None) -> list[Candidate]:
    """``name`` is "phones" or "emails"."""
    found: dict[str, Candidate] = {}
    for contact in site.contacts:
        for rank, (value, proofs) in enumerate(_with_proofs(contact, name)):
            candidate = _add(found, value, value, site, contact, proofs)
            candidate.place = place
            candidate.rank = rank if len(candidate.holders) == 1 else min(candidate.rank, rank)
    return Rivals(list(found.values())).candidates


def _add(
    found: dict[str, Candidate],
    key: str,
    value: str,
    site: SiteRecords,
    contact: Contact,
    proofs: list[Evidence],
) -> Candidate:
    candidate = found.get(key) or found.setdefault(key, Candidate(value, site))
    if not candidate.holders or candidate.holders[-1] is not contact:
        candidate.holders.append(contact)
    candidate.proofs += proofs
    return candidate


def _with_proofs(contact: Contact, name: str) -> Iterator[tuple[str, list[Evidence]]]:
    """Merging completes a number from another page, but leaves its evidence as it was."""

    def key(value: str) -> str:
        return value if name == "emails" else key_of(value)[-SUBSCRIBER_DIGITS:]

    proofs: dict[str, list[Evidence]] = {}
    for proof in contact.evidence:
        if proof["field"] == name:
            proofs.setdefault(key(proof["value"]), []).append(proof)
    for value in getattr(contact, name):
        yield value, proofs.get(key(value)) or [_stand_in(contact, name, value)]


def _proofs(contact: Contact, name: str) -> list[Evidence]:
    proofs = [proof for proof in contact.evidence if proof["field"] == name]
    return proofs or [_stand_in(contact, name, getattr(contact, name))]


def _stand_in(contact: Contact, name: str, value: str) -> Evidence:
    """A project's own records, and some stored ones, have values without evidence."""
    return {
        "field": name, "value": value, "text": value, "url": contact.url, "start": 0, "end": 0,
        "xpath": None, "origin": "text", "confidence": contact.confidence or 0.9,
    }  # fmt: skip
