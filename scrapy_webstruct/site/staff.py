"""Tell what is a person's own from what a page has only set beside them."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from scrapy_webstruct.contacts.items import ADDRESS_FIELDS, CHANNEL_FIELDS, Contact, Evidence
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.site.sightings import is_confirmed

_POSITION = re.compile(r"\[\d+\]")
_LEAST_PAGES = 3
_NO_PLACE: dict[str, Any] = dict.fromkeys((*ADDRESS_FIELDS, "hours", "opening_hours"))


def tidy_staff(contacts: list[Contact]) -> list[Contact]:
    """The first record is the main one."""
    words = {key_of(w) for it in contacts if " " in (it.person or "") for w in _words(it)}
    contacts = [it for it in contacts if not _is_mere_mention(it, words)]
    if not contacts:
        return contacts
    main, *others = contacts
    holders = Counter(url for contact in contacts for url in _profiles(contact))
    frame = _frame(main, others)
    for place, person in enumerate(others):
        if person.person and not is_confirmed(person.evidence):
            shared = {url for url in _profiles(person) if holders[url] > 1}
            main = _with_profiles(main, person, shared - _profiles(main))
            person = _without_profiles(person, shared)
            if _has_firms_block(person, main):
                main = _with_hours(main, person)
                person = _without_firms_block(person, main)
            others[place] = _without_frame(person, frame)
    return [main, *others]


def _words(contact: Contact) -> list[str]:
    return (contact.person or "").split()


def _is_mere_mention(contact: Contact, words_of_names: set[str]) -> bool:
    """Such as "Dr Lee" in the biography of Ann Lee."""
    has_details = contact.job_title or contact.street or contact.phones or contact.emails
    is_part = len(_words(contact)) == 1 and key_of(contact.person or "") in words_of_names
    return is_part and not has_details and not is_confirmed(contact.evidence)


def _has_firms_block(person: Contact, main: Contact) -> bool:
    """A profile page has the firm's whole block of details, as every page does."""
    is_at_firm = person.street and main.street and person.postcode == main.postcode
    is_shared = not _channels(main).isdisjoint([*person.phones, *person.emails])
    return bool(is_at_firm and is_shared and not main.person)


def _channels(contact: Contact) -> set[str]:
    return {value for name in CHANNEL_FIELDS for value in getattr(contact, name)}


def _with_hours(main: Contact, person: Contact) -> Contact:
    if main.hours or main.opening_hours:
        return main
    proofs = [proof for proof in person.evidence if proof["field"] in ("hours", "opening_hours")]
    return replace(
        main,
        hours=person.hours,
        opening_hours=person.opening_hours,
        evidence=[*main.evidence, *proofs],
    )


def _without_firms_block(person: Contact, main: Contact) -> Contact:
    of_firm = _channels(main)
    own = replace(person, **_NO_PLACE)
    for name in CHANNEL_FIELDS:
        setattr(own, name, [value for value in getattr(person, name) if value not in of_firm])
    own.evidence = [
        proof
        for proof in person.evidence
        if proof["field"] not in _NO_PLACE and proof["value"] not in of_firm
    ]
    return own


def _spot(proof: Evidence) -> tuple[str, str]:
    """A value, and its place in any page of one design."""
    return proof["value"], _POSITION.sub("", proof["xpath"] or "")


def _frame(main: Contact, others: list[Contact]) -> set[tuple[str, str]]:
    """The spots where several pages have the firm's details, for it or for one person each."""
    of_firm = _channels(main)
    pages: defaultdict[tuple[str, str], dict[object, str | None]] = defaultdict(dict)
    for contact in (main, *others):
        for proof in contact.evidence:
            if proof["value"] in of_firm:
                holder = proof["url"] if contact is main else contact.person
                pages[_spot(proof)][holder] = proof["url"]
    return {spot for spot, urls in pages.items() if len(set(urls.values())) >= _LEAST_PAGES}


def _without_frame(person: Contact, frame: set[tuple[str, str]]) -> Contact:
    """Less what stands just where other pages have it for the firm, such as a floating button."""
    proofs = [p for p in person.evidence if not (p["xpath"] and _spot(p) in frame)]
    if len(proofs) == len(person.evidence):
        return person
    gone = {p["value"] for p in person.evidence} - {p["value"] for p in proofs}
    own = replace(person, evidence=proofs)
    for name in CHANNEL_FIELDS:
        setattr(own, name, [value for value in getattr(person, name) if value not in gone])
    return own


def _without_profiles(person: Contact, profiles: set[str]) -> Contact:
    if not profiles:
        return person
    social = {net: [u for u in urls if u not in profiles] for net, urls in person.social.items()}
    return replace(
        person,
        social={network: urls for network, urls in social.items() if urls},
        evidence=[proof for proof in person.evidence if proof["value"] not in profiles],
    )


def _with_profiles(main: Contact, person: Contact, profiles: set[str]) -> Contact:
    """A profile that several records have is the firm's."""
    if not profiles:
        return main
    social = dict(main.social)
    for network, urls in person.social.items():
        if added := [url for url in urls if url in profiles]:
            social[network] = [*social.get(network, ()), *added]
    proofs = [proof for proof in person.evidence if proof["value"] in profiles]
    return replace(main, social=social, evidence=[*main.evidence, *proofs])


def _profiles(contact: Contact) -> set[str]:
    return {url for urls in contact.social.values() for url in urls}
