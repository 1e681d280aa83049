"""Find where on a page the plain values of its records stand."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.splitting import TOKEN
from scrapy_webstruct.page.tokens import Page

Record = Mapping[str, Sequence[str]]
Place = tuple[int, int]  # first and end token

# Roles and headings are also ordinary words, so they count only beside their record.
_ONLY_BESIDE_RECORD = frozenset({"FUNC", "SUBJ"})
_NAMES_OF_PLACES = frozenset({"CITY", "STATE", "COUNTRY"})
_ADDRESS_ANCHORS = ("STREET", "ZIPCODE")
_BESIDE = 4
_WITHIN_NUMBER = re.compile(r"(?<=\d[.,])\d|(?<=\d)[.,]\d")


class Projection(NamedTuple):
    """``records`` gives the numbers of the records that each span belongs to."""

    spans: list[Span]
    records: list[set[int]]
    missing: list[tuple[str, str]]


def squash(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def project(page: Page, records: Sequence[Record]) -> Projection:
    finder = _Finder(page)
    claims: dict[tuple[str, Place], set[int]] = {}
    repeats: list[tuple[str, Place]] = []
    missing: dict[tuple[str, str], None] = {}
    for number, record in enumerate(records):
        found = {(k, v): finder.places(k, v) for k, values in record.items() for v in values}
        missing |= {
            key: None for key, places in found.items() if not places and not finder.links(*key)
        }
        for (kind, value), places in found.items():
            for place in _beside_record(kind, value, places, found):
                claims.setdefault((kind, place), set()).add(number)
            repeats += [(kind, p) for p in places if _counts_anywhere(kind, value, finder.text(p))]
    is_free = [True] * len(page.words)
    chosen: dict[Place, tuple[str, set[int]]] = {}
    for kind, place in sorted(claims, key=_precedence) + sorted(repeats, key=_precedence):
        if all(is_free[slice(*place)]):
            is_free[slice(*place)] = [False] * (place[1] - place[0])
            chosen[place] = kind, claims.get((kind, place), set())
    ordered = sorted(chosen.items())
    spans = [Span(k, int(page.starts[a]), int(page.ends[b - 1])) for (a, b), (k, _) in ordered]
    return Projection(spans, [numbers for _, (_, numbers) in ordered], list(missing))


def _precedence(claim: tuple[str, Place]) -> tuple[bool, int, bool, Place]:
    """Longer values win; a "Tel/Fax" number is a phone; a firm named for its owner, a person."""
    kind, (first, end) = claim
    return kind == "ORG", first - end, kind in ("FAX", "SUBJ", "STATE"), (first, end)


def _beside_record(
    kind: str, value: str, places: list[Place], found: dict[tuple[str, str], list[Place]]
) -> list[Place]:
    if len(places) < 2:
        return places
    others = {key: at for key, at in found.items() if at and key[0] != "ORG" and key[1] != value}
    if kind == "FUNC":
        anchor_types: Sequence[str] = ("PER",)
    else:
        anchor_types = _ADDRESS_ANCHORS if kind in _NAMES_OF_PLACES else ()
    anchors = [place for (k, _), at in others.items() if k in anchor_types for place in at]
    if not anchors and others:
        fewest = min(map(len, others.values()))
        anchors = [place for at in others.values() if len(at) == fewest for place in at]
    if not anchors:
        return places[:1]

    def distance(place: Place, anchor: Place) -> float:
        if place[1] <= anchor[0]:
            # A town stands after its street, and a heading before all that it heads.
            return anchor[0] - place[1] + (3 if kind in _NAMES_OF_PLACES else 0.5)
        if anchor[1] <= place[0]:
            return place[0] - anchor[1] + (30 if kind == "SUBJ" else 0)
        return float("inf")

    nearest = [min((distance(place, anchor), place) for place in places) for anchor in anchors[:20]]
    limit = min(nearest)[0] + _BESIDE
    return sorted({place for gap, place in nearest if gap <= limit})


def _counts_anywhere(kind: str, value: str, shown: str) -> bool:
    if kind in _ONLY_BESIDE_RECORD:
        return False
    if kind in _NAMES_OF_PLACES or kind == "ORG":
        return len(value) > 2 and (shown[0].isupper() or shown == value)
    return len(squash(value)) > 4


class _Finder:
    """Finds values whatever their case, spacing and punctuation, but only as whole tokens."""

    def __init__(self, page: Page) -> None:
        self.page = page
        squashed = [squash(word) for word in page.words]
        self.tokens = [token for token, word in enumerate(squashed) if word]
        self.offsets = [0, *accumulate(len(squashed[token]) for token in self.tokens)]
        self.letters = "".join(squashed)
        self.found: dict[str, list[Place]] = {}

    def text(self, place: Place) -> str:
        return self.page.text[self.page.starts[place[0]] : self.page.ends[place[1] - 1]]

    def links(self, kind: str, value: str) -> bool:
        """A value in a ``mailto:`` or ``tel:`` link is on the page, though not in its text."""
        links = (link for link in self.page.tree.sources if "mailto:" in link or "tel:" in link)
        is_channel = kind in ("EMAIL", "TEL", "FAX")
        return is_channel and any(squash(value) in squash(link) for link in links)

    def places(self, kind: str, value: str) -> list[Place]:
        if kind == "EMAIL":
            emails = (email for email in self.page.emails if email.address == value.lower())
            if places := [self.page.token_range(email.start, email.end) for email in emails]:
                return places
        if value not in self.found:
            self.found[value] = self._search(value)
        return self.found[value]

    def _search(self, value: str) -> list[Place]:
        wanted, places, start = squash(value), [], -1
        while wanted and (start := self.letters.find(wanted, start + 1)) >= 0:
            first, end = (bisect_left(self.offsets, at) for at in (start, start + len(wanted)))
            if self.offsets[first] == start and self.offsets[end] == start + len(wanted):
                places.append(self._with_signs(value, self.tokens[first], self.tokens[end - 1] + 1))
        return [place for place in places if self._is_same_amount(value, place)] or places

    def _is_same_amount(self, value: str, place: Place) -> bool:
        """A price of £5 is neither the 5 of "5 left" nor a part of "£5.50"."""
        ends = int(self.page.starts[place[0]]), int(self.page.ends[place[1] - 1])
        currencies = {sign for sign in value if unicodedata.category(sign) == "Sc"}
        is_part = any(_WITHIN_NUMBER.match(self.page.text, at) for at in ends)
        return not is_part and currencies <= set(self.text(place))

    def _with_signs(self, value: str, first: int, end: int) -> Place:
        """Take in the signs at the value's ends, as in "(0113) 496" or "Ltd."."""
        tokens, words = TOKEN.findall(value), self.page.words
        inner = [position for position, token in enumerate(tokens) if squash(token)]
        for sign in reversed(tokens[: inner[0]]):
            first -= first > 0 and words[first - 1] == sign
        for sign in tokens[inner[-1] + 1 :]:
            end += end < len(words) and words[end] == sign
        return first, end
