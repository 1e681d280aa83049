"""What a user can say of a site's records and cells. Each method gives a note on its effect."""

from collections.abc import Sequence
from typing import NamedTuple

from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.checking import checked_url, tidy
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, Card, place_of, unplaced
from scrapy_webstruct.site.corrections.matching import are_named_alike
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, FORM_COLUMN, PART_OF_COLUMN
from scrapy_webstruct.site.corrections.statements import AcceptRow, Choose, Fill, Name
from scrapy_webstruct.site.row import NETWORKS
from scrapy_webstruct.values.hours import to_opening_hours

KIND_OF_COLUMN = {"vat_id": "vat", **{network: network for network in NETWORKS}}


class Given(NamedTuple):
    """A checked value with its evidence."""

    field: str
    value: str
    proofs: list[Evidence]
    kind: str = ""

    @classmethod
    def of(cls, card: Card, name: str, value: str, more: Sequence[Evidence] = ()) -> "Given":
        """A record's value, now that a user vouches for it."""
        proofs = {place_of(it): it for it in (*card.proofs_of(name, value), *more)}.values()
        sure: list[Evidence] = [it | {"value": value, "confidence": 1.0} for it in proofs]
        return cls(name, value, sure or [unplaced(name, value, value)], card.kinds.get(value, ""))


class RecordEditor:
    def __init__(self, site: OpenSite) -> None:
        self.site, self.records = site, site.records

    def card(self, index: int) -> Card:
        cards = self.records.cards
        if 0 <= index < len(cards) and cards[index] in self.records.live_cards():
            return cards[index]
        raise InputError("there is no such record; reload the page")

    def held(self, card: Card, name: str, value: str) -> Given:
        if not card.has(name, value):
            raise InputError("the record no longer has that value; reload the page")
        return Given.of(card, name, value)

    def entered(self, name: str, text: str, card: Card | None = None) -> Given:
        value, kind, extension = self.site.checked(name, text, card)
        proof = unplaced(name, value, tidy(text))
        return Given(name, value, [proof | {"extension": extension} if extension else proof], kind)

    def put(self, card: Card, given: Given, old: str = "", *, only_here: bool = False) -> str:
        """Add a value, or put it in place of ``old``. A cell that showed the old one follows."""
        records, name = self.records, given.field
        is_name = card.is_contact and records.bears_name(card) and not only_here
        if name == "organization" and is_name:
            return self._rename(given)
        old = card.value(name) if name in SINGLE_FIELDS else old
        columns = [
            column
            for column, held in FIELD_OF_COLUMN.items()
            if held == name != "organization"
            and old
            and self.site.cells[column] == old
            and self.site.holder(column) is card
        ]
        if old and old != given.value and name not in SINGLE_FIELDS:
            records.remove(card, name, old)
        records.put(card, name, given.value, given.proofs, given.kind)
        for column in columns:
            if KIND_OF_COLUMN.get(column, "") == given.kind:
                self._fix(column, card, given.value)
        return _note_on(given)

    def remove(self, card: Card, name: str, value: str) -> str:
        if name == "organization" and self.records.bears_name(card):
            return self.clear(name)
        self.records.remove(card, name, value)
        return ""

    def move(self, card: Card, given: Given, target: Card) -> str:
        """The site's name is shared: it joins one more record and stays in the others."""
        is_shared = given.field == "organization" and self.records.bears_name(card)
        if target is not card and not is_shared:
            self.records.remove(card, given.field, given.value)
        self.records.put(target, given.field, given.value, given.proofs, given.kind)
        return ""

    def retype(self, cards: Sequence[Card], given: Given, name: str) -> Given:
        """The value goes to another field of the same records."""
        is_number = {given.field, name} <= {"phones", "faxes"}
        shown = (it["text"] for it in given.proofs if it["origin"] in ("text", "entered"))
        text = given.value if is_number or given.field == "hours" else next(shown, given.value)
        value, kind, _ = self.site.checked(name, text, cards[0])
        new = Given(
            name, value, [it | {"field": name, "value": value} for it in given.proofs], kind
        )
        targets = cards[:1] if given.field == "organization" else cards
        for card in targets:
            self.remove(card, given.field, given.value)
        for card in targets:
            self.put(card, new)
        return new

    def card_for(self, column: str, value: str = "") -> Card:
        """The record into which a cell's new value goes."""
        site, cards = self.site, self.records.live_cards()
        part = "person" if column == "person_email" else PART_OF_COLUMN.get(column)
        if part == "person":
            named = (card for card in cards if card.has("person", value))
            person = site.holder("person")
            if column == "person":
                is_respelt = person and _share_a_word(site.cells[column], value)
                return next(named, None) or (is_respelt and person) or Card()
            if not person:
                raise InputError("enter the person's name first")
            return person
        name = FIELD_OF_COLUMN[column]
        holders = [] if part else self.records.holders(name, value)
        of_firm = (
            card
            for card in cards
            if card.is_contact and not card.value("person") and self.records.bears_name(card)
        )
        return (
            min(holders, key=lambda card: bool(card.value("person")), default=None)
            or (site.holder(column) if part and site.cells[column] else None)
            or site.holder("street")
            or next(of_firm, None)
            or Card()
        )

    def fill(self, column: str, given: Given, card: Card | None = None) -> str:
        """With a ``card`` that is another place, the whole address becomes that one's."""
        if column == "organization":
            return self._rename(given)
        if given.kind != (kind := KIND_OF_COLUMN.get(column, given.kind)):
            what = "a VAT number" if kind == "vat" else f"a profile on {kind}"
            raise InputError(f"“{given.value[:60]}” is not {what}")
        card = card or self.card_for(column, given.value)
        place = self.site.holder("street")
        has_moved = PART_OF_COLUMN.get(column) == "address" and place and place is not card
        has_its_hours = place and self.site.cells["hours"] and self.site.holder("hours") is place
        self.records.put(card, given.field, given.value, given.proofs, given.kind)
        self._fix(column, card, given.value)
        if has_moved and (has_its_hours or not self.site.cells["hours"]):
            self._fix("hours", card, "")
        return _note_on(given)

    def fill_form(self, text: str) -> str:
        self.records.state(Fill(FORM_COLUMN, checked_url(text)))
        return ""

    def clear(self, column: str) -> str:
        """The cell stays empty, and its value leaves the records that speak for the firm."""
        if column == "organization":
            return self._rename(Given(column, "", []))
        value = self.site.cells[column]
        card = self.site.holder(column) if column in FIELD_OF_COLUMN else None
        if card and column in PART_OF_COLUMN:
            self.records.assign(card, column, "")
            self._fix(column, card, "")
            return ""
        place = self.site.holder("street")
        for holder in self.records.holders(FIELD_OF_COLUMN.get(column, ""), value):
            is_theirs = holder.value("person") and holder is not place
            if holder is card if column == "person_email" else not is_theirs:
                self.records.remove(holder, FIELD_OF_COLUMN[column], value)
        self.records.state(Fill(column, ""))
        return ""

    def accept(self) -> str:
        """Also the pages whose labels the corrections have changed, so that they teach them."""
        site, records = self.site, self.records
        proofs = [*records.refuted, *records.labels, *records.unlabelled]
        proofs += (it for card in records.cards if card.is_changed for it in card.proofs)
        touched = {proof["url"] for proof in proofs}
        as_found = site.without_edits()
        for url in site.urls:
            is_open = url in touched and not site.page_state(url)
            if is_open and site.labels(url) != as_found.labels(url):
                site.accept_labels(url, site.labels(url))
        records.state(AcceptRow(site.cells))
        return ""

    def _fix(self, column: str, card: Card, value: str) -> None:
        if part := "person" if column == "person_email" else PART_OF_COLUMN.get(column):
            self.records.state(Choose(part, self.records.number_of(card)))
        if column not in PART_OF_COLUMN:
            self.records.state(Fill(column, value))

    def _rename(self, given: Given) -> str:
        old = self.site.cells["organization"] or self.records.name
        self.records.state(Name(given.value, old, given.proofs))
        return f"The site's name is {'changed' if given.value else 'gone'} in all its records."


def _share_a_word(one: str, other: str) -> bool:
    return any(are_named_alike(word, other) for word in one.split() if not word.endswith("."))


def _note_on(given: Given) -> str:
    if given.field == "hours" and not to_opening_hours(given.value):
        return "These hours are kept as text, as they do not read as a week."
    return ""
