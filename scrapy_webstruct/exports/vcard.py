"""A contact as a vCard 3.0 (RFC 2426), the version that every address book imports."""

import re
from collections.abc import Iterator

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.exports.sheets import legal_text
from scrapy_webstruct.site.people import phones_with_extensions
from scrapy_webstruct.site.person_names import PersonName, name_of

_LINE_OCTETS = 75
_LINE_BREAK = re.compile(r"\r\n|[\r\n\x85\u2028\u2029]")


def to_vcard(contact: Contact) -> bytes:
    lines = ["BEGIN:VCARD", "VERSION:3.0", *_properties(contact), "END:VCARD"]
    return b"".join(map(_folded, lines))


def _properties(contact: Contact) -> Iterator[str]:
    yield "FN:" + _escaped(_display_name(contact))
    yield "N:" + _escaped(*(name_of(contact) if contact.person else PersonName("")))
    if contact.department:
        yield "ORG:" + _escaped(contact.organization, contact.department)
    elif contact.organization:
        yield "ORG:" + _escaped(contact.organization)
    if contact.job_title:
        yield "TITLE:" + _escaped(contact.job_title)
    yield from (
        "TEL;TYPE=WORK,VOICE:" + _escaped(phone) for phone in phones_with_extensions(contact)
    )
    yield from ("TEL;TYPE=WORK,FAX:" + _escaped(fax) for fax in contact.faxes)
    yield from ("EMAIL;TYPE=INTERNET,WORK:" + _escaped(email) for email in contact.emails)
    address = (contact.street, contact.city, contact.state, contact.postcode, contact.country)
    if any(address):
        yield "ADR;TYPE=WORK:" + _escaped(None, None, *address)
    profiles = [url for urls in contact.social.values() for url in urls]
    yield from ("URL:" + _LINE_BREAK.sub("", url) for url in [contact.url, *profiles] if url)
    notes = [f"{kind}: {number}" for kind, numbers in contact.ids.items() for number in numbers]
    if hours := contact.hours or contact.opening_hours:
        notes.insert(0, f"Opening hours: {hours}")
    if notes:
        yield "NOTE:" + _escaped("\n".join(notes))
    if not contact.person:
        yield "X-ABSHOWAS:COMPANY"


def _display_name(contact: Contact) -> str:
    party = " – ".join(filter(None, [contact.organization or contact.site, contact.department]))
    names = [contact.person, party, *contact.emails, *contact.phones, contact.street]
    return next(filter(None, names), "Unknown")


def _escaped(*parts: str | None) -> str:
    return ";".join(
        _LINE_BREAK.sub(r"\\n", re.sub(r"[\\,;]", r"\\\g<0>", part or "")) for part in parts
    )


def _folded(line: str) -> bytes:
    pieces = [b""]
    for character in legal_text(line):
        octets = character.encode()
        if len(pieces[-1]) + len(octets) > _LINE_OCTETS:
            pieces.append(b" ")
        pieces[-1] += octets
    return b"\r\n".join(pieces) + b"\r\n"
