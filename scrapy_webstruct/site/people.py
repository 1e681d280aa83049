"""A site's people, the most senior first. Only what a page gives them is theirs."""

from collections import Counter
from typing import NamedTuple

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.languages import role_mailboxes, words
from scrapy_webstruct.site.cells.candidates import names
from scrapy_webstruct.site.cells.scorer import choose
from scrapy_webstruct.site.person_names import name_of
from scrapy_webstruct.site.phone_spellings import SUBSCRIBER_DIGITS
from scrapy_webstruct.site.sightings import SiteRecords
from scrapy_webstruct.values.job_titles import SENIORITIES, department_of, seniority_of

PERSON_COLUMNS = (
    "first_name", "last_name", "job_title", "seniority", "department", "email", "phone",
    "linkedin", "confidence", "source_url",
)  # fmt: skip

_RANKS = {name: rank for rank, name in enumerate((*SENIORITIES, ""))}


class Person(NamedTuple):
    """``email`` is theirs alone, or empty."""

    contact: Contact
    seniority: str
    email: str

    @property
    def confidence(self) -> float:
        """That of the name, where the record has evidence."""
        proofs = (it["confidence"] for it in self.contact.evidence if it["field"] == "person")
        return max(proofs, default=self.contact.confidence)

    def row(self) -> dict[str, object]:
        """The cells of ``PERSON_COLUMNS``."""
        contact = self.contact
        name, title, unit = name_of(contact), contact.job_title or "", contact.department or ""
        leads = self.seniority in ("owner", "executive")
        department = department_of(title) or department_of(unit) or ("management" if leads else "")
        profiles = contact.social.get("linkedin", ())
        pages = (proof["url"] for proof in contact.evidence if proof["field"] == "person")
        return {
            "first_name": name.first_names,
            "last_name": name.family,
            "job_title": title,
            "seniority": self.seniority,
            "department": department or unit,
            "email": self.email,
            "phone": next(iter(phones_with_extensions(contact)), ""),
            "linkedin": next(filter(is_personal_profile, profiles), ""),
            "confidence": round(self.confidence, 2),
            "source_url": next(filter(None, pages), contact.url or ""),
        }


def people_among(contacts: list[Contact]) -> list[Person]:
    """``contacts`` are a site's merged records."""
    if not any(contact.person for contact in contacts):
        return []
    site = SiteRecords(contacts)
    has_rivals = len({contact.organization for contact in contacts} - {None}) > 1
    if has_rivals and (owner := choose("organization", names(site), None)):
        site.name = owner.candidate.value
    return people_of(site)


def people_of(site: SiteRecords) -> list[Person]:
    """Not those of another firm than ``site.name``."""
    named = [it for it in site.contacts if it.person and not site.is_other_firm(it)]
    holders = Counter(email for email, _ in {(e, it.person) for it in named for e in it.emails})
    people = [
        Person(contact, seniority_of(contact.job_title or ""), _own_mailbox(contact, holders))
        for contact in named
    ]
    return sorted(people, key=lambda person: (_RANKS[person.seniority], not person.email))


def _own_mailbox(contact: Contact, holders: Counter[str]) -> str:
    """A CRM would merge all who share one. That of a role, such as sales@, comes last."""
    own = [
        email
        for email in contact.emails
        if holders[email] == 1 and email.partition("@")[0] not in words("general_mailboxes")
    ]
    return min(own, key=lambda email: email.partition("@")[0] in role_mailboxes(), default="")


def is_personal_profile(url: str) -> bool:
    return "linkedin.com/in/" in url


def phones_with_extensions(contact: Contact) -> list[str]:
    # Merging may have completed a number since its evidence was written.
    extensions = {
        proof["value"][-SUBSCRIBER_DIGITS:]: f" ext. {proof['extension']}"
        for proof in contact.evidence
        if "extension" in proof
    }
    return [phone + extensions.get(phone[-SUBSCRIBER_DIGITS:], "") for phone in contact.phones]
