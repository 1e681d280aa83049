"""A site's records as they are after its statements, one by one."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.site.cells.choices import Choices
from scrapy_webstruct.site.corrections import statements as said
from scrapy_webstruct.site.corrections.cards import (
    CONTACT_FIELDS,
    SINGLE_FIELDS,
    TELLING_FIELDS,
    Card,
    place_of,
)
from scrapy_webstruct.site.corrections.matching import (
    IDENTIFYING_FIELDS,
    are_named_alike,
    identify,
    match,
)
from scrapy_webstruct.site.corrections.statements import Statement
from scrapy_webstruct.site.reports import Record, contacts_among

_CELL_OF_FIELD = {"phones": "phone", "emails": "email"}


class CorrectedSite:
    """The result depends on ``found`` and the statements alone, so taking one back is an undo.

    ``refuted`` is the evidence that statements took out of a record, ``labels`` and ``unlabelled``
    what they say of single mentions. ``added`` are the statements made through this object.
    """

    def __init__(self, found: Sequence[Record], statements: Sequence[Statement] = ()) -> None:
        self.found = found
        self.cards = [Card.of(record) for record in found]
        self.chosen: dict[str, Card] = {}
        self.filled: dict[str, str] = {}
        self.accepted: dict[str, str] | None = None
        self.stated_name: said.Name | None = None
        self.refuted: list[Evidence] = []
        self.removed: set[tuple[str, str]] = set()
        self.labels: list[Evidence] = []
        self.unlabelled: list[Evidence] = []
        self.added: list[Statement] = []
        self._numbered = match(statements, self.cards)
        self._missed: dict[Card, said.Identify] = {}
        self._own_names: set[Card] = set()
        for statement in statements:
            self._apply(statement)

    @property
    def name(self) -> str:
        return self.stated_name.value if self.stated_name else self._found_name

    @cached_property
    def _found_name(self) -> str:
        return Choices(contacts_among(self.found)).site.name

    def live_cards(self) -> list[Card]:
        """Those that give a record, the row's place first."""
        cards = [card for card in self.cards if card.values and not card.is_dropped]
        kept = [
            card
            for card in cards
            if not card.is_emptied or not set(CONTACT_FIELDS).issuperset(card.values)
        ]
        if not any(card.is_contact for card in kept):
            # The last record keeps the name for the row.
            kept = [card for card in cards if card.value("organization")][:1] + kept
        return sorted(kept, key=lambda card: card is not self.chosen.get("address"))

    def holders(self, name: str, value: str) -> list[Card]:
        return [card for card in self.live_cards() if card.has(name, value)]

    def bears_name(self, card: Card) -> bool:
        """Whether it is called as the site is."""
        own = without_legal_form(card.value("organization"))
        return card not in self._own_names and own in ("", without_legal_form(self.name))

    def state(self, statement: Statement) -> None:
        self._apply(statement)
        self.added.append(statement)

    def number_of(self, card: Card) -> int:
        """A card that is not yet among ``cards`` becomes a new record."""
        if card.number is None:
            number = len({it.number for it in self.cards} - {None})
            self._numbered[number] = card
            self.state(identify(number, card, self.cards))
        assert card.number is not None
        return card.number

    def assign(self, card: Card, name: str, value: str, proofs: Iterable[Evidence] = ()) -> None:
        if name in IDENTIFYING_FIELDS and value:
            self._number_namesakes(card, name, value)
        self.state(said.Set(self.number_of(card), name, value, list(proofs)))

    def put(
        self, card: Card, name: str, value: str, proofs: Iterable[Evidence], kind: str = ""
    ) -> None:
        """A channel that no other record has is stated to be this one's alone."""
        if name in SINGLE_FIELDS:
            self.assign(card, name, value, proofs)
        else:
            is_only = name in TELLING_FIELDS and self.holders(name, value) in ([], [card])
            self.state(said.Add(self.number_of(card), name, value, list(proofs), kind, is_only))

    def remove(self, card: Card, name: str, value: str) -> None:
        """A channel that leaves its only record must not come back in another."""
        if name in SINGLE_FIELDS:
            self.assign(card, name, "")
        else:
            is_only = name in TELLING_FIELDS and self.holders(name, value) == [card]
            self.state(said.Remove(None if is_only else self.number_of(card), name, value))

    def drop(self, card: Card) -> None:
        for name, value in card.pairs():
            if name in TELLING_FIELDS:
                self.remove(card, name, value)
        self.number_of(self.cards[0])
        for name in IDENTIFYING_FIELDS:
            self._number_namesakes(card, name, card.value(name))
        self.state(said.Drop(self.number_of(card)))

    def _number_namesakes(self, card: Card, name: str, value: str) -> None:
        """Then it cannot be taken for them. People are told apart by their names alone."""
        for other in self.cards:
            is_rival = name == "person" or not (card.value("person") or other.value("person"))
            if other.found and is_rival and are_named_alike(other.value(name), value):
                self.number_of(other)

    def _apply(self, it: Statement) -> None:
        match it:
            case said.Identify():
                self._identify(it)
            case said.Name():
                self._rename(it)
            case said.Set():
                self._set(self._numbered[it.record], it)
            case said.Add():
                self._add(self._numbered[it.record], it)
            case said.Remove():
                for card in self.cards if it.record is None else [self._numbered[it.record]]:
                    self._take(card, it.field, it.value)
                self.removed.add((it.field, it.value))
            case said.Drop():
                card = self._numbered[it.record]
                for name, value in card.pairs():
                    gone = card.take(name, value)
                    self.refuted += [] if name == "organization" else gone
                card.is_dropped = True
                self.chosen = {part: c for part, c in self.chosen.items() if c is not card}
            case said.Choose():
                self._choose(it.part, self._numbered[it.record])
            case said.Fill(column, None):
                self.filled.pop(column, None)
            case said.Fill(column, str(value)):
                self.filled[column] = value
            case said.AcceptRow():
                self.accepted = it.cells
            case said.AcceptValues():
                self._accept_values(it)
            case said.Label():
                self.labels.append(it.proof)
            case said.Unlabel():
                self._unlabel(it)

    def _identify(self, it: said.Identify) -> None:
        card = self._numbered.setdefault(it.record, Card(is_missed=bool(it.fingerprint)))
        card.number = it.record
        if card.is_missed:
            self._missed[card] = it
        if not card.found:
            self.cards.append(card)

    def _prepare(self, card: Card, name: str, given: Sequence[Evidence] = ()) -> None:
        """Before it gets a value: a missed record comes back, and a new one gets the name."""
        if then := self._missed.pop(card, None):
            for each in SINGLE_FIELDS:
                if each in then.values and (each, "") not in card.stated:
                    proofs = [proof for proof in then.proofs if proof["field"] == each]
                    card.put(each, then.values[each][0], proofs)
            if self.stated_name:
                self._take(card, "organization", card.value("organization"))
        is_unnamed = not card.is_contact or (then and not card.value("organization"))
        if is_unnamed and name in CONTACT_FIELDS and self.name and card not in self._own_names:
            proofs = [p for it in self.cards for p in it.proofs_of("organization", self.name)]
            proofs += self.stated_name.proofs if self.stated_name else []
            found = (proof for record in self.found for proof in record.evidence)
            proofs = proofs or [
                p for p in found if (p["field"], p["value"]) == ("organization", self.name)
            ]
            urls = {proof["url"] for proof in given}
            card.put(
                "organization", self.name, sorted(proofs, key=lambda p: p["url"] not in urls)[:1]
            )

    def _take(self, card: Card, name: str, value: str) -> None:
        self.refuted += card.take(name, value)

    def _set(self, card: Card, it: said.Set) -> None:
        card.stated = {pair for pair in card.stated if pair[0] != it.field}
        if it.value:
            self._prepare(card, it.field, it.proofs)
            self.refuted += card.put(it.field, it.value, it.proofs)
        else:
            self._take(card, it.field, card.value(it.field))
        card.stated.add((it.field, it.value))
        if it.field == "organization":
            self._own_names.discard(card)
            if it.value != self.name:
                self._own_names.add(card)

    def _add(self, card: Card, it: said.Add) -> None:
        self._prepare(card, it.field, it.proofs)
        for other in self.cards if it.is_only else ():
            if other is not card:
                other.take(it.field, it.value)
        card.put(it.field, it.value, it.proofs)
        card.kinds[it.value] = it.kind
        card.stated.add((it.field, it.value))
        self.removed.discard((it.field, it.value))
        # The firm's first number after its cell was cleared is meant to fill it.
        cell = _CELL_OF_FIELD.get(it.field, "")
        if self.filled.get(cell) == "" and not card.value("person"):
            del self.filled[cell]

    def _choose(self, part: str, card: Card) -> None:
        if card in self._missed:
            self._prepare(card, "street")
        for column in said.PARTS[part]:
            self.filled.pop(column, None)
        self.chosen[part] = card

    def _rename(self, it: said.Name) -> None:
        keys = {"", *map(without_legal_form, (it.old, it.value, self.name))}
        self.stated_name = it
        cards = [
            card
            for card in self.cards
            if card.is_contact
            and card not in self._own_names
            and without_legal_form(card.value("organization")) in keys
        ]
        if it.value and not cards:
            cards = [self._numbered[it.record]]
            self._prepare(cards[0], "organization")
            cards[0].stated.add(("organization", it.value))
        for card in cards:
            if it.value:
                if ("organization", card.value("organization")) in card.stated:
                    card.stated.add(("organization", it.value))
                self.refuted += card.put("organization", it.value, it.proofs)
            else:
                self._take(card, "organization", card.value("organization"))

    def _accept_values(self, it: said.AcceptValues) -> None:
        listed = {(name, value, it.url) for name, values in it.values.items() for value in values}
        for card in self.cards:
            shown = {(proof["field"], proof["value"], proof["url"]) for proof in card.proofs}
            for each in shown & listed:
                card.confirm(*each)

    def _unlabel(self, it: said.Unlabel) -> None:
        def is_meant(proof: Evidence) -> bool:
            return (proof["field"], place_of(proof)) == (it.proof["field"], place_of(it.proof))

        self.labels = [proof for proof in self.labels if not is_meant(proof)]
        self.unlabelled.append(it.proof)
        for card in self.cards:
            for proof in list(filter(is_meant, card.proofs)):
                rest = [p for p in card.proofs_of(proof["field"], proof["value"]) if p != proof]
                is_replaced = it.instead and place_of(it.instead) not in map(place_of, rest)
                instead = [it.instead] if it.instead and is_replaced else []
                if rest or instead or not card.has(proof["field"], proof["value"]):
                    card.proofs = [each for each in card.proofs if each != proof] + instead
                    card.is_changed = True
