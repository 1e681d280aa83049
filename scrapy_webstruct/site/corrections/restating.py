"""Statements for corrections of which only the result is known."""

from collections.abc import Sequence

from scrapy_webstruct.contacts.items import Evidence
from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, Card
from scrapy_webstruct.site.corrections.matching import identify, match
from scrapy_webstruct.site.corrections.rows import FORM_COLUMN, PART_OF_COLUMN, cells_of
from scrapy_webstruct.site.corrections.site import CorrectedSite
from scrapy_webstruct.site.corrections.statements import AcceptRow, Choose, Fill, Name, Statement
from scrapy_webstruct.site.reports import SiteReport


def restated(
    found: SiteReport, corrected: SiteReport, earlier: Sequence[Statement] = ()
) -> list[Statement]:
    """They make the one report of the other, and hold nothing that is in neither.

    If the ``earlier`` statements accepted the row, so do these.
    """
    accepted = next((it.cells for it in reversed(earlier) if isinstance(it, AcceptRow)), None)

    def is_stated(column: str) -> bool:
        return accepted is None or any(_fixes(it, column) for it in earlier)

    site = CorrectedSite(found.records)
    wanted = [Card.of(record) for record in corrected.records]
    pairs = match([identify(n, card, wanted) for n, card in enumerate(wanted)], site.cards)
    matched = set(pairs.values())
    for card in [card for card in site.cards if card not in matched]:
        site.drop(card)
    cards = {each: pairs.get(number) or Card() for number, each in enumerate(wanted)}
    restate(site, cards)
    for each, card in cards.items():
        for proof in each.proofs:
            for column in filter(is_stated, proof.get("cells", ())):
                part = PART_OF_COLUMN.get(column)
                site.state(
                    Choose(part, site.number_of(card)) if part else Fill(column, proof["value"])
                )
    for column in filter(is_stated, corrected.cleared):
        if PART_OF_COLUMN.get(column) not in site.chosen:
            site.state(Fill(column, ""))
    if corrected.contact_form_url != found.contact_form_url:
        site.state(Fill(FORM_COLUMN, corrected.contact_form_url))
    if accepted is not None:
        # A cell that now has a value which nobody has checked sends the site back to the queue.
        cells = cells_of(corrected.outcome().row())
        site.state(AcceptRow({it: text * (text == cells[it]) for it, text in accepted.items()}))
    return site.added


def _fixes(statement: Statement, column: str) -> bool:
    match statement:
        case Choose(part):
            return part == PART_OF_COLUMN.get(column)
        case Fill():
            return statement.column == column
    return isinstance(statement, Name) and column == "organization"


def restate(site: CorrectedSite, cards: dict[Card, Card]) -> None:
    """Give each of the site's cards the values of its key, and state those that the key states."""
    for wanted, card in cards.items():
        for name, value in card.pairs():
            if name not in SINGLE_FIELDS and not wanted.has(name, value):
                site.remove(card, name, value)
    for wanted, card in cards.items():
        # The name comes last, as a new record gets the site's without a statement.
        for name, value in sorted(wanted.pairs(), key=lambda pair: pair[0] == "organization"):
            is_unstated = (name, value) in wanted.stated - card.stated
            if is_unstated or not card.has(name, value):
                proofs = list(map(_unmarked, wanted.proofs_of(name, value)))
                site.put(card, name, value, proofs, wanted.kinds.get(value, ""))
        for name in SINGLE_FIELDS:
            if card.value(name) and not wanted.value(name):
                site.assign(card, name, "")


def _unmarked(proof: Evidence) -> Evidence:
    proof = proof.copy()
    proof.pop("cells", None)
    return proof
