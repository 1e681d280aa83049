"""A record in a form that is easy to change: lists of values by field, and their evidence."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import blake2b
from statistics import fmean
from typing import Self

from scrapy_webstruct.contacts.items import (
    ADDRESS_FIELDS,
    CHANNEL_FIELDS,
    FIELD_OF_TYPE,
    Contact,
    EntityGroup,
    Evidence,
    Origin,
)
from scrapy_webstruct.site.reports import Record
from scrapy_webstruct.values.hours import to_opening_hours

EXTRA_FIELDS = ("social", "ids")
CONTACT_FIELDS = (*FIELD_OF_TYPE.values(), *EXTRA_FIELDS)
SINGLE_FIELDS = tuple(name for name in FIELD_OF_TYPE.values() if name not in CHANNEL_FIELDS)
# A value of these says by itself whose it is, where a town or a title may be anybody's.
TELLING_FIELDS = (*CHANNEL_FIELDS, *EXTRA_FIELDS)

_INFERRED_FROM = {"address": ADDRESS_FIELDS, "phone": ("phones", "faxes")}


@dataclass(eq=False)
class Card:
    """It gives a contact, and a group for the values of own types, which a contact cannot hold.

    ``found`` is the record that it started from. ``stated`` are the fields and values that a user
    gave it. ``kinds`` has the network of each profile and the register of each number.
    """

    found: Record | None = None
    values: dict[str, list[str]] = field(default_factory=dict)
    proofs: list[Evidence] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    stated: set[tuple[str, str]] = field(default_factory=set)
    number: int | None = None
    is_changed: bool = False
    is_dropped: bool = False
    is_missed: bool = False  # the reading no longer has it

    @classmethod
    def of(cls, record: Record) -> Self:
        card = cls(record)
        if isinstance(record, EntityGroup):
            card.values = {name: list(texts) for name, texts in record.entities.items()}
        else:
            for name in CONTACT_FIELDS:
                held = getattr(record, name) or (name == "hours" and record.opening_hours)
                if isinstance(held, dict):
                    kinds = {value: kind for kind, values in held.items() for value in values}
                    card.kinds |= kinds
                    held = list(kinds)
                if held:
                    card.values[name] = [held] if isinstance(held, str) else list(held)
        card.proofs = [card._completed(proof) for proof in record.evidence]
        return card

    def _completed(self, proof: Evidence) -> Evidence:
        """Merging completes a number from another page, but leaves its evidence as it was."""
        held = self.values.get(proof["field"], ())
        if proof["field"] not in ("phones", "faxes") or proof["value"] in held:
            return proof
        digits = "".join(filter(str.isdigit, proof["value"])).lstrip("0")
        return proof | {"value": next((n for n in held if n.endswith(digits)), proof["value"])}

    def value(self, name: str) -> str:
        return next(iter(self.values.get(name, ())), "")

    def has(self, name: str, value: str) -> bool:
        return value in self.values.get(name, ())

    def pairs(self) -> list[tuple[str, str]]:
        return [(name, value) for name, values in self.values.items() for value in values]

    def proofs_of(self, name: str, value: str) -> list[Evidence]:
        return [it for it in self.proofs if it["field"] == name and it["value"] == value]

    def fingerprint(self) -> str:
        shown = ascii([self.found and self.found.url, sorted(self.pairs())])
        return blake2b(shown.encode(), digest_size=8).hexdigest()

    @property
    def is_contact(self) -> bool:
        return any(name in self.values for name in CONTACT_FIELDS)

    @property
    def is_emptied(self) -> bool:
        """All that corrections have left of its contact is what every record of the site has."""
        if not (self.is_changed and self._has_only_a_name):
            return False
        return not (isinstance(self.found, Contact) and Card.of(self.found)._has_only_a_name)

    @property
    def _has_only_a_name(self) -> bool:
        own = (pair for pair in self.pairs() if pair[0] in CONTACT_FIELDS)
        return all(it[0] in ("organization", "country") and it not in self.stated for it in own)

    def put(self, name: str, value: str, proofs: Iterable[Evidence]) -> list[Evidence]:
        """Gives the evidence of a value that had to make room."""
        gone = []
        if name in SINGLE_FIELDS:
            gone = [it for it in self.proofs if it["field"] == name and it["value"] != value]
            self.values[name] = [value]
        elif not self.has(name, value):
            self.values.setdefault(name, []).append(value)
        proofs = list(proofs)
        # Hours are made of their pieces, so an earlier piece must not linger.
        is_whole = name == "hours" and proofs
        places = set(map(place_of, proofs))
        self.proofs = [
            it
            for it in self.proofs
            if it["field"] != name
            or not (it in gone or is_whole or (it["value"] == value and place_of(it) in places))
        ] + proofs
        self.is_changed = True
        return gone

    def take(self, name: str, value: str) -> list[Evidence]:
        """Gives its evidence, which for a single field includes that of other spellings."""
        if not self.has(name, value):
            return []
        is_single = name in SINGLE_FIELDS
        gone = [p for p in self.proofs if p["field"] == name and (is_single or p["value"] == value)]
        self.proofs = [proof for proof in self.proofs if proof not in gone]
        self.values[name] = [each for each in self.values[name] if each != value]
        if not self.values[name]:
            del self.values[name]
        self.stated.discard((name, value))
        self.is_changed = True
        self._check_country(name)
        return gone

    def _check_country(self, lost: str) -> None:
        """An inferred country goes with what it was inferred from."""
        proofs = self.proofs_of("country", self.value("country"))
        sources = [_INFERRED_FROM.get(it.get("inferred_from", ""), ()) for it in proofs]
        if all(
            lost in it and self.values.keys().isdisjoint(it) for it in sources or [ADDRESS_FIELDS]
        ):
            self.take("country", self.value("country"))

    def confirm(self, name: str, value: str, url: str | None = None) -> None:
        self.proofs = [
            it | {"confidence": 1.0}
            if (it["field"], it["value"]) == (name, value) and url in (None, it["url"])
            else it
            for it in self.proofs
        ]
        self.is_changed = True

    def contact(self, site: str | None) -> Contact:
        found = self.found if isinstance(self.found, Contact) else None
        if found and not self.is_changed:
            return found
        contact = Contact(site=self.found.site if self.found else site)
        for name, values in self.values.items():
            if name in EXTRA_FIELDS:
                for value in values:
                    getattr(contact, name).setdefault(self.kinds[value], []).append(value)
            elif name in CONTACT_FIELDS:
                setattr(contact, name, values[0] if name in SINGLE_FIELDS else list(values))
        if found and contact.hours == (found.hours or found.opening_hours):
            contact.hours, contact.opening_hours = found.hours, found.opening_hours
        elif contact.hours:
            contact.opening_hours = to_opening_hours(contact.hours)
        self._give_evidence(contact, [it for it in self.proofs if it["field"] in CONTACT_FIELDS])
        return contact

    def group(self, site: str | None) -> EntityGroup | None:
        if isinstance(self.found, EntityGroup) and not self.is_changed:
            return self.found
        own = {name: list(it) for name, it in self.values.items() if name not in CONTACT_FIELDS}
        if not own:
            return None
        group = EntityGroup(own, site=self.found.site if self.found else site)
        self._give_evidence(group, [proof for proof in self.proofs if proof["field"] in own])
        return group

    def _give_evidence(self, record: Record, proofs: list[Evidence]) -> None:
        urls = [proof["url"] for proof in proofs if proof["url"]]
        url = self.found.url if self.found else None
        record.url = url if url in urls or not urls else urls[-1]
        record.evidence = proofs
        best: dict[tuple[str, str], float] = {}
        for proof in proofs:
            if proof["origin"] != "inferred":
                key = proof["field"], proof["value"]
                best[key] = max(proof["confidence"], best.get(key, 0))
        otherwise = self.found.confidence if self.found else 1.0
        record.confidence = round(fmean(best.values()), 3) if best else otherwise


def place_of(proof: Evidence) -> tuple[str | None, int, str]:
    return proof["url"], proof["start"], proof["text"]


def unplaced(name: str, value: str, text: str, origin: Origin = "entered") -> Evidence:
    """The evidence of a value that has no place on a page."""
    return {
        "field": name, "value": value, "text": text, "url": None, "start": 0, "end": 0,
        "xpath": None, "origin": origin, "confidence": 1.0,
    }  # fmt: skip
