"""Find the records that statements speak of, in a reading that may differ from the one then."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from scrapy_webstruct.site.corrections.cards import SINGLE_FIELDS, TELLING_FIELDS, Card
from scrapy_webstruct.site.corrections.statements import Drop, Identify, Set, Statement
from scrapy_webstruct.site.field_words import plain_words

IDENTIFYING_FIELDS = ("person", "street", "department")


def identify(number: int, card: Card, cards: Sequence[Card]) -> Identify:
    """``cards`` are all of the site, in the order in which they were found."""
    if not card.found:
        return Identify(number, "", {}, [], not any(it.is_contact or it.found for it in cards))
    as_found = Card.of(card.found)
    shared = {pair for it in cards if it is not card for pair in it.pairs()}
    values = {
        name: [it for it in held if name not in TELLING_FIELDS or (name, it) not in shared]
        for name, held in as_found.values.items()
    }
    singles = (pair for pair in as_found.pairs() if pair[0] in SINGLE_FIELDS)
    proofs = [proof for pair in singles for proof in as_found.proofs_of(*pair)[:1]]
    is_main = card is cards[0] and not any(map(_is_place, cards[1:]))
    return Identify(number, as_found.fingerprint(), values, proofs, is_main)


def _is_place(card: Card) -> bool:
    return bool(card.value("street")) and not card.value("person")


def match(statements: Iterable[Statement], cards: Sequence[Card]) -> dict[int, Card]:
    """The card of each number that has one. No card gets two numbers."""
    sought: dict[int, _Sought] = {}
    for it in statements:
        if isinstance(it, Identify):
            sought[it.record] = _Sought(it)
        elif isinstance(it, Set) and it.field in IDENTIFYING_FIELDS and it.value:
            sought[it.record].names[it.field].append(it.value)
        elif isinstance(it, Drop):
            sought[it.record].is_dropped = True
    if not sought:
        return {}
    by_fingerprint = defaultdict(list)
    for card in reversed(cards):
        by_fingerprint[card.fingerprint()].append(card)
    found = {
        number: same.pop()
        for number, it in sought.items()
        if (same := by_fingerprint.get(it.then.fingerprint))
    }
    taken = set(found.values())
    holders = Counter(pair for card in cards for pair in card.pairs())
    places = sum(map(_is_place, cards))
    # A record that was dropped chooses last, as it may since have been merged with a good one.
    pairs = [
        (it.is_dropped, -score, number, place)
        for number, it in sought.items()
        if number not in found
        for place, card in enumerate(cards)
        if card not in taken
        and (score := it.likeness(card, holders) or it.is_still_main(card, place, places) / 2)
    ]
    for _, _, number, place in sorted(pairs):
        if number not in found and cards[place] not in taken:
            found[number] = cards[place]
            taken.add(cards[place])
    return found


class _Sought:
    """``names`` has what the record was called when found, and by the user since."""

    def __init__(self, then: Identify) -> None:
        self.then = then
        self.names = {name: list(then.values.get(name, ())) for name in IDENTIFYING_FIELDS}
        self.pairs = {(name, value) for name, values in then.values.items() for value in values}
        self.is_dropped = False

    def likeness(self, card: Card, holders: Counter[tuple[str, str]]) -> float:
        """0 if it is another record."""
        theirs = {it for it in card.pairs() if it[0] not in TELLING_FIELDS or holders[it] == 1}
        common = self.pairs & theirs
        overlap = len(common) / max(len(self.pairs | theirs), 1)
        has_channel = any(name in TELLING_FIELDS for name, _ in common)
        agrees = {name: self._agrees(card, name) for name in IDENTIFYING_FIELDS}
        if agrees["person"] is not None:
            return 3 + overlap if agrees["person"] else 0
        if self.names["person"] or card.value("person"):
            # The name was missed in one of the readings, or is that of a sole trader.
            is_same = has_channel and overlap >= 0.5 and not self.is_dropped
            return 1 + overlap if is_same else 0
        if self.is_dropped:
            is_named_alike = all(
                it or not (self.names[name] or card.value(name)) for name, it in agrees.items()
            )
            is_same = is_named_alike and (has_channel or agrees["street"] or overlap == 1)
            return 1 + overlap if is_same else 0
        is_one_unit = agrees["department"] or not self.names["department"]
        if agrees["street"] and (has_channel or is_one_unit):
            return 2 + overlap
        is_group = not card.is_contact and overlap >= 0.5
        return 1 + overlap if has_channel or agrees["department"] or is_group else 0

    def is_still_main(self, card: Card, place: int, places: int) -> bool:
        """A firm may change its house and its number at once, but must not become its branch."""
        is_first = self.then.is_main and place == 0 and card.is_contact and not self.is_dropped
        has_person = self.names["person"] or card.value("person")
        return is_first and not has_person and (places < 2 or not card.value("street"))

    def _agrees(self, card: Card, name: str) -> bool | None:
        """None unless both have one."""
        if not (card.value(name) and self.names[name]):
            return None
        return any(are_named_alike(card.value(name), text) for text in self.names[name])


def are_named_alike(one: str, other: str) -> bool:
    """Whether one has all the words of the other."""
    ours, theirs = set(plain_words(one)), set(plain_words(other))
    return bool(ours and theirs) and (ours <= theirs or theirs <= ours)
