"""The texts that might tell one place of a page from its others, and what speaks for each."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.contacts.candidates.firms import is_owner
from scrapy_webstruct.contacts.candidates.tagged import trimmed_mention
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.judges.forest import Row
from scrapy_webstruct.contacts.layout import (
    BOLD,
    FOOTER,
    HEADING,
    LINK,
    TYPE_NUMBER,
    Census,
    H,
    Layout,
    keys_of,
)
from scrapy_webstruct.contacts.mentions import Mention, start_of
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.page.arrays import Scores
from scrapy_webstruct.values.characters import fold

_LONGEST = 70
_LINES_ABOVE = 4
_BLOCKS = 2
_MOST_COMPARED = 50  # of a group's towns and mailboxes, with each of its headings
_CLASSES = [
    BIT[name]
    for name in ("department", "town", "org_word", "common", "role", "hours_word", "address_cue")
]
_CHANCES = itemgetter(*map(TYPE_NUMBER.get, ("SUBJ", "ORG", "CITY", "STREET", "PER", "FUNC")))


class Heading(NamedTuple):
    group: Group
    mention: Mention
    first_value: Mention  # of those that it would head
    rank: int  # how many other texts stand between the two


def find_headings(layout: Layout, groups: list[Group], values: list[Mention]) -> list[Heading]:
    """Those that places already have, and the untagged lines above each block of their values."""
    places = [group for group in groups if group.is_record() and not group.has("PER", "ORG")]
    place_of = {mention: group for group in places for mention in group.mentions}
    headings: list[Heading] = []
    blocks: Counter[Group] = Counter()
    previous = None
    for value in values:
        if group := place_of.get(value):
            goes_on = previous and place_of.get(previous) is group
            if value.type == "SUBJ":
                place = bisect_left(group.mentions, value.end, key=start_of)
                first = group.mentions[place] if place < len(group.mentions) else value
                headings.append(Heading(group, value, first, 0))
            elif len(places) > 1 and not goes_on and blocks[group] < _BLOCKS:
                blocks[group] += 1
                above = _texts_between(layout, previous.end if previous else 0, value)
                headings += (Heading(group, m, value, rank) for rank, m in enumerate(above))
        previous = value
    return headings


def _texts_between(layout: Layout, floor: int, value: Mention) -> Iterator[Mention]:
    page = layout.page
    first = max(value.line - _LINES_ABOVE, 1 if page.title else 0)
    for line in reversed(range(first, min(value.line + 1, len(page.lines)))):
        start = page.line_starts[line]
        start, end = max(start, floor), min(start + len(page.lines[line]), value.start)
        if 1 < end - start <= _LONGEST and (mention := trimmed_mention(page, "SUBJ", start, end)):
            yield mention


def describe_headings(
    layout: Layout,
    headings: list[Heading],
    values: list[Mention],
    owner: Mention | None,
    chances: Scores,
    lexicon: dict[str, int],
) -> list[Row]:
    if not headings:
        return []
    page, census = layout.page, Census(layout.page, values)
    groups = {
        group: number for number, group in enumerate(dict.fromkeys(h.group for h in headings))
    }
    tags, depths = page.tree.tags, page.tree.depths
    looks = [(tags[h.mention.element], depths[h.mention.element], h.rank) for h in headings]
    peers, texts = Counter(looks), Counter(heading.mention.key for heading in headings)
    chosen = Counter(look for look, h in zip(looks, headings, strict=True) if h.mention.confidence)
    houses = sum(bool(group.houses) for group in groups)
    mailboxes = {group: " ".join(group.mailboxes()[:_MOST_COMPARED]) for group in groups}
    towns = {group: sorted(group.keys.get("CITY", ()))[:_MOST_COMPARED] for group in groups}
    rows: list[Row] = []
    for look, (group, mention, value, rank) in zip(looks, headings, strict=True):
        words = mention.text.lower().split()
        classes = [lexicon.get(word.strip(".,:()"), 0) for word in words]
        first, end = page.token_range(mention.start, mention.end)
        parent = page.tree.common_ancestor(mention.element, value.element)
        stems = [word[:4] for word in fold(mention.text).split() if len(word) > 3]
        rows.append(
            [
                mention.confidence,
                *_CHANCES(
                    np.maximum.reduce(chances[first : max(end, first + 1)], initial=1e-4).tolist()
                ),
                rank,
                value.line - mention.line,
                TYPE_NUMBER[value.type],
                len(words),
                mention.text[0].isupper(),
                mention.has_digit(),
                layout.share_of_line(mention),
                layout.lines[mention.line][-1] in ".!?",
                page.text.startswith(":", mention.end),
                *[layout.is_in(mention.element, zone) for zone in (H, BOLD, LINK, FOOTER, HEADING)],
                *[
                    (len(words) - [*map(bit.__and__, classes)].count(0)) / len(words)
                    for bit in _CLASSES
                ],
                mention.key in keys_of("generic_titles"),
                mention.key in keys_of("head_office_words"),
                is_owner(mention, owner),
                any(town in mention.key for town in towns[group]),
                any(stem in mailboxes[group] for stem in stems),
                peers[look],
                peers[look] / len(groups),
                chosen[look] - bool(mention.confidence),
                texts[mention.key],
                depths[mention.element] - depths[parent],
                depths[value.element] - depths[parent],
                census.inside(parent)[0] / len(group.mentions),
                *map(group.has, ("STREET", "TEL", "EMAIL", "SUBJ")),
                len(group.keys),
                groups[group],
                len(groups),
                houses,
                layout.lines_after_third_party(mention.line),
            ]
        )
    return rows


def give_headings(headings: list[Heading], chances: list[float], least: float) -> None:
    """Each place keeps its likeliest heading, if that is likely enough."""
    best: dict[Group, tuple[float, Mention]] = {}
    for (group, mention, *_), chance in zip(headings, chances, strict=True):
        if group not in best or chance > best[group][0]:
            best[group] = chance, mention
    for group, (chance, mention) in best.items():
        group.keep(lambda other: other.type != "SUBJ")
        if chance >= least:
            mention.confidence = chance
            group.insert([mention])
