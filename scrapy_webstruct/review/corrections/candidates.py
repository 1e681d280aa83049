"""The other values that could fill a cell of the row."""

from collections.abc import Iterator
from typing import NamedTuple

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.corrections.record_edits import KIND_OF_COLUMN, Given
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, PART_OF_COLUMN

_MOST_PAGES_SEARCHED = 12
# These belong to the row's person, so another person's are no candidates.
_OF_PERSON = ("job_title", "person_email")


class Candidate(NamedTuple):
    """Without a ``card`` it is in no record."""

    id: str
    given: Given
    card: Card | None


def candidates(site: OpenSite, column: str) -> list[Candidate]:
    """The records' values, the firm's before people's; then what was deleted or only tagged."""
    name, cards = FIELD_OF_COLUMN[column], site.records.live_cards()
    holder, shown = site.holder(column), site.cells[column]
    index_of = {card: index for index, card in enumerate(site.records.cards)}
    if column in _OF_PERSON:
        cards = [holder] if holder else []
    # Two places in one town are two candidates for the town.
    is_by_record = PART_OF_COLUMN.get(column) == "address"
    found: dict[str, Candidate] = {}
    for card in sorted(cards, key=lambda card: bool(card.value("person"))):
        spellings = (it["value"] for it in card.proofs if it["field"] == name == "organization")
        for value in (*card.values.get(name, ()), *spellings):
            is_shown = value == shown and (not is_by_record or card is holder)
            key = f"{index_of[card]}:{value}" if is_by_record else f":{value}"
            fits = KIND_OF_COLUMN.get(column, "") == card.kinds.get(value, "")
            if fits and not is_shown and key not in found:
                found[key] = Candidate(key, Given.of(card, name, value), card)
    known = {shown, *(it.given.value for it in found.values())}
    for given in () if column in _OF_PERSON else _in_no_record(site, name):
        if given.value not in known and given.kind == KIND_OF_COLUMN.get(column, ""):
            known.add(given.value)
            found[f":{given.value}"] = Candidate(f":{given.value}", given, None)
    return list(found.values())


def _in_no_record(site: OpenSite, name: str) -> Iterator[Given]:
    marks = (mark for url in site.urls[:_MOST_PAGES_SEARCHED] for mark in site.marks(url))
    loose = [mark.proof for mark in marks if mark.field == name and not mark.cards]
    refuted = [it for it in site.records.refuted if it["field"] == name]
    for proof in [*reversed(refuted), *sorted(loose, key=lambda it: -it["confidence"])]:
        try:
            value, kind, _ = site.checked(name, proof["value"])
        except InputError:
            continue
        yield Given(name, value, [proof | {"value": value, "confidence": 1.0}], kind)
