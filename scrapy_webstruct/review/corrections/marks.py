"""The mentions on one page. They follow from the site's corrected records, and are never stored."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.items import CHANNEL_FIELDS, FIELD_OF_TYPE, Evidence
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.checking import tidy
from scrapy_webstruct.site.corrections.cards import EXTRA_FIELDS, Card
from scrapy_webstruct.site.corrections.matching import IDENTIFYING_FIELDS, are_named_alike
from scrapy_webstruct.site.corrections.site import CorrectedSite

TYPE_OF_FIELD = {name: kind for kind, name in FIELD_OF_TYPE.items()}

# Wherever such a value stands, it is a mention; the name of a town or a price need not be.
_SOUGHT_FIELDS = ("organization", "person", "street", *CHANNEL_FIELDS)
_RETYPED = {"phones": "faxes", "faxes": "phones"}


@dataclass(eq=False)
class Mark:
    """``start`` and ``end`` index the page's text. ``cards`` are the records that have it."""

    field: str
    value: str
    start: int
    end: int
    proof: Evidence
    cards: list[Card]

    @property
    def id(self) -> str:
        return f"{self.field}:{self.start}:{self.end}:{self.value}"

    @property
    def type(self) -> str:
        return TYPE_OF_FIELD.get(self.field, self.field)

    @property
    def is_label(self) -> bool:
        """Whether a model can learn it: links, markup and profiles are found by rules."""
        return self.start < self.end and self.field not in EXTRA_FIELDS

    def overlaps(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


class Place(NamedTuple):
    """A part of a page's text; empty for a value that only a link or markup has."""

    start: int
    end: int


def locate(page: Page, proof: Evidence) -> Place | None:
    """The page may have changed since. Then its text is sought, nearest to where it stood."""
    start, end = page.text_range(proof["start"], proof["end"])
    if proof["origin"] != "text":
        return Place(start, start) if proof["end"] <= len(page.html) else None
    if _letters(page.text[start:end]) == _letters(proof["text"]):
        return Place(start, end) if start < end else None
    return min(occurrences(page, proof["text"]), key=lambda it: abs(it.start - start), default=None)


def _letters(text: str) -> str:
    return "".join(tidy(text).split())


def occurrences(page: Page, text: str) -> Iterator[Place]:
    if words := text.split():
        pattern = r"\s+".join(map(re.escape, words))
        yield from (Place(*it.span()) for it in re.finditer(rf"(?<!\w){pattern}(?!\w)", page.text))


def proof_at(page: Page, name: str, value: str, place: Place, confidence: float = 1.0) -> Evidence:
    start, end = page.source_range(*place)
    return {
        "field": name,
        "value": value,
        "text": page.text[place.start : place.end].replace("\n", " "),
        "url": page.url,
        "start": start,
        "end": end,
        "xpath": page.xpath(page.element_around(*place)),
        "origin": "text",
        "confidence": confidence,
    }


def labels_of(page: Page, marks: Iterable[Mark]) -> list[Span]:
    """Whole words. Of marks that overlap, as a number that is both phone and fax, the first."""
    spans: list[Span] = []
    for mark in marks:
        first, last = page.token_range(mark.start, mark.end)
        if mark.is_label and first < last and (not spans or page.starts[first] >= spans[-1].end):
            spans.append(Span(mark.type, int(page.starts[first]), int(page.ends[last - 1])))
    return spans


def marks_on(
    page: Page, site: CorrectedSite, tagged: Iterable[Span], normalise: Callable[[str, str], str]
) -> list[Mark]:
    """The records' evidence, then what else is ``tagged``, then where stated values stand too.

    ``normalise`` gives the value of a field's text.
    """
    marking = _Marking(page, site)
    marking.add_evidence()
    marking.add_tagged(tagged, normalise)
    marking.add_stated()
    marking.give_repeats_to_neighbours()
    return sorted(marking.marks.values(), key=lambda mark: (mark.start, -mark.end))


class _Marking:
    def __init__(self, page: Page, site: CorrectedSite) -> None:
        self.page, self.site = page, site
        self.cards = site.live_cards()
        self.marks: dict[str, Mark] = {}
        self._taken = bytearray(len(page.text))
        self._repeats: list[Mark] = []
        self._holders: defaultdict[tuple[str, str], list[Card]] = defaultdict(list)
        for card in self.cards:
            for pair in card.pairs():
                self._holders[pair].append(card)
        self._unlabelled = self._places(site.unlabelled)

    def _places(self, proofs: Iterable[Evidence]) -> set[tuple[str, Place | None]]:
        here = (proof for proof in proofs if proof["url"] == self.page.url)
        return {(proof["field"], locate(self.page, proof)) for proof in here}

    def _add(self, name: str, value: str, place: Place, proof: Evidence) -> Mark:
        mark = Mark(name, value, *place, proof, [])
        self._taken[place.start : place.end] = b"\1" * (place.end - place.start)
        return self.marks.setdefault(mark.id, mark)

    def _is_free(self, name: str, place: Place) -> bool:
        is_taken = any(self._taken[place.start : place.end])
        return not is_taken and (name, place) not in self._unlabelled

    def add_evidence(self) -> None:
        held = [(card, proof) for card in self.cards for proof in card.proofs]
        for card, proof in [*held, *((None, proof) for proof in self.site.labels)]:
            is_here = proof["url"] == self.page.url and proof["origin"] != "inferred"
            if is_here and (place := locate(self.page, proof)):
                value = card and _value_meant(card, proof["field"], proof["value"])
                if card or not any(self._taken[place.start : place.end]):
                    mark = self._add(proof["field"], value or proof["value"], place, proof)
                    mark.cards += [card] if card and value and card not in mark.cards else []

    def add_tagged(self, tagged: Iterable[Span], normalise: Callable[[str, str], str]) -> None:
        site = self.site
        labelled = {(proof["field"], proof["value"]) for proof in site.labels}
        wrong = [it for it in site.refuted if (it["field"], it["value"]) not in labelled]
        refuted = (site.removed - labelled) | {(it["field"], it["value"]) for it in wrong}
        refuted_places = self._places(wrong)
        old_names = {without_legal_form(value) for name, value in refuted if name == "organization"}
        chips = {(m.field, m.proof["start"], m.proof["end"]) for m in self.marks.values()}
        read = {(p["field"], p["text"]): p["value"] for card in self.cards for p in card.proofs}
        for span in tagged:
            name, place = FIELD_OF_TYPE.get(span.type, span.type), Place(span.start, span.end)
            # Markup may name the very words that the model tagged.
            is_known = (name, *self.page.source_range(*place)) in chips
            if is_known or not self._is_free(name, place):
                continue
            text = tidy(self.page.text[span.start : span.end])
            value = read.get((name, text)) or normalise(name, text)
            if name == "organization" and (name, value) not in refuted:
                core = without_legal_form(value)
                if site.name and core == without_legal_form(site.name):
                    value = site.name
                elif core in old_names and (name, value) not in self._holders:
                    continue
            if (name, value) in refuted and (name, value) not in self._holders:
                name = _RETYPED.get(name, name)
                if (name, value) not in self._holders:
                    continue
            elif (name, place) in refuted_places:
                continue
            self._add_repeat(name, value, place, span.confidence)

    def add_stated(self) -> None:
        stated = [pair for card in self.cards for pair in card.stated]
        stated += [("organization", self.site.name)] if self.site.stated_name else []
        for name, value in sorted(set(stated), key=lambda pair: (-len(pair[1]), pair)):
            proofs = (p for card in self._holders[name, value] for p in card.proofs_of(name, value))
            texts = {proof["text"] for proof in proofs if proof["origin"] in ("text", "entered")}
            for text in sorted(texts) if name in _SOUGHT_FIELDS else ():
                for place in occurrences(self.page, text):
                    if self._is_free(name, place):
                        self._add_repeat(name, value, place, 1.0)

    def _add_repeat(self, name: str, value: str, place: Place, confidence: float) -> None:
        proof = proof_at(self.page, name, value, place, round(confidence, 3))
        mark = self._add(name, value, place, proof)
        mark.cards = list(self._holders.get((name, value), ()))
        self._repeats += [mark] if len(mark.cards) > 1 and name != "organization" else []

    def give_repeats_to_neighbours(self) -> None:
        """Of two records with one town, a mention is that of the one whose values are nearest."""
        starts = defaultdict(list)
        for mark in sorted(self.marks.values(), key=lambda mark: mark.start):
            if len(mark.cards) == 1:
                starts[mark.cards[0]].append(mark.start)

        def distance(card: Card, start: int) -> float:
            after = bisect_left(starts[card], start)
            near = starts[card][max(after - 1, 0) : after + 1]
            return min((abs(each - start) for each in near), default=float("inf"))

        for mark in self._repeats:
            mark.cards = [min(mark.cards, key=lambda card: distance(card, mark.start))]


def _value_meant(card: Card, name: str, value: str) -> str:
    """A page may spell a record's name or street in another way; "" for any other value."""
    if card.has(name, value):
        return value
    is_spelling = name in ("organization", *IDENTIFYING_FIELDS)
    return card.value(name) if is_spelling and are_named_alike(card.value(name), value) else ""
