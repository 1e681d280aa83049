"""From a page's spans to groups of mentions, one judged step at a time."""

from itertools import pairwise

import numpy as np

from scrapy_webstruct.contacts.candidates import find_candidates, find_mentions
from scrapy_webstruct.contacts.completion import Doubts, complete
from scrapy_webstruct.contacts.declared import declared_names, declared_records, merge_declared
from scrapy_webstruct.contacts.forest import Forest, Judges, Row, Rows
from scrapy_webstruct.contacts.grouping import (
    Group,
    candidate_pairs,
    describe_links,
    describe_pairs,
    is_postal_twin,
    join,
)
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import CHANNELS, NUMBERS, TYPES, Mention
from scrapy_webstruct.contacts.owner import Name, describe_names, find_names, is_owner
from scrapy_webstruct.contacts.plausibility import Candidates
from scrapy_webstruct.contacts.regions import page_regions
from scrapy_webstruct.contacts.scope import Scope
from scrapy_webstruct.contacts.strangers import without_strangers
from scrapy_webstruct.contacts.tables import find_columns
from scrapy_webstruct.model.spans import Tagging
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.phones import normalize_phone

_LEAST_OWNER = 0.2
_LEAST_CONTENDER = 0.04
_LEAST_SURE = 0.35
_LEAST_VALUE = 0.38
_LEAST_FIRM = 0.5
_HEAD_START = 0.05


class Reading:
    """Each ``ask`` method gives the rows for one judge, and the method after it takes the answer.

    Training goes through the same steps, and so learns from the rows that extraction will see.
    """

    def __init__(
        self,
        page: Page,
        tagging: Tagging,
        lexicon: dict[str, int],
        region: str | None = None,
        scope: Scope | None = None,
    ) -> None:
        self.page = page
        self.lexicon = lexicon
        self.scope = scope
        self.layout = Layout(page)
        is_type = np.equal.outer(np.array(tagging.types, str), np.array(TYPES))
        self.chances = tagging.chances @ is_type.astype(np.float32)
        self.mentions = find_mentions(page, tagging.spans, lexicon)
        self.candidates = find_candidates(page, self.mentions, self.chances)
        self.declared = declared_records(page)
        for record in self.declared:
            record.mentions = list(filter(self.covers, record.mentions))
        everything = self.mentions + [m for record in self.declared for m in record.mentions]
        self.regions = page_regions(page, everything, region)
        self.names: list[Name] = []
        self.owner: Mention | None = None
        self.contenders: list[int] = []
        self.values: list[Mention] = []
        self._taken = bytearray()
        self.groups: list[Group] = []
        self.pairs: list[tuple[int, int]] = []
        for mention in everything:
            if mention.type in NUMBERS:
                read_number(mention, self.regions)

    def judge(self, judges: Judges) -> None:
        self.choose_owner(judges.owner, self.ask_owner())
        self.choose_contenders(judges.contender, self.ask_contenders())
        self.choose_values(judges.value, self.ask_values())
        self.link(judges.link, self.ask_links())
        self.pair(judges.pair, self.ask_pairs())
        self.groups = complete(self.page, self.groups, Doubts(self._doubts, self.values))
        merge_declared(self.groups, self.declared, self.owner)

    def ask_owner(self) -> list[Row]:
        self.names = find_names(
            self.layout,
            [*self.mentions, *(m for m in self.candidates if m.guess)],
            declared_names(self.page),
        )
        return describe_names(self.layout, self.mentions, self.names, self.lexicon)

    def choose_owner(self, judge: Forest, rows: list[Row]) -> None:
        chances = judge.probabilities(rows)
        if chances and max(chances) >= _LEAST_OWNER:
            self.owner = self.names[chances.index(max(chances))].best.with_confidence(max(chances))

    def ask_contenders(self) -> Rows:
        if not self.candidates:
            return []
        self._table = Candidates(self.layout, self.candidates, self.owner)
        return self._table.first_look(self.chances, self.lexicon)

    def choose_contenders(self, judge: Forest, rows: Rows) -> None:
        self._first_chances = chances = judge.probabilities(rows)
        self.contenders = [n for n, chance in enumerate(chances) if chance >= _LEAST_CONTENDER]

    def ask_values(self) -> Rows:
        if not self.contenders:
            return []
        is_sure = np.zeros(len(self.candidates), bool)
        is_sure[self._best({n: self._first_chances[n] for n in self.contenders}, _LEAST_SURE)] = (
            True
        )
        chances = np.array(self._first_chances, np.float32)
        return self._table.second_look(self.contenders, is_sure, chances)

    def choose_values(self, judge: Forest, rows: Rows) -> None:
        chances = dict(zip(self.contenders, judge.probabilities(rows), strict=True))
        # "Tel./Fax" gives two candidates, which stand or fall together.
        for one, other in pairwise(self.contenders):
            first, second = self.candidates[one], self.candidates[other]
            if (first.type, second.type, first.start) == ("TEL", "FAX", second.start):
                chances[one] = chances[other] = max(chances[one], chances[other])
        for place, chance in chances.items():
            self.candidates[place].confidence = chance
        best = self._best(chances, _LEAST_VALUE)
        self._doubts = [self.candidates[n] for n in sorted(chances.keys() - best)]
        self._doubts = list(filter(self.covers, self._doubts))
        chosen = (self.candidates[place] for place in best)
        self.values = without_strangers(self.layout, list(filter(self._is_value, chosen)))

    def _is_value(self, mention: Mention) -> bool:
        if mention.type == "ORG" and (
            mention.confidence < _LEAST_FIRM or is_owner(mention, self.owner)
        ):
            return False
        return self.covers(mention)

    def _best(self, chances: dict[int, float], least: float) -> list[int]:
        """Of candidates that overlap, the likeliest; the CRF's own choice has a head start."""
        passed = [place for place, chance in chances.items() if chance >= least]
        passed.sort(key=lambda n: _HEAD_START * bool(self.candidates[n].guess) - chances[n])
        self._taken = bytearray(len(self.page.text))
        return sorted(place for place in passed if self._take(self.candidates[place]))

    def _take(self, mention: Mention) -> bool:
        if mention.type in CHANNELS:
            return True
        if is_free := self._is_free(mention):
            self._taken[mention.start : mention.end] = b"\1" * (mention.end - mention.start)
        return is_free

    def _is_free(self, mention: Mention) -> bool:
        return self._taken.find(1, mention.start, mention.end) < 0

    def ask_links(self) -> list[Row]:
        return describe_links(self.layout, self.values, self._doubts)

    def link(self, judge: Forest, rows: list[Row]) -> None:
        groups = [Group([mention]) for mention in self.values]
        in_footer = [self.layout.zones(mention.element, "footer") for mention in self.values]
        # A footer speaks for the whole page, not for the card that happens to stand above it.
        sides = zip(judge.probabilities(rows), pairwise(in_footer), strict=True)
        chances = [chance * (above == below) for chance, (above, below) in sides]
        columns = find_columns(self.values)
        in_column = {mention for column in columns for mention in column}
        pairs = list(pairwise(range(len(groups))))
        chances = [
            c * in_column.isdisjoint(pair)
            for c, pair in zip(chances, pairwise(self.values), strict=True)
        ]
        self.groups = [g for g in join(groups, pairs, chances) if g.mentions[0] not in in_column]
        self.groups = sorted(
            [*self.groups, *map(Group, columns)], key=lambda g: g.mentions[0].start
        )

    def ask_pairs(self) -> list[Row]:
        self.pairs = candidate_pairs(self.groups)
        return describe_pairs(self.layout, self.groups, self.pairs)

    def pair(self, judge: Forest, rows: list[Row]) -> None:
        judged = zip(self.pairs, judge.probabilities(rows), strict=True)
        chances = [
            max(c, b == a + 1 and is_postal_twin(self.groups[a], self.groups[b]))
            for (a, b), c in judged
        ]
        self.groups = join(self.groups, self.pairs, chances)

    def covers(self, mention: Mention) -> bool:
        if not self.scope:
            return True
        if mention.origin == "text":
            return self.scope.has_text(mention.start)
        return self.scope.has_element(mention.element)

    def entities(self) -> list[Mention]:
        """The records' values, and what else the CRF tagged, such as a town in prose."""
        values = dict.fromkeys(mention for group in self.groups for mention in group.mentions)
        self._taken = bytearray(len(self.page.text))
        for mention in values:
            self._take(mention)
        others = [m for m in self.mentions if m.tagged and m not in values and self._is_free(m)]
        others = [m.with_confidence(m.tagged) for m in others if self.covers(m)]
        links = [link.with_confidence(m.confidence) for m in (*values, *others) for link in m.links]
        return [*values, *others, *links]


def read_number(mention: Mention, regions: list[str]) -> None:
    """A link often gives the country code that the text leaves out."""
    phone = normalize_phone(mention.text, regions)
    for link in mention.links:
        read_number(link, regions)
        digits = "".join(filter(str.isdigit, mention.text))
        if link.phone and link.phone.valid and link.phone.e164.endswith(digits[-7:]):
            phone = link.phone if "+" in link.text or not (phone and phone.valid) else phone
    mention.phone = phone
    if phone:
        mention.set_value(phone.e164)
