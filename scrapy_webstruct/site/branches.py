"""Leave a branch's number with that branch, though a header lists it with those of the others."""

from collections import defaultdict
from dataclasses import replace
from math import inf

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.site.sightings import is_confirmed

_ONE_CARD = 1500  # characters of source
_MOST_PROOFS = 200


def with_own_numbers(contacts: list[Contact]) -> list[Contact]:
    """A number that stands beside each of several streets stays with them all."""
    beside = [_numbers_beside_street(contact) for contact in contacts]
    placed = set().union(*beside)
    return [
        _without(contact, placed - own) if own and not is_confirmed(contact.evidence) else contact
        for contact, own in zip(contacts, beside, strict=True)
    ]


def _numbers_beside_street(contact: Contact) -> set[str]:
    streets: defaultdict[str | None, list[int]] = defaultdict(list)
    proofs = contact.evidence[:_MOST_PROOFS]
    for proof in proofs:
        if proof["field"] == "street":
            streets[proof["url"]].append(proof["start"])
    return {
        proof["value"]
        for proof in proofs
        if proof["field"] == "phones"
        and min((abs(proof["start"] - at) for at in streets[proof["url"]]), default=inf) < _ONE_CARD
    }


def _without(contact: Contact, numbers: set[str]) -> Contact:
    if numbers.isdisjoint(contact.phones):
        return contact
    return replace(
        contact,
        phones=[number for number in contact.phones if number not in numbers],
        evidence=[
            proof
            for proof in contact.evidence
            if proof["field"] != "phones" or proof["value"] not in numbers
        ],
    )
