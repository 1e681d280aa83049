"""What speaks for a text being the heading that tells one place of a page from its others."""

from collections import Counter
from collections.abc import Iterable
from operator import itemgetter

import numpy as np

from scrapy_webstruct.contacts.candidates.firms import is_owner
from scrapy_webstruct.contacts.grouping.departments import Heading
from scrapy_webstruct.contacts.judges.features import Features, Table
from scrapy_webstruct.contacts.layout import TYPE_NUMBER, Census, Layout
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.page.looks import ELEMENT_BIT
from scrapy_webstruct.values.characters import fold

_MOST_COMPARED = 50  # of a group's towns and mailboxes, with each of its headings
_CLASSES = ("department", "town", "org_word", "common", "role", "hours_word", "address_cue")
_RIVAL_TYPES = ("SUBJ", "ORG", "CITY", "STREET", "PER", "FUNC")
_of_rival_types = itemgetter(*map(TYPE_NUMBER.get, _RIVAL_TYPES))
_ZONES = ("h", "bold", "link", "footer", "heading")
_GROUP_TYPES = ("STREET", "TEL", "EMAIL", "SUBJ")


class _AllHeadings:
    def __init__(self, layout: Layout, headings: list[Heading], values: list[Mention]) -> None:
        self.layout, self.census = layout, Census(layout.page, values)
        groups = dict.fromkeys(heading.group for heading in headings)
        self.place_of = {group: place for place, group in enumerate(groups)}
        self.houses = sum(bool(group.houses) for group in groups)
        self.mailboxes = {group: " ".join(group.mailboxes()[:_MOST_COMPARED]) for group in groups}
        self.towns = {
            group: sorted(group.keys.get("CITY", ()))[:_MOST_COMPARED] for group in groups
        }
        self.looks = Counter(map(self.look_of, headings))
        self.tagged_looks = Counter(self.look_of(h) for h in headings if h.mention.confidence)
        self.texts = Counter(heading.mention.key for heading in headings)

    def look_of(self, heading: Heading) -> tuple[str, int, int]:
        tree, element = self.layout.page.tree, heading.mention.element
        return tree.tags[element], tree.depths[element], heading.rank


class _Proposal:
    def __init__(
        self,
        page: _AllHeadings,
        heading: Heading,
        owner: Mention | None,
        probabilities: Scores,
        lexicon: dict[str, int],
    ) -> None:
        self.page, self.layout, self.owner = page, page.layout, owner
        self.group, self.mention, self.value, self.rank = heading
        self.look = page.look_of(heading)
        self.classes = [lexicon.get(w.strip(".,:()"), 0) for w in self.mention.text.lower().split()]
        first, end = self.layout.page.token_range(self.mention.start, self.mention.end)
        self.probabilities = probabilities[first : max(end, first + 1)]
        self.parent = self.layout.page.tree.common_ancestor(
            self.mention.element, self.value.element
        )


feature = Features[_Proposal]()


@feature
def confidence_as_value(it: _Proposal) -> float:
    return it.mention.confidence


@feature.each(_RIVAL_TYPES)
def crf_probability_of(it: _Proposal) -> Iterable[float]:
    best: Iterable[float] = _of_rival_types(np.maximum.reduce(it.probabilities, initial=1e-4))
    return best


@feature.each(("texts", "lines"))
def above_first_value_by(it: _Proposal) -> Iterable[int]:
    return it.rank, it.value.line - it.mention.line


@feature
def type_of_first_value(it: _Proposal) -> int:
    return TYPE_NUMBER[it.value.type]


@feature
def word_count(it: _Proposal) -> int:
    return len(it.classes)


@feature
def share_of_line(it: _Proposal) -> float:
    return it.layout.share_of_line(it.mention)


@feature
def ends_in_colon(it: _Proposal) -> bool:
    return it.layout.page.text.startswith(":", it.mention.end)


@feature.each(_ZONES)
def is_in(it: _Proposal) -> Iterable[bool]:
    return [it.layout.is_in(it.mention.element, ELEMENT_BIT[zone]) for zone in _ZONES]


@feature.each(_CLASSES)
def share_of_words_of_class(it: _Proposal) -> Iterable[float]:
    return [sum([w & BIT[name] > 0 for w in it.classes]) / len(it.classes) for name in _CLASSES]


@feature
def names_the_owner(it: _Proposal) -> bool:
    return is_owner(it.mention, it.owner)


@feature
def names_the_town(it: _Proposal) -> bool:
    return any(town in it.mention.key for town in it.page.towns[it.group])


@feature
def matches_a_mailbox(it: _Proposal) -> bool:
    stems = [word[:4] for word in fold(it.mention.text).split() if len(word) > 3]
    return any(stem in it.page.mailboxes[it.group] for stem in stems)


@feature.each(("count", "for each place", "that are values"))
def peers_by_look(it: _Proposal) -> Iterable[float]:
    peers, tagged = it.page.looks[it.look], it.page.tagged_looks[it.look]
    return peers, peers / len(it.page.place_of), tagged - bool(it.mention.confidence)


@feature
def peers_by_text(it: _Proposal) -> int:
    return it.page.texts[it.mention.key]


@feature.each(("heading", "first value"))
def depth_below_parent(it: _Proposal) -> Iterable[int]:
    depths = it.layout.page.tree.depths
    return [depths[each.element] - depths[it.parent] for each in (it.mention, it.value)]


@feature
def values_in_parent_for_each_own(it: _Proposal) -> float:
    return it.page.census.inside(it.parent)[0] / len(it.group.mentions)


@feature.each(_GROUP_TYPES)
def group_has(it: _Proposal) -> Iterable[bool]:
    return map(it.group.has, _GROUP_TYPES)


@feature
def types_in_group(it: _Proposal) -> int:
    return len(it.group.keys)


@feature
def places_before(it: _Proposal) -> int:
    return it.page.place_of[it.group]


@feature.each(("places", "houses"))
def on_page(it: _Proposal) -> Iterable[int]:
    return len(it.page.place_of), it.page.houses


@feature
def lines_after_third_party(it: _Proposal) -> int:
    return it.layout.lines_after_third_party(it.mention.line)


NAMES = feature.names


def describe_headings(
    layout: Layout,
    headings: list[Heading],
    values: list[Mention],
    owner: Mention | None,
    probabilities: Scores,
    lexicon: dict[str, int],
) -> Table:
    if not headings:
        return feature.table([])
    page = _AllHeadings(layout, headings, values)
    return feature.table([_Proposal(page, h, owner, probabilities, lexicon) for h in headings])
