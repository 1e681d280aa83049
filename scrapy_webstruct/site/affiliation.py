"""Whose each of a site's merged records is: the owner's, or an outsider's."""

from dataclasses import replace

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.languages import words
from scrapy_webstruct.site.branches import with_own_numbers
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.choices import Choices
from scrapy_webstruct.site.sightings import SiteRecords, is_confirmed, kind_of_page, pages_of
from scrapy_webstruct.site.staff import tidy_staff


def affiliated(contacts: list[Contact], hints: list[Contact]) -> list[Contact]:
    """Without outsiders, under one name, and with the main record first."""
    choices = Choices(contacts + hints)
    site, main = choices.site, choices.main
    kept = [it for it in contacts if it is main or not _is_outsider(it, choices)]
    kept.sort(key=lambda contact: contact is not main)
    if name := choices.chosen.get("organization"):
        kept = [_named(contact, name.candidate, site) for contact in kept]
    if main and len(choices.candidates["place"]) < 2:
        kept[0] = _with_hours(kept[0], hints)
    return tidy_staff(with_own_numbers(kept))


def _with_hours(main: Contact, hints: list[Contact]) -> Contact:
    """A page of opening hours need not repeat whose they are."""
    timed = [hint for hint in hints if hint.opening_hours]
    if main.opening_hours or len({hint.opening_hours for hint in timed}) != 1:
        return main
    proofs = [proof for proof in timed[0].evidence if proof["field"] == "hours"]
    hours, week = timed[0].hours, timed[0].opening_hours
    return replace(main, hours=hours, opening_hours=week, evidence=[*main.evidence, *proofs])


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
