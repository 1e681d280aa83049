"""The texts that might tell one place of a page from its others."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import partial
from operator import is_not
from typing import NamedTuple

from scrapy_webstruct.contacts.candidates.names import BEFORE_BRANCH
from scrapy_webstruct.contacts.candidates.tagged import trimmed_mention
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import Mention, key_of, start_of
from scrapy_webstruct.page.tokens import Page

_LONGEST = 70
_LINES_ABOVE = 4
_BLOCKS = 2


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


def give_headings(headings: list[Heading], probabilities: list[float], least: float) -> None:
    """Each place keeps its likeliest heading, if that is likely enough."""
    best: dict[Group, tuple[float, Mention]] = {}
    for (group, mention, *_), probability in zip(headings, probabilities, strict=True):
        if group not in best or probability > best[group][0]:
            best[group] = probability, mention
    for group, (probability, mention) in best.items():
        group.keep(lambda other: other.type != "SUBJ")
        if probability >= least:
            mention.confidence = probability
            group.insert([mention])


def without_owner(page: Page, group: Group, owner: Mention | None) -> None:
    """Of "Birch & Lane – Leeds office", the end is the department."""
    for heading in [mention for mention in group.mentions if mention.type == "SUBJ"]:
        dash = BEFORE_BRANCH.search(page.text, heading.start, heading.end)
        is_firms = dash and owner and key_of(page.text[heading.start : dash.start()]) == owner.key
        if dash and is_firms and (rest := trimmed_mention(page, "SUBJ", dash.end(), heading.end)):
            group.keep(partial(is_not, heading))
            group.insert([rest.with_confidence(heading.confidence)])
