"""Write a group of mentions as a Contact, with evidence for each value."""

from scrapy_webstruct.contacts.grouping.groups import Group, is_po_box
from scrapy_webstruct.contacts.hours import hours_of_record
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact, Evidence
from scrapy_webstruct.contacts.mentions import ADDRESS_PARTS, CHANNELS, NUMBERS, Mention, start_of
from scrapy_webstruct.contacts.reading import Reading, read_number
from scrapy_webstruct.contacts.regions import Country, record_country
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.phones.finding import extension_after

_SAME_ADDRESS = 120


def write_contact(reading: Reading, group: Group, site: str | None, least: float = 0) -> Contact:
    by_type: dict[str, list[Mention]] = {}
    for mention in group.mentions:
        by_type.setdefault(mention.type, []).append(mention)
    if "ORG" not in by_type and reading.owner:
        by_type["ORG"] = [reading.owner]
    address = _address(by_type)
    contact = Contact(url=reading.page.url, site=site)
    country = _country(reading, by_type, address)
    country = country if country and country.confidence >= least else None
    contact.country = country.code if country else None
    is_named = bool(country and "COUNTRY" in address and country_code(address["COUNTRY"].text))
    chosen: list[Mention] = []
    for kind, field in FIELD_OF_TYPE.items():
        if not (mentions := by_type.get(kind)):
            continue
        if kind in CHANNELS:
            setattr(contact, field, list({mention.value: None for mention in mentions}))
            chosen += _surest_of_each_value(mentions)
        elif kind == "COUNTRY":
            chosen += [address[kind]] if is_named else []
        elif kind == "HOURS":
            block, contact.opening_hours = hours_of_record(
                reading.page, mentions, "STREET" in address
            )
            contact.hours = block.value
            chosen.append(block)
        else:
            best = address[kind] if kind in ADDRESS_PARTS else _best(mentions)
            setattr(contact, field, best.value)
            chosen.append(best)
    contact.opening_hours = contact.opening_hours or group.opening_hours
    for mention in chosen:
        field = FIELD_OF_TYPE[mention.type]
        value = mention.value if mention.type in CHANNELS else getattr(contact, field)
        contact.evidence.append(evidence(field, value, mention, reading.page))
        if mention.type == "TEL" and (extension := _extension(mention, reading.page)):
            contact.evidence[-1]["extension"] = extension
    if country and not is_named:
        contact.evidence.append(_inference(country, chosen, reading.page))
    contact.confidence = mean_confidence(chosen)
    return contact


def write_hints(reading: Reading, site: str | None) -> list[Contact]:
    """Hours that no record has; or else the name on a front page without records."""
    loose = [
        m for g in reading.groups if not g.is_record() for m in g.mentions if m.type == "HOURS"
    ]
    is_bare = not any(group.is_record() for group in reading.groups)
    if loose or (is_bare and reading.owner and reading.layout.page_kinds["front"]):
        return [write_contact(reading, Group(loose), site)]
    return []


def mean_confidence(mentions: list[Mention]) -> float:
    return round(sum([mention.confidence for mention in mentions]) / len(mentions), 3)


def evidence(field: str, value: str, mention: Mention, page: Page) -> Evidence:
    start, end, xpath, confidence = mention.located(page)
    return {
        "field": field,
        "value": value,
        "text": mention.text,
        "url": page.url,
        "start": start,
        "end": end,
        "xpath": xpath,
        "origin": mention.origin,
        "confidence": confidence,
    }


def _extension(number: Mention, page: Page) -> str | None:
    shown = extension_after(page.text, number.end) if number.origin == "text" else None
    links = [it for it in (number, *number.links) if it.origin == "link" and it.source]
    linked = (extension_after(page.html, link.located(page)[1]) for link in links)
    return shown or next(filter(None, linked), None)


def _inference(country: Country, chosen: list[Mention], page: Page) -> Evidence:
    """It points at the first part of the address, or at the first number."""
    kinds = {"address": ADDRESS_PARTS, "phone": NUMBERS}.get(country.source, ())
    source = next((mention for mention in chosen if mention.type in kinds), None)
    start, _, xpath, _ = source.located(page) if source else (0, 0, None, 0)
    return {
        "field": "country",
        "value": country.code,
        "text": "",
        "url": page.url,
        "start": start,
        "end": start,
        "xpath": xpath,
        "origin": "inferred",
        "confidence": country.confidence,
        "inferred_from": country.source,
    }


def _surest_of_each_value(mentions: list[Mention]) -> list[Mention]:
    if len(mentions) == 1:
        return mentions
    ranked = sorted(mentions, key=lambda m: (m.origin == "text", m.confidence), reverse=True)
    return sorted({m.value: m for m in reversed(ranked)}.values(), key=start_of)


def _best(mentions: list[Mention]) -> Mention:
    """What the page shows goes before what only its markup says."""
    return max(mentions, key=lambda mention: (mention.start < mention.end, mention.confidence))


def _address(by_type: dict[str, list[Mention]]) -> dict[str, Mention]:
    """One address: a house before a P.O. box, with the town and postcode that stand beside it."""
    streets = by_type.get("STREET", [])
    street = streets[0] if streets else None
    if len(streets) > 1:
        street = max(streets, key=lambda m: (not is_po_box(m.text), m.start < m.end, m.confidence))
    address = {"STREET": street} if street else {}

    def remoteness(mention: Mention) -> tuple[bool, float]:
        if not street:
            return False, -mention.confidence
        gap = mention.start - street.end
        is_after = 0 <= gap < _SAME_ADDRESS
        return mention.origin != street.origin, gap if is_after else 1000 - mention.confidence

    for kind in ADDRESS_PARTS & by_type.keys() - {"STREET"}:
        address[kind] = min(by_type[kind], key=remoteness)
    return address


def _country(
    reading: Reading, by_type: dict[str, list[Mention]], address: dict[str, Mention]
) -> Country | None:
    """The record's own. It may differ from the page's, so the numbers are read again."""
    numbers = [mention for kind in ("TEL", "FAX") for mention in by_type.get(kind, ())]
    dialled = [m.phone.region for m in numbers if m.phone and m.phone.valid and m.phone.region]
    parts = {kind: mention.text for kind, mention in address.items()}
    country = record_country(parts, dialled, reading.region_votes)
    if country and reading.regions[:1] != [country.code]:
        for mention in numbers:
            read_number(mention, [country.code, *reading.regions])
    return country
