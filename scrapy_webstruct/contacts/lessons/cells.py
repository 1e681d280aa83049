"""Lessons on which value belongs in a cell of the row.

They ask only what one page shows. So extraction can write their sum into a value's evidence, as
its ``preference``, and whatever works out the row later needs no model.
"""

from collections.abc import Iterator

import phonenumbers

from scrapy_webstruct.contacts.candidates.firms import has_legal_form
from scrapy_webstruct.contacts.grouping.groups import is_po_box
from scrapy_webstruct.contacts.items import Contact, Evidence
from scrapy_webstruct.contacts.layout import FOOTER, HEADER, Layout, keys_of
from scrapy_webstruct.contacts.lessons.wording import first_words, label_words
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.model.tagger import Lessons
from scrapy_webstruct.values.mail_providers import is_free_mail
from scrapy_webstruct.values.phones import normalize_phone

CELL_OF_FIELD = {
    "organization": "organization",
    "street": "place",
    "city": "place",
    "phones": "phone",
    "emails": "email",
}

_SHORTEST_LABEL = 5
_UNUSUAL = (
    "free mail", "mailbox ", "of a person", "role ", "heading ", "label ", "box", "line mobile",
    "line premium_rate", "line toll_free", "page privacy", "page aside",
)  # fmt: skip


def may_count_against(feature: str) -> bool:
    """Not what most right values have: two cleared landlines would empty every site's cell."""
    return feature.startswith(_UNUSUAL)


def add_preferences(contacts: list[Contact], layout: Layout | None, lessons: Lessons) -> None:
    for contact in contacts:
        for proof in contact.evidence:
            if weights := lessons.get(CELL_OF_FIELD.get(proof["field"], "")):
                features = cell_features(contact, proof, layout)
                if preference := round(sum(weights.get(name, 0) for name in features), 2):
                    proof["preference"] = preference


def cell_features(contact: Contact, proof: Evidence, layout: Layout | None) -> list[str]:
    """``layout`` is that of the evidence's page, if it is at hand."""
    features = list(_of_value(proof["field"], proof["value"]))
    if proof["field"] != "organization":  # all records of a page share the owner's name
        features += _of_record(contact, proof["field"])
    if layout:
        features += _of_position(layout, proof)
    return sorted(set(features))


def _of_value(field: str, value: str) -> Iterator[str]:
    if field == "organization":
        yield "legal name" if has_legal_form(value) else "plain name"
    elif field == "street" and is_po_box(value):
        yield "box"
    elif field == "emails":
        mailbox = value.partition("@")[0]
        if key_of(mailbox) in keys_of("general_mailboxes"):
            yield from ("general", f"general {key_of(mailbox)}")
        else:
            yield from (f"mailbox {word}" for word in first_words(mailbox))
        if is_free_mail(value):
            yield "free mail"
    elif field == "phones" and (phone := normalize_phone(value, ())):
        kind = phonenumbers.number_type(phonenumbers.parse(phone.e164))
        yield f"line {phonenumbers.PhoneNumberType.to_string(kind).lower()}"
        yield f"country {phone.region}"


def _of_record(contact: Contact, field: str) -> Iterator[str]:
    if contact.person:
        yield "of a person"
    yield from (f"role {word}" for word in first_words(contact.job_title))
    yield from (f"heading {word}" for word in first_words(contact.department))
    if CELL_OF_FIELD[field] == "place":
        yield from [f"town {key_of(contact.city)}"] if contact.city else ()
        yield from [f"country {contact.country}"] if contact.country else ()


def _of_position(layout: Layout, proof: Evidence) -> Iterator[str]:
    yield from (f"page {kind}" for kind, is_kind in layout.page_kinds.items() if is_kind)
    start, end = layout.page.text_range(proof["start"], proof["end"])
    if start < end:
        yield from (
            f"label {word}" for word in label_words(layout.page, start) if _is_telling(word)
        )
        element = layout.page.element_at(start)
        if layout.is_in(element, FOOTER | HEADER):
            yield "in footer or header"


def _is_telling(word: str) -> bool:
    """Not "at" or "Phone", which stand before any value."""
    is_cue = word in keys_of("phone_cues") or word in keys_of("email_cues")
    return len(word) >= _SHORTEST_LABEL and not is_cue
