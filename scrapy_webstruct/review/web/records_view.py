"""A site's records as the interface shows them beside one page."""

from scrapy_webstruct.review.corrections.marks import TYPE_OF_FIELD
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.web.arguments import Json
from scrapy_webstruct.review.web.evidence import evidence_of
from scrapy_webstruct.site.corrections.cards import CONTACT_FIELDS, Card

_MOST_RECORDS = 60
_ORDER = {name: place for place, name in enumerate(CONTACT_FIELDS)}


def records_view(site: OpenSite, url: str, index_of: dict[Card, int], near: int) -> list[Json]:
    """Those of this page in its order, then the others.

    Of a directory it gives those around the record ``near``, the row's own and the user's.
    """
    here = {
        card: None
        for mark in site.marks(url)
        if mark.field != "organization" or len(mark.cards) == 1
        for card in mark.cards
    }
    cards = [*here, *(card for card in site.records.live_cards() if card not in here)]
    middle = next((place for place, card in enumerate(cards) if index_of[card] == near), 0)
    first = max(min(middle - _MOST_RECORDS // 2, len(cards) - _MOST_RECORDS), 0)
    own = site.holder("street")
    return [
        _record_view(site, card, url) | {"number": index_of[card], "is_here": card in here}
        for place, card in enumerate(cards)
        if first <= place < first + _MOST_RECORDS or card is own or not card.found
    ]


def _record_view(site: OpenSite, card: Card, url: str) -> Json:
    pairs = sorted(card.pairs(), key=lambda pair: _ORDER.get(pair[0], len(_ORDER)))
    if card.is_emptied and not set(CONTACT_FIELDS).issuperset(card.values):
        pairs = [pair for pair in pairs if pair[0] not in CONTACT_FIELDS]
    held = dict(reversed(pairs))
    names = (held.get(name) for name in ("person", "department", "organization"))
    record = card.contact("") if card.is_contact else card.group("")
    return {
        "title": next(filter(None, names), pairs[0][1]),
        "confidence": record and record.confidence,
        "is_missed": card.is_missed,
        "values": [
            {
                "type": TYPE_OF_FIELD.get(name, name),
                "field": name,
                "value": value,
                "is_stated": (name, value) in card.stated,
                "is_site_name": name == "organization" and site.records.bears_name(card),
                "evidence": evidence_of(site, card, name, value, url),
            }
            for name, value in pairs
        ],
    }
