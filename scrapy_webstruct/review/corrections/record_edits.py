"""What a user can say of a site's records and cells. Each method gives a note on its effect."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.checking import checked_url, tidy
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, Card, place_of, unplaced
from scrapy_webstruct.site.corrections.matching import IDENTIFYING_FIELDS, are_named_alike
from scrapy_webstruct.site.corrections.rows import FIELD_OF_COLUMN, FORM_COLUMN, PART_OF_COLUMN
from scrapy_webstruct.site.corrections.statements import AcceptRow, Choose, Fill, Label, Name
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
        return _note_on(given)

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
        with self._keeping_labels(given):
            return (
                self._rename(given) if column == "organization" else self._fill(column, given, card)
            )

    def _fill(self, column: str, given: Given, card: Card | None) -> str:
        if given.kind != (kind := KIND_OF_COLUMN.get(column, given.kind)):
            what = "a VAT number" if kind == "vat" else f"a profile on {kind}"
            raise InputError(f"“{given.value[:60]}” is not {what}")
        card = card or self.card_for(column, given.value)
        place = self.site.holder("street")
        if PART_OF_COLUMN.get(column) == "address" and place and place is not card:
            self._follow_place(place, card)
        old, holder = self.site.cells[column], self.site.holder(column)
        origins = {it["origin"] for it in holder.proofs_of(given.field, old)} if holder else set()
        is_typo = origins == {given.proofs[0]["origin"]} == {"entered"} and old != given.value
        if (
            holder
            and is_typo
            and given.field not in SINGLE_FIELDS
            and not self.records.holders(*given[:2])
        ):
            self.records.remove(holder, given.field, old)
        if column == "person" and card is not self.site.holder(column):
            self.records.state(Fill("person_email", None))
        self.records.put(card, given.field, given.value, given.proofs, given.kind)
        self._fix(column, card, given.value)
        return _note_on(given)

    def _follow_place(self, old: Card, new: Card) -> None:
        """What came with the old place gives way, unless the user has put it there."""
        site = self.site
        hours = site.cells["hours"]
        if hours and site.holder("hours") is old and ("hours", hours) not in old.stated:
            self._fix("hours", new, "")
        for column in ("phone", "email"):
            name = FIELD_OF_COLUMN[column]
            is_old = (
                old.has(name, site.cells[column]) and (name, site.cells[column]) not in old.stated
            )
            if is_old and new.value(name) and not new.has(name, site.cells[column]):
                self._fix(column, new, new.value(name))

    def fill_form(self, text: str) -> str:
        self.records.state(Fill(FORM_COLUMN, checked_url(text, self.site.found.final_url)))
        return ""

    def clear(self, column: str) -> str:
        """The cell stays empty. Its value leaves only the record that speaks for the whole firm."""
        site, records, value = self.site, self.records, self.site.cells[column]
        name = FIELD_OF_COLUMN.get(column, "")
        card = site.holder(column) if name else None
        with self._keeping_labels():
            if column == "organization":
                return self._rename(Given(column, "", []))
            if card and column in PART_OF_COLUMN and column != "person":
                records.assign(card, column, "")
                self._fix(column, card, "")
                return ""
            for holder in records.holders(name, value) if column != "person" else ():
                is_general = not any(map(holder.value, IDENTIFYING_FIELDS))
                is_own = is_general or holder is site.holder("street")
                if holder is card if column == "person_email" else is_own:
                    records.remove(holder, name, value)
        for each in ("person", "job_title", "person_email") if column == "person" else [column]:
            records.state(Fill(each, ""))
        is_kept = records.holders(name, value)
        return f"The cell is empty. {value} stays in the records." if is_kept else ""

    @contextmanager
    def _keeping_labels(self, new: Given | None = None) -> Iterator[None]:
        """A value that is unwanted or outdated is still a phone or a street to the tagger.

        That does not hold if ``new`` only mends its spelling or its ends.
        """
        refuted = self.records.refuted
        known = len(refuted)
        yield
        is_entered = not new or all(proof["origin"] == "entered" for proof in new.proofs)
        for proof in refuted[known:] if is_entered else ():
            if proof["origin"] == "text" and not (
                new and are_named_alike(new.value, proof["value"])
            ):
                self.records.state(Label(proof))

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
        named = (
            it for it in self.records.live_cards() if it.is_contact and self.records.bears_name(it)
        )
        bearer = self.records.number_of(next(named, None) or Card())
        self.records.state(Name(bearer, given.value, old, given.proofs))
        return f"The site's name is {'changed' if given.value else 'gone'} in all its records."


def _share_a_word(one: str, other: str) -> bool:
    return any(are_named_alike(word, other) for word in one.split() if not word.endswith("."))


def _note_on(given: Given) -> str:
    if given.field == "hours" and not to_opening_hours(given.value):
        return "These hours are kept as text, as they do not read as a week."
    return ""
