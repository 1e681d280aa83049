"""Whose each of a site's merged records is: the owner's, or an outsider's."""

from collections import Counter
from dataclasses import replace

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.languages import words
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.choices import Choices
from scrapy_webstruct.site.sightings import SiteRecords, is_confirmed, kind_of_page, pages_of


def affiliated(contacts: list[Contact]) -> list[Contact]:
    """Without outsiders, under one name, and with the main record first."""
    choices = Choices(contacts)
    site, main = choices.site, choices.main
    kept = [
        contact for contact in contacts if contact is main or not _is_outsider(contact, choices)
    ]
    kept.sort(key=lambda contact: contact is not main)
    if name := choices.chosen.get("organization"):
        kept = [_named(contact, name.candidate, site) for contact in kept]
    return _with_firms_profiles(kept)


def _is_outsider(contact: Contact, choices: Choices) -> bool:
    """An outside data protection officer, or a firm that only the privacy policy names."""
    if is_confirmed(contact.evidence):
        return False
    is_foreign = choices.site.has_only_foreign_mailboxes(contact)
    role = f"{contact.job_title or ''} {contact.department or ''}".lower()
    mailboxes = {email.partition("@")[0] for email in contact.emails}
    if any(word in role or word in mailboxes for word in words("officer_words")):
        place = choices.place
        return is_foreign or bool(contact.street and place and place.postcode != contact.postcode)
    is_small_print = all(kind_of_page(url) == "privacy" for url in pages_of(contact))
    is_elsewhere = bool(contact.street and choices.place) and not (
        contact.person or any(map(choices.site.is_own_mailbox, contact.emails))
    )
    return is_small_print and (is_foreign or is_elsewhere)


def _named(contact: Contact, name: Candidate, site: SiteRecords) -> Contact:
    """A page may give its owner no name, a short one, or one with a slogan."""
    is_named = without_legal_form(contact.organization or "") == without_legal_form(name.value)
    if is_named and len(contact.organization or "") >= len(name.value):
        return contact
    if is_confirmed(contact.evidence) or site.is_other_firm(contact):
        return contact
    has_proof = any(proof["value"] == name.value for proof in contact.evidence)
    proof = max(name.proofs, key=lambda it: (it["value"] == name.value, it["confidence"]))
    evidence = contact.evidence if has_proof else [proof.copy(), *contact.evidence]
    return replace(contact, organization=name.value, evidence=evidence)


def _with_firms_profiles(contacts: list[Contact]) -> list[Contact]:
    """A profile that a person shares with another record is the firm's."""
    holders = Counter(url for contact in contacts for url in _profiles(contact))
    if not contacts or contacts[0].person:
        return contacts
    main, *others = contacts
    for place, person in enumerate(others):
        shared = {url for url in _profiles(person) if holders[url] > 1} if person.person else ()
        if shared and not is_confirmed(person.evidence):
            social = {
                net: [u for u in urls if u not in shared] for net, urls in person.social.items()
            }
            others[place] = replace(
                person,
                social={network: urls for network, urls in social.items() if urls},
                evidence=[proof for proof in person.evidence if proof["value"] not in shared],
            )
            main = _given(main, person, set(shared) - _profiles(main))
    return [main, *others]


def _given(main: Contact, person: Contact, profiles: set[str]) -> Contact:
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
