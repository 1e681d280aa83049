"""Social profiles and VAT and register numbers, each given to the record it belongs to."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.contacts.mentions import (
    CHANNELS,
    Mention,
    element_mention,
    key_of,
    text_mention,
)
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.contacts.writing import evidence
from scrapy_webstruct.values.ids import clean_vat, find_ids
from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile

# Both pass a strict check of their form; what stays unsure is whose they are.
CONFIDENCE = 0.85
_THIRD_PARTY_LINES = 4
_MOST_OF_A_KIND = 5
_SENTENCE = 120
_CARD_LEVELS = 6
_LONGEST_CARD = 1500


class Extra(NamedTuple):
    field: str
    kind: str
    mention: Mention
    group: Group | None = None  # where markup says whose it is


def find_extras(reading: Reading) -> Iterator[Extra]:
    page, layout = reading.page, reading.layout
    region = next(iter(reading.regions), None)
    for element in page.tree.matching(SOCIAL_LINK, page.links):
        href = page.tree.attributes(element).get("href", "")
        mention = element_mention(page, "SOCIAL", href, element, "link")
        if not _is_in_prose(reading, mention):
            yield from social_extra(mention)
    for start, end, kind, value in find_ids(page.text, region):
        mention = text_mention(page, "ID", start, end)
        is_in_notice = mention.line in layout.copyright_lines[-4:]
        if is_in_notice or layout.lines_after_third_party(mention.line) > _THIRD_PARTY_LINES:
            mention.set_value(value)
            yield Extra("ids", kind, mention)
    for record in reading.declared:
        group = record.group if record.group and record.group.is_record() else None
        for mention in record.extras if group or record.is_owner else ():
            if mention.type == "SOCIAL":
                yield from social_extra(mention, group)
            elif number := clean_vat(mention.text, region):
                mention.set_value(number)
                yield Extra("ids", "vat", mention, group)


def social_extra(mention: Mention, group: Group | None = None) -> Iterator[Extra]:
    if profile := social_profile(mention.text):
        mention.set_value(profile[1])
        yield Extra("social", profile[0], mention, group)


def add_extras(reading: Reading, extras: list[Extra], contacts: dict[Group, Contact]) -> None:
    """An extra inside one record's card is that record's; any other is the first place's."""
    shown = [(m.start, group) for group in contacts for m in group.mentions if m.start < m.end]
    shown.sort(key=lambda pair: pair[0])
    starts = [start for start, _ in shown]
    places = [group for group in contacts if not group.has("PER", "ORG")]
    main = next((group for group in places if group.has("STREET")), next(iter(places), None))
    # A one-person business; but not one person's page on a firm's site.
    if not main and len(contacts) == 1 and next(iter(contacts)).has("STREET", *CHANNELS):
        (main,) = contacts
    for field, kind, mention, group in extras:
        if not reading.covers(mention):
            continue
        if not group and field == "social":
            group = _owner_of_card(reading, mention, starts, shown)
        if group and group.has("PER") and _is_firms(reading, mention, group):
            group = None
        if not (contact := contacts.get(group or main)):  # type: ignore[arg-type]
            continue
        values = getattr(contact, field).setdefault(kind, [])
        if mention.value not in values and len(values) < _MOST_OF_A_KIND:
            values.append(mention.value)
            mention.confidence = CONFIDENCE
            contact.evidence.append(evidence(field, mention.value, mention, reading.page))


def _is_firms(reading: Reading, profile: Mention, person: Group) -> bool:
    """A company's page, or a profile that is named after the site and not after the person."""
    handle, label = key_of(profile.value.split("/", 3)[-1]), domain_label(reading.page.host or "")
    is_personal = any(name[:4] in handle and name[-4:] in handle for name in person.keys["PER"])
    return "/company/" in profile.value or (len(label) > 3 and label in handle and not is_personal)


def _owner_of_card(
    reading: Reading, mention: Mention, starts: list[int], shown: list[tuple[int, Group]]
) -> Group | None:
    tree = reading.page.tree
    for element in islice(tree.lineage(mention.element), _CARD_LEVELS):
        start, end = reading.page.range_of(element)
        if end - start > _LONGEST_CARD or tree.tags[element] in ("body", "footer", "header"):
            break
        groups = {
            group for _, group in shown[bisect_left(starts, start) : bisect_left(starts, end)]
        }
        if groups:
            return groups.pop() if len(groups) == 1 else None
    return None


def _is_in_prose(reading: Reading, link: Mention) -> bool:
    """A profile that a sentence or a credit links to is someone else's."""
    if link.start == link.end:
        return False
    around = reading.page.text[max(link.start - _SENTENCE, 0) : link.start + _SENTENCE + 1]
    is_sentence = any(len(line) > _SENTENCE for line in around.split("\n"))
    return is_sentence or reading.layout.lines_after_third_party(link.line) == 0
