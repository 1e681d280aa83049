"""What a user can say of a site's records. Each method gives a note on its effect."""

from collections.abc import Sequence
from typing import NamedTuple

from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.checking import tidy
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, Card, place_of, unplaced
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, PART_OF_COLUMN, part_holding
from scrapy_webstruct.site.corrections.statements import Choose, Fill, Name
from scrapy_webstruct.site.row import NETWORKS
from scrapy_webstruct.values.countries import is_postcode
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
        country = card.value("country") if card else self.site.cells["country"]
        if name == "postcode" and country and not is_postcode(value, country):
            raise InputError(f"“{value}” is not a postcode of {country}; is the country right?")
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
        return note_on(given)

    def remove(self, card: Card, name: str, value: str) -> str:
        if name == "organization" and self.records.bears_name(card):
            return self._rename(Given(name, "", []))
        self.records.remove(card, name, value)
        return ""

    def move(self, card: Card, given: Given, target: Card) -> str:
        """The site's name is shared: it joins one more record and stays in the others."""
        is_shared = given.field == "organization" and self.records.bears_name(card)
        if target is not card and not is_shared:
            self.records.remove(card, given.field, given.value)
        self.records.put(target, given.field, given.value, given.proofs, given.kind)
        is_away = (
            target is not card and target.value("street") and card is self.site.holder("street")
        )
        for column in ("phone", "email"):
            if is_away and (FIELD_OF_COLUMN[column], self.site.cells[column]) == given[:2]:
                if not card.value(given.field):
                    return f"The row's own place now has no {column}; check that cell."
                self._fix(column, card, card.value(given.field))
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

    def _fix(self, column: str, card: Card, value: str) -> None:
        if part := part_holding(column):
            self.records.state(Choose(part, self.records.number_of(card)))
        if column not in PART_OF_COLUMN:
            self.records.state(Fill(column, value))

    def _rename(self, given: Given) -> str:
        old = self.site.cells["organization"] or self.records.name
        named = (
            it for it in self.records.live_cards() if it.is_contact and self.records.bears_name(it)
        )
        bearer = self.records.number_of(next(named, None) or Card())
        self.records.state(Name(bearer, given.value, old, given.proofs))
        return f"The site's name is {'changed' if given.value else 'gone'} in all its records."


def note_on(given: Given) -> str:
    if given.field == "hours" and not to_opening_hours(given.value):
        return "These hours are kept as text, as they do not read as a week."
    return ""
