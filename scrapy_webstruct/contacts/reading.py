"""From a page's spans to groups of mentions, one judged step at a time."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np

from scrapy_webstruct.contacts.candidates.cloaks import is_cloaked
from scrapy_webstruct.contacts.candidates.firms import has_legal_form, is_owner, without_legal_form
from scrapy_webstruct.contacts.candidates.leftovers import is_believable, likely_places
from scrapy_webstruct.contacts.candidates.names import Name, find_names, without_town
from scrapy_webstruct.contacts.candidates.outsiders import is_outsiders
from scrapy_webstruct.contacts.candidates.selection import (
    Coverage,
    best_apart,
    set_confidences,
)
from scrapy_webstruct.contacts.candidates.streets import (
    with_house_numbers,
    with_postcodes_freed,
    without_firm,
)
from scrapy_webstruct.contacts.candidates.tagged import find_candidates, find_mentions
from scrapy_webstruct.contacts.candidates.towns import with_places_mended
from scrapy_webstruct.contacts.grouping.completion import Doubts, complete
from scrapy_webstruct.contacts.grouping.declared import (
    declared_names,
    declared_records,
    merge_declared,
)
from scrapy_webstruct.contacts.grouping.departments import (
    Heading,
    find_headings,
    give_headings,
    without_owner,
)
from scrapy_webstruct.contacts.grouping.directories import name_entries
from scrapy_webstruct.contacts.grouping.groups import Group, join
from scrapy_webstruct.contacts.grouping.imprints import as_imprint
from scrapy_webstruct.contacts.grouping.pairing import (
    candidate_pairs,
    misplaced_pairs,
    repeats,
)
from scrapy_webstruct.contacts.grouping.tables import find_columns
from scrapy_webstruct.contacts.judges.contender import describe_candidates
from scrapy_webstruct.contacts.judges.features import Table
from scrapy_webstruct.contacts.judges.heading import describe_headings
from scrapy_webstruct.contacts.judges.link import describe_links
from scrapy_webstruct.contacts.judges.owner import describe_names
from scrapy_webstruct.contacts.judges.pair import describe_pairs
from scrapy_webstruct.contacts.judges.panel import Judges
from scrapy_webstruct.contacts.judges.surroundings import Candidates
from scrapy_webstruct.contacts.judges.value import describe_contenders
from scrapy_webstruct.contacts.layout import FAR, FOOTER, Layout
from scrapy_webstruct.contacts.lessons.grouping import link_features, pair_features, shifted
from scrapy_webstruct.contacts.mentions import NUMBERS, TYPES, Mention, start_of
from scrapy_webstruct.contacts.regions import page_regions
from scrapy_webstruct.contacts.scope import SelectedParts
from scrapy_webstruct.model.products import product
from scrapy_webstruct.model.spans import Tagging
from scrapy_webstruct.model.tagger import Lessons
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.phones import normalize_phone

_LEAST_OWNER = 0.15
_LEAST_CONTENDER = 0.025
_LEAST_SURE = 0.35
LEAST_VALUE = 0.35
_LEAST_HEADING = 0.35
_LEAST_FIRM = 0.5
_LEAST_FIRMS = 2
_NO_ROWS = np.zeros((0, 0), np.float32)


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
        scope: SelectedParts | None = None,
        cloaked_emails: bool = True,
    ) -> None:
        self.page = page
        self.lexicon = lexicon
        self.scope = scope
        self.cloaked_emails = cloaked_emails
        self.layout = Layout(page)
        self.probabilities = product(tagging.probabilities, _to_own_types(*tagging.types))
        self.mentions = find_mentions(page, tagging.spans, lexicon)
        candidates = find_candidates(self.layout, self.mentions, self.probabilities, lexicon)
        self.guessed_names = [m for m in candidates if m.guess and m.type == "ORG"]
        self.candidates = [m for m in candidates if not (m.guess and m.type == "ORG")]
        self.declared = declared_records(page)
        for record in self.declared:
            record.mentions = list(filter(self.covers, record.mentions))
        everything = self.mentions + [m for record in self.declared for m in record.mentions]
        self.region_votes = page_regions(page, everything, region)
        self.regions = list(self.region_votes)
        self.names: list[Name] = []
        self.owner: Mention | None = None
        self.contenders: list[int] = []
        self.values: list[Mention] = []
        self.doubts: list[Mention] = []
        self.groups: list[Group] = []
        self.pairs: list[tuple[int, int]] = []
        self.headings: list[Heading] = []
        for mention in everything:
            if mention.type in NUMBERS:
                read_number(mention, self.regions)

    def judge_values(self, judges: Judges) -> None:
        if self.candidates or self.declared or self.layout.page_kinds["front"]:
            for name, (ask, take) in _VALUE_STEPS.items():
                take(self, judges[name].probabilities(ask(self)))

    def judge_groups(self, judges: Judges, lessons: Lessons) -> None:
        for name, (ask, take) in _GROUP_STEPS.items() if self.values else ():
            take(self, self.taught(name, judges[name].probabilities(ask(self)), lessons))
        merge_declared(self.groups, self.declared, self.owner)

    def taught(self, judge: str, probabilities: list[float], lessons: Lessons) -> list[float]:
        """A judge's answers, as review has corrected them."""
        if not (weights := lessons.get(judge)):
            return probabilities
        rows = zip(probabilities, self.lesson_features(judge), strict=True)
        return [shifted(probability, features, weights) for probability, features in rows]

    def lesson_features(self, judge: str) -> Iterator[list[str]]:
        """For each row that the link judge or the pair judge was just asked."""
        if judge == "link":
            return link_features(self.page, self.values)
        return pair_features(self.page, self.groups, self.pairs)

    def ask_owner(self) -> Table:
        mentions = self.mentions + self.guessed_names
        self.names = find_names(self.layout, mentions, declared_names(self.page))
        return describe_names(self.layout, self.mentions, self.names, self.lexicon)

    def choose_owner(self, probabilities: list[float]) -> None:
        if probabilities and max(probabilities) >= _LEAST_OWNER:
            name = self.names[probabilities.index(max(probabilities))]
            name = without_town(name, self.names, self.page)
            self.owner = name.best.with_confidence(max(probabilities))

    def ask_contenders(self) -> Table:
        if not self.candidates:
            return _NO_ROWS
        self._arrays = Candidates(self.layout, self.candidates, self.owner)
        self._first_look = describe_candidates(self._arrays, self.probabilities, self.lexicon)
        return self._first_look

    def choose_contenders(self, probabilities: list[float]) -> None:
        set_confidences(self.candidates, probabilities)
        self.contenders = [
            place
            for place, mention in enumerate(self.candidates)
            if mention.confidence >= _LEAST_CONTENDER or mention.has_cue
        ]

    def ask_values(self) -> Table:
        if not self.contenders:
            return _NO_ROWS
        sure = set(best_apart(self.page.text, self.candidates, _LEAST_SURE))
        is_sure = np.array([mention in sure for mention in self.candidates])
        return describe_contenders(self._arrays, self._first_look, self.contenders, is_sure)

    def choose_values(self, probabilities: list[float]) -> None:
        contenders = [self.candidates[place] for place in self.contenders]
        set_confidences(contenders, probabilities)
        for mention in contenders:
            if mention.confidence < LEAST_VALUE and self._is_plainly_a_number(mention):
                mention.confidence = LEAST_VALUE
        contenders = [m for m in contenders if self.covers(m) and not is_outsiders(self.layout, m)]
        best = dict.fromkeys(best_apart(self.page.text, contenders, LEAST_VALUE))
        self.doubts = [mention for mention in contenders if mention not in best]
        firms = [m for m in best if m.type == "ORG" and self._is_other_firm(m)]
        # One other name is more often a building, a bank or a brand than a directory's entry.
        is_list = len({m.key for m in firms}) >= _LEAST_FIRMS
        listed = {m for m in firms if is_list or self._is_sister_firm(m)}
        values = [m for m in best if m.type != "ORG" or m in listed]
        values = list(with_places_mended(self.page, values, self.regions))
        values = list(with_postcodes_freed(self.page, values, self.doubts))
        numbered = with_house_numbers(self.page, values, self.regions)
        own = [name.best.text for name in self.names if is_owner(name.best, self.owner)]
        own = [text for text in own if not any(map(str.isdigit, text))]
        self.values = [without_firm(self.page, value, own) for value in numbered]

    def _is_plainly_a_number(self, mention: Mention) -> bool:
        """Such as "Phone: 738264", though no numbering plan has it."""
        is_alone = mention.has_cue and len(self.layout.lines[mention.line]) < len(mention.text) + 12
        return is_alone and self.layout.lines_after_third_party(mention.line) == FAR

    def _is_other_firm(self, name: Mention) -> bool:
        is_other = not is_owner(name, self.owner) or self._is_sister_firm(name)
        return is_other and not self.layout.is_credited(name) and name.confidence >= _LEAST_FIRM

    def _is_sister_firm(self, name: Mention) -> bool:
        """Two legal names are two firms, however alike."""
        texts = name.text, self.owner.text if self.owner else ""
        return all(map(has_legal_form, texts)) and len(set(map(without_legal_form, texts))) == 2

    def ask_links(self) -> Table:
        return describe_links(self.layout, self.values)

    def link(self, probabilities: list[float]) -> None:
        columns = find_columns(self.page.tree, self.values)
        in_column = {mention for column in columns for mention in column}
        allowed = [
            probability * (in_column.isdisjoint(pair) and self._are_on_one_side(*pair))
            for probability, pair in zip(probabilities, pairwise(self.values), strict=True)
        ]
        singles = [Group([mention]) for mention in self.values]
        linked = join(singles, list(pairwise(range(len(singles)))), allowed)
        groups = [*map(Group, columns), *(g for g in linked if g.mentions[0] not in in_column)]
        self.groups = sorted(groups, key=lambda group: group.mentions[0].start)

    def _are_on_one_side(self, first: Mention, second: Mention) -> bool:
        """A footer speaks for the whole page, not for the card that happens to stand above it."""
        return self.layout.is_in(first.element, FOOTER) == self.layout.is_in(second.element, FOOTER)

    def ask_pairs(self) -> Table:
        self.pairs = candidate_pairs(self.groups)
        return describe_pairs(self.layout, self.groups, self.pairs)

    def pair(self, probabilities: list[float]) -> None:
        misplaced = misplaced_pairs(self.layout, self.groups, self.pairs)
        allowed = [
            0 if is_misplaced else p
            for p, is_misplaced in zip(probabilities, misplaced, strict=True)
        ]
        groups = join(self.groups, self.pairs, allowed)
        if same := repeats(groups):
            groups = join(groups, same, [1] * len(same))
        if self.layout.page_kinds["imprint"]:
            groups = as_imprint(groups, self.owner)
        self.groups = complete(self.layout, groups, Doubts(self.page, self.doubts, self.values))

    def ask_headings(self) -> Table:
        values = sorted(self.grouped(), key=start_of)
        found = find_headings(self.layout, self.groups, values)
        self.headings = [heading for heading in found if self.covers(heading.mention)]
        return describe_headings(
            self.layout, self.headings, values, self.owner, self.probabilities, self.lexicon
        )

    def head(self, probabilities: list[float]) -> None:
        give_headings(self.headings, probabilities, _LEAST_HEADING)
        for group in self.groups:
            without_owner(self.page, group, self.owner)
        name_entries(self.layout, self.groups, self.lexicon)

    def covers(self, mention: Mention) -> bool:
        if not self.cloaked_emails and is_cloaked(self.page, mention):
            return False
        if not self.scope:
            return True
        if mention.origin == "text":
            return self.scope.has_text(mention.start)
        return self.scope.has_element(mention.element)

    def grouped(self) -> dict[Mention, None]:
        return {mention: None for group in self.groups for mention in group.mentions}

    def entities(self, values: dict[Mention, None]) -> list[Mention]:
        """The grouped values, and what else the CRF tagged, such as a town in prose."""
        coverage = Coverage(self.page.text, values)
        tagged = [m for m in self.mentions if m.tagged and m not in values and coverage.take(m)]
        others = [mention.with_confidence(mention.tagged) for mention in tagged]
        others += filter(coverage.take, likely_places(self.page, self.probabilities))
        others = [m for m in others if self.covers(m) and is_believable(self.page, m, self.lexicon)]
        links = [link.with_confidence(m.confidence) for m in (*values, *others) for link in m.links]
        return [*values, *others, *links]


_VALUE_STEPS = {
    "owner": (Reading.ask_owner, Reading.choose_owner),
    "contender": (Reading.ask_contenders, Reading.choose_contenders),
    "value": (Reading.ask_values, Reading.choose_values),
}
_GROUP_STEPS = {
    "link": (Reading.ask_links, Reading.link),
    "pair": (Reading.ask_pairs, Reading.pair),
    "heading": (Reading.ask_headings, Reading.head),
}
STEPS = _VALUE_STEPS | _GROUP_STEPS


@lru_cache(maxsize=64)
def _to_own_types(*types: str) -> Scores:
    return np.array(np.equal.outer(np.array(types, str), np.array(TYPES)), np.float32)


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
