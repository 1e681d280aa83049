"""From a sheet back to records, and a sheet's renewal from pages that were read again."""

from collections.abc import Iterable
from dataclasses import replace
from statistics import fmean

from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact, EntityGroup, Evidence
from scrapy_webstruct.review.corrections.sheet import EXTRA_FIELDS, Mark, Sheet, marks_of
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.reports import Record, contacts_among
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.hours import to_opening_hours

LIST_TYPES = ("TEL", "FAX", "EMAIL")
_PLACE_TYPES = {"STREET", "CITY", "STATE", "ZIPCODE"}


def records_of(sheet: Sheet) -> list[Record]:
    pairs = zip(sheet.originals, sheet.marks_by_record(), strict=True)
    return [record for original, marks in pairs for record in rebuilt(original, marks)]


def rebuilt(original: Record, marks: list[Mark]) -> list[Record]:
    """A contact has no field for a user's own types, so those follow it as a group."""
    before = list(marks_of(original))
    if _signature(marks) == _signature(before):
        is_blank = not (marks or original.url or original.confidence)
        return [] if is_blank else [original]
    if isinstance(original, EntityGroup):
        return [_group(original, marks)] if marks else []
    ours = [mark for mark in marks if mark.kind or mark.type in FIELD_OF_TYPE]
    others = [mark for mark in marks if not mark.kind and mark.type not in FIELD_OF_TYPE]
    records: list[Record] = []
    if any(mark.type != "ORG" for mark in ours):
        records.append(_contact(original, ours, {mark.type for mark in before}))
    if others:
        records.append(_group(original, others))
    return records


def _signature(marks: list[Mark]) -> set[tuple[str, str, bool]]:
    return {(mark.url, mark.id, mark.confidence == 1) for mark in marks}


def _contact(original: Contact, marks: list[Mark], marked_before: set[str]) -> Contact:
    contact = Contact(url=_url(original, marks), site=original.site)
    for kind, name in FIELD_OF_TYPE.items():
        old = getattr(original, name)
        own = [mark for mark in marks if mark.type == kind]
        if not own:
            # A value that never had a mark was inferred, as a country often is.
            if kind not in marked_before:
                setattr(contact, name, old)
        elif kind in LIST_TYPES:
            values = dict.fromkeys(mark.value for mark in own)
            setattr(contact, name, list(dict.fromkeys(v for v in old if v in values) | values))
        else:
            best = max(reversed(own), key=lambda m: (m.is_edited, m.is_edited or m.value == old))
            setattr(contact, name, best.value)
            if kind == "HOURS" and best.value != old:
                contact.opening_hours = to_opening_hours(best.text)
    if contact.hours == original.hours:
        contact.opening_hours = original.opening_hours
    # An inferred country goes with the address that it was inferred from.
    inferred = [proof for proof in original.evidence if proof["origin"] == "inferred"]
    is_placed = any(mark.type in {*_PLACE_TYPES, "COUNTRY"} for mark in marks)
    keeps_country = is_placed or (inferred and not marked_before & _PLACE_TYPES)
    contact.country = country_code(contact.country or "") if keeps_country else None
    for mark in marks:
        if mark.type in EXTRA_FIELDS:
            listed = getattr(contact, mark.type).setdefault(mark.kind, [])
            listed += [] if mark.value in listed else [mark.value]
    contact.evidence = [_evidence(FIELD_OF_TYPE.get(m.type, m.type), m) for m in marks]
    contact.confidence = mean_confidence(contact.evidence)
    extensions = {it["value"]: it["extension"] for it in original.evidence if "extension" in it}
    for proof in contact.evidence:
        if proof["field"] == "phones" and proof["value"] in extensions:
            proof["extension"] = extensions[proof["value"]]
    contact.evidence += [proof for proof in inferred if proof["value"] == contact.country]
    return contact


def _group(original: Record, marks: list[Mark]) -> EntityGroup:
    group = EntityGroup(url=_url(original, marks), site=original.site)
    for mark in sorted(marks, key=lambda mark: (mark.url, mark.start)):
        group.evidence.append(_evidence(mark.type, mark))
        group.entities.setdefault(mark.type, []).append(group.evidence[-1]["text"])
    group.confidence = mean_confidence(group.evidence)
    return group


def _url(original: Record, marks: list[Mark]) -> str | None:
    urls = [mark.url for mark in marks]
    return original.url if original.url in urls else urls[-1]


def _evidence(name: str, mark: Mark) -> Evidence:
    return {
        "field": name,
        "value": mark.value,
        "text": mark.text.replace("\n", " "),
        "url": mark.url,
        "start": mark.start,
        "end": mark.end,
        "xpath": mark.xpath,
        "origin": mark.origin,
        "confidence": mark.confidence,
    }


def mean_confidence(evidence: Iterable[Evidence]) -> float:
    best: dict[tuple[str, str], float] = {}
    for proof in evidence:
        key = proof["field"], proof["value"]
        best[key] = max(proof["confidence"], best.get(key, 0))
    return round(fmean(best.values()), 3)


def merged(records: list[Record], hints: Iterable[Contact] = ()) -> list[Record]:
    groups = [record for record in records if isinstance(record, EntityGroup)]
    return [*merge_contacts(contacts_among(records), hints), *groups]


def renewed(
    sheet: Sheet, fresh: list[Record], hints: Iterable[Contact] = (), *, merges: bool
) -> Sheet:
    """The corrected pages stay as they are; ``fresh`` are the new records of all other pages."""
    sheet = replace(
        sheet,
        originals=list(sheet.originals),
        marks=[mark for mark in sheet.marks if mark.url in sheet.pages],
    )
    allowed = Sheet.of(fresh)
    overruled = {tuple(pair) for pair in sheet.overruled}
    allowed.marks = [m for m in allowed.marks if (m.type, m.value) not in overruled]
    records = records_of(allowed)
    if merges:
        records = merged(contacts_among(records_of(sheet)) + records, hints)
    # A mark of just one record tells which of the user's records a merged one is.
    number_of = {(m.url, m.id): m.records[0] for m in sheet.marks if len(m.records) == 1}
    numbered: list[tuple[int, Mark]] = []
    order: list[int] = []
    for record in records:
        marks = list(marks_of(record))
        known = (number_of.get((mark.url, mark.id)) for mark in marks if mark.type != "ORG")
        number = next((each for each in known if each is not None), len(sheet.originals))
        new = [mark for mark in marks if mark.url not in sheet.pages]
        if new and number == len(sheet.originals):
            sheet.originals.append(record)
        numbered += [(number, mark) for mark in new]
        order += [number] if number < len(sheet.originals) else []
    sheet.add_marks(numbered)
    # The main record may now be another one, and it has to come first.
    sheet.put_first(order if merges else [])
    return sheet
