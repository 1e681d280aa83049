"""Corrections of format 1, as statements.

That format stored a sheet for each step of a site: the records as they were found (``originals``),
and every mention as a mark with the numbers of its records.
"""

import json
from collections.abc import Iterable
from typing import Any, NamedTuple

from scrapy_webstruct.contacts.items import (
    ADDRESS_FIELDS,
    FIELD_OF_TYPE,
    Contact,
    EntityGroup,
    Evidence,
)
from scrapy_webstruct.review.corrections.edit import AcceptedPage, Edit
from scrapy_webstruct.site.corrections.cards import CONTACT_FIELDS, SINGLE_FIELDS, Card, place_of
from scrapy_webstruct.site.corrections.restating import restate
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.corrections.statements import AcceptValues, Label, Remove, Unlabel
from scrapy_webstruct.site.reports import Record
from scrapy_webstruct.values.countries import country_code

Json = dict[str, Any]
# A sheet's number for a record, and whether the record is its group of own types.
_Key = tuple[int, bool]


class Migrated(NamedTuple):
    """``found`` are the records of the oldest sheet, which the ``edits`` then change."""

    found: list[Record]
    edits: list[Edit]


def migrated(
    site: str, steps: Iterable[tuple[str | None, str]], digests: dict[str, str]
) -> Migrated:
    """``steps`` are the edited page and the sheet; ``digests`` are those of the stored pages."""
    sheets = [(url, json.loads(sheet)) for url, sheet in steps]
    first = _cards_of(sheets[0][1])
    found = [_record_of(card, key, site) for key, card in first.items()]
    records = CorrectedSite(found)
    cards = dict(zip(first, records.cards, strict=True))
    pages: dict[str, AcceptedPage] = {}
    overruled: list[list[str]] = []
    edits = []
    for step, (url, sheet) in enumerate(sheets):
        changed = [it for it in _pages_of(sheet, digests) if pages.get(it.url) != it]
        pages |= {page.url: page for page in changed}
        from_files = [page for page in changed if page.state == "annotated"]
        edits += [Edit(None, [], from_files, "files")] if from_files else []
        said = len(records.added)
        # A file's labels are read again from the file, and are no statements.
        if len(from_files) < len(sheet["pages"]):
            _restate(
                records, cards, sheet, [it for it in sheet["overruled"] if it not in overruled]
            )
            overruled = sheet["overruled"]
        own = [page for page in changed if page not in from_files]
        if step or own or records.added[said:]:
            edits.append(Edit(url, records.added[said:], own, "user" if step else "earlier"))
    return Migrated(found, edits)


def _restate(
    records: CorrectedSite, cards: dict[_Key, Card], sheet: Json, overruled: list[list[str]]
) -> None:
    wanted = _cards_of(sheet)
    # Own types stay in their contact's record, unless they were found as a group.
    for number in [
        number for number, is_group in wanted if is_group and (number, True) not in cards
    ]:
        if contact := wanted.get((number, False)):
            group = wanted.pop((number, True))
            contact.values |= group.values
            contact.proofs += group.proofs
            contact.stated |= group.stated
    for key in [key for key in cards if key not in wanted]:
        records.drop(cards.pop(key))
    restate(records, {card: cards.setdefault(key, Card()) for key, card in wanted.items()})
    places = {(it["field"], place_of(it)) for card in wanted.values() for it in card.proofs}
    for key, card in wanted.items():
        for proof in cards[key].proofs:
            if (proof["field"], place_of(proof)) not in places and proof["origin"] != "inferred":
                rest = card.proofs_of(proof["field"], proof["value"])
                records.state(Unlabel(proof, rest[0] if rest else None))
    for kind, value in overruled:
        name = FIELD_OF_TYPE.get(kind, kind)
        if not records.holders(name, value) and (name, value) not in records.removed:
            records.state(Remove(None, name, value))
    for mark in sheet["marks"]:
        proof = _proof_of(mark, Card())
        is_taken_out = not mark["records"] and [mark["type"], mark["value"]] in sheet["overruled"]
        if is_taken_out and proof not in records.labels:
            records.state(Label(proof))
    for url in (url for url, state in sheet["pages"].items() if state == "accepted"):
        values: dict[str, list[str]] = {}
        for proof in (it for card in cards.values() for it in card.proofs):
            if proof["url"] == url and proof["confidence"] < 1 and proof["origin"] != "inferred":
                values.setdefault(proof["field"], []).append(proof["value"])
        if values:
            records.state(AcceptValues(url, values))


def _pages_of(sheet: Json, digests: dict[str, str]) -> Iterable[AcceptedPage]:
    """A page was taught as soon as it was edited, so it counts as accepted."""
    for url, state in sheet["pages"].items():
        labels: list[tuple[str, int, int]] = []
        here = (it for it in sheet["marks"] if it["url"] == url)
        for mark in sorted(here, key=lambda it: (it["start"], -it["end"])):
            is_free = not labels or mark["start"] >= labels[-1][2]
            if mark["origin"] == "text" and not mark["kind"] and is_free:
                labels.append((mark["type"], mark["start"], mark["end"]))
        yield AcceptedPage(url, digests[url], labels, state.replace("edited", "accepted"))


def _record_of(card: Card, key: _Key, site: str) -> Record:
    return (key[1] and card.group(site)) or card.contact(site)


def _cards_of(sheet: Json) -> dict[_Key, Card]:
    marks: list[list[Json]] = [[] for _ in sheet["originals"]]
    for mark in sheet["marks"]:
        is_of_file = sheet["pages"].get(mark["url"]) == "annotated"
        mark["is_stated"] = mark["is_edited"] and not is_of_file
        for number in mark["records"]:
            marks[number].append(mark)
    cards = {}
    for number, values in enumerate(sheet["originals"]):
        is_group = "entities" in values
        before = Card.of(EntityGroup(**values) if is_group else Contact(**values))
        proofs = [(mark, _proof_of(mark, before)) for mark in marks[number]]
        if _signature(proof for _, proof in proofs) == _signature(before.proofs):
            if proofs or values["url"] or values["confidence"]:
                before.stated = {(it["field"], it["value"]) for m, it in proofs if m["is_stated"]}
                cards[number, is_group] = before
            continue
        ours = [it for it in proofs if it[1]["field"] in CONTACT_FIELDS]
        # A name alone was no record, unless the user made one of it.
        if any(m["type"] != "ORG" or (m["is_edited"] and len(m["records"]) == 1) for m, _ in ours):
            cards[number, False] = _card_of(before, ours, is_contact=True)
        if own := [it for it in proofs if it not in ours]:
            cards[number, True] = _card_of(before, own, is_contact=False)
    return cards


def _signature(proofs: Iterable[Evidence]) -> set[object]:
    shown = (proof for proof in proofs if proof["origin"] != "inferred")
    return {
        (it["field"], it["value"], it["url"], it["start"], it["confidence"] == 1) for it in shown
    }


def _proof_of(mark: Json, before: Card) -> Evidence:
    # In a group that a user's own model found, a town is no contact's field.
    kind: str = mark["type"]
    return {
        "field": kind if kind in before.values else FIELD_OF_TYPE.get(kind, kind),
        "value": mark["value"],
        "text": mark["text"].replace("\n", " "),
        "url": mark["url"],
        "start": mark["start"],
        "end": mark["end"],
        "xpath": mark["xpath"],
        "origin": mark["origin"],
        "confidence": mark["confidence"],
    }


def _card_of(before: Card, marks: list[tuple[Json, Evidence]], *, is_contact: bool) -> Card:
    card = Card(before.found, proofs=[proof for _, proof in marks], is_changed=True)
    marked_before = {proof["field"] for proof in before.proofs}
    for name, values in before.values.items():
        if is_contact and name in CONTACT_FIELDS and name not in marked_before:
            card.values[name] = list(values)
    card.kinds = before.kinds | {mark["value"]: mark["kind"] for mark, _ in marks if mark["kind"]}
    for name in dict.fromkeys(proof["field"] for proof in card.proofs):
        own = [mark for mark, proof in marks if proof["field"] == name]
        if name in SINGLE_FIELDS:
            old = before.value(name)
            best = max(
                reversed(own), key=lambda m: (m["is_edited"], m["is_edited"] or m["value"] == old)
            )
            card.values[name] = [best["value"]]
        else:
            held = dict.fromkeys(mark["value"] for mark in own)
            card.values[name] = list(
                {it: None for it in before.values.get(name, ()) if it in held} | held
            )
    country = country_code(card.value("country"))
    is_placed = any(proof["field"] in (*ADDRESS_FIELDS, "country") for proof in card.proofs)
    card.values.pop("country", None)
    card.values |= {"country": [country]} if country and is_placed else {}
    card.stated = {(it["field"], it["value"]) for mark, it in marks if mark["is_stated"]}
    return card
