"""A site's row of the table."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.languages import role_mailboxes

LIST_SEPARATOR = "; "
_ADDRESS = ("street", "city", "state", "postcode", "country")
# A directory's thousands of numbers would overflow the cell; the contacts feed has them all.
_MOST_OTHER_VALUES = 50


@dataclass
class SiteOutcome:
    """``contacts`` are merged, with the main record first."""

    status: str
    reason: str = ""
    final_url: str = ""
    pages: int = 0
    contact_form_url: str = ""
    contacts: list[Contact] = field(default_factory=list)


def summarize(outcome: SiteOutcome) -> dict[str, object]:
    """Our columns for one site; "" where there is no value.

    What the main record lacks comes from the others, general ones before people's.
    """
    main = outcome.contacts[0] if outcome.contacts else Contact()
    records = [main, *sorted(outcome.contacts[1:], key=lambda contact: bool(contact.person))]
    place = next((contact for contact in records if contact.street), main)
    # Another branch's hours would be wrong for this address.
    here = [contact for contact in records if contact.street in (None, place.street)]
    timed = next((contact for contact in here if contact.hours or contact.opening_hours), main)
    emails = _distinct(email for contact in records for email in _general_first(contact))
    phones = _distinct(phone for contact in records for phone in contact.phones)
    profiles = _distinct(
        url for contact in records for urls in contact.social.values() for url in urls
    )
    return {
        "status": outcome.status,
        "reason": outcome.reason,
        "final_url": outcome.final_url,
        "pages": outcome.pages,
        "organization": next(filter(None, (contact.organization for contact in records)), ""),
        "email": emails[0] if emails else "",
        "phone": phones[0] if phones else "",
        **{name: getattr(place, name) or "" for name in _ADDRESS},
        "opening_hours": timed.opening_hours or timed.hours or "",
        "other_emails": _joined(emails[1:]),
        "other_phones": _joined(phones[1:]),
        "social": _joined(profiles),
        "contact_form_url": outcome.contact_form_url,
        "confidence": round(main.confidence, 2) if outcome.contacts else "",
        "source_url": main.url or "",
    }


def _general_first(contact: Contact) -> list[str]:
    roles = role_mailboxes()
    return sorted(contact.emails, key=lambda email: email.partition("@")[0] not in roles)


def _distinct(values: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(values))


def _joined(values: list[str]) -> str:
    more = [f"and {len(values) - _MOST_OTHER_VALUES} more"] if values[_MOST_OTHER_VALUES:] else []
    return LIST_SEPARATOR.join(values[:_MOST_OTHER_VALUES] + more)
