"""What a user can say of a site's row. Each method gives a note on its effect."""

from collections.abc import Iterator
from contextlib import contextmanager

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.checking import checked_url
from scrapy_webstruct.review.corrections.record_edits import (
    KIND_OF_COLUMN,
    Given,
    RecordEditor,
    note_on,
)
from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, Card
from scrapy_webstruct.site.corrections.matching import IDENTIFYING_FIELDS, are_named_alike
from scrapy_webstruct.site.corrections.rows import (
    FIELD_OF_COLUMN,
    FORM_COLUMN,
    PART_OF_COLUMN,
    part_holding,
)
from scrapy_webstruct.site.corrections.statements import AcceptRow, Fill, Label

# The cells that list values, each with the field of the records that fills it.
FIELD_OF_LIST = {"other_phones": "phones", "other_emails": "emails", "social": "social"}


class CellEditor(RecordEditor):
    def card_for(self, column: str, value: str = "") -> Card:
        """The record into which a cell's new value goes."""
        site, cards = self.site, self.records.live_cards()
        part = part_holding(column)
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
        return note_on(given)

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

    def add_to_list(self, column: str, text: str) -> str:
        """It joins the row's own record, and leaves the main phone or mailbox as it is."""
        given = self.entered(FIELD_OF_LIST[column], text)
        if self.records.holders(given.field, given.value):
            raise InputError(f"a record has {given.value} already")
        main = {"other_phones": "phone", "other_emails": "email"}.get(column)
        is_settled = main and (self.site.cells[main] or main in self.records.filled)
        self.records.put(self.card_for("phone"), *given)
        if main and is_settled:
            self.records.state(Fill(main, self.site.cells[main]))
        return ""

    def remove_from_list(self, column: str, value: str) -> str:
        """Only a value that leaves all records leaves the cell."""
        name = FIELD_OF_LIST[column]
        for card in self.records.holders(name, value):
            self.records.remove(card, name, value)
        return f"{value} is gone from the site's records."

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


def _share_a_word(one: str, other: str) -> bool:
    return any(are_named_alike(word, other) for word in one.split() if not word.endswith("."))
