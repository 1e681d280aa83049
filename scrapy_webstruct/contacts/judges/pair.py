"""What speaks for two groups, wherever they stand, being one record."""

from collections.abc import Iterable
from itertools import repeat

import numpy as np

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.grouping.pairing import TELLING_TYPES
from scrapy_webstruct.contacts.judges.features import Features, Table
from scrapy_webstruct.contacts.layout import FOOTER, HEADER, PAGE_KINDS, Layout, keys_of

_COUNTED = (*TELLING_TYPES, "FUNC", "HOURS", "CITY")
_COUNTED_ON_PAGE = ("PER", "SUBJ", "TEL", "EMAIL")
_MOST_MAILBOXES = 4


class _Side:
    """One group, with its place among the page's."""

    def __init__(self, layout: Layout, group: Group, place: int, houses_before: int) -> None:
        self.layout, self.group, self.first = layout, group, group.mentions[0]
        self.place, self.houses_before = place, houses_before
        self.mailboxes = group.mailboxes()


of_side = Features[_Side]()


@of_side.each(_COUNTED)
def count_of(side: _Side) -> Iterable[int]:
    return map(len, map(side.group.keys.get, _COUNTED, repeat(())))


@of_side
def count_of_types(side: _Side) -> int:
    return len(side.group.keys)


@of_side
def houses_before(side: _Side) -> int:
    return side.houses_before


@of_side
def is_record_by_itself(side: _Side) -> bool:
    return side.group.is_record()


@of_side
def has_role_mailbox(side: _Side) -> bool:
    return not keys_of("role_mailboxes").isdisjoint(side.mailboxes)


@of_side
def place_on_page(side: _Side) -> float:
    return side.first.start / (len(side.layout.page.text) or 1)


@of_side
def length_of_first_line(side: _Side) -> int:
    return len(side.layout.lines[side.first.line])


@of_side.each(("footer", "header"))
def is_in(side: _Side) -> Iterable[bool]:
    return [side.layout.is_in(side.first.element, zone) for zone in (FOOTER, HEADER)]


@of_side
def lines_after_third_party(side: _Side) -> int:
    return side.layout.lines_after_third_party(side.first.line)


class _Pair:
    def __init__(self, first: _Side, second: _Side) -> None:
        self.sides, self.first, self.second = (first, second), first.group, second.group
        self.agreement = [self.agrees_on(kind) for kind in TELLING_TYPES]

    def agrees_on(self, kind: str) -> int:
        """1 if they share a value of this type, -1 if each has others, else 0."""
        if kind not in self.first.keys or kind not in self.second.keys:
            return 0
        return 1 if self.first.shares(self.second, kind) else -1


feature = Features[_Pair]()


@feature.each((*TELLING_TYPES, "CITY"))
def agree_on(pair: _Pair) -> Iterable[int]:
    return *pair.agreement, pair.agrees_on("CITY")


@feature.each(("agree", "differ"))
def types_that(pair: _Pair) -> Iterable[int]:
    return pair.agreement.count(1), pair.agreement.count(-1)


@feature
def one_repeats_the_other(pair: _Pair) -> bool:
    return _is_within(pair.first, pair.second) or _is_within(pair.second, pair.first)


@feature
def only_one_is_a_person(pair: _Pair) -> bool:
    return pair.first.has("PER") != pair.second.has("PER")


@feature.each(("SUBJ", "STREET"))
def groups_with(pair: _Pair) -> Iterable[int]:
    return [pair.first.has(kind) + pair.second.has(kind) for kind in ("SUBJ", "STREET")]


@feature
def mailbox_matches_name(pair: _Pair) -> bool:
    first, second = pair.sides
    return _names_mailbox(first, second) or _names_mailbox(second, first)


@feature
def groups_apart(pair: _Pair) -> int:
    return pair.sides[1].place - pair.sides[0].place


@feature
def lines_apart(pair: _Pair) -> int:
    return pair.second.mentions[0].line - pair.first.mentions[-1].line


@feature
def steps_apart_in_tree(pair: _Pair) -> int:
    tree = pair.sides[0].layout.page.tree
    last, following = pair.first.mentions[-1].element, pair.second.mentions[0].element
    parent = tree.common_ancestor(last, following)
    return tree.depths[last] + tree.depths[following] - 2 * tree.depths[parent]


of_page = Features[list[_Side]]()


@of_page
def groups_on_page(sides: list[_Side]) -> int:
    return len(sides)


@of_page.each(_COUNTED_ON_PAGE)
def on_page(sides: list[_Side]) -> Iterable[int]:
    keys = [side.group.keys for side in sides]
    return [len({key for each in keys for key in each.get(kind, ())}) for kind in _COUNTED_ON_PAGE]


@of_page
def houses_on_page(sides: list[_Side]) -> int:
    return len({min(side.group.houses) for side in sides if side.group.houses})


@of_page.each(PAGE_KINDS)
def page_is(sides: list[_Side]) -> Iterable[bool]:
    return sides[0].layout.page_kinds.values()


NAMES = [
    *feature.names,
    *(f"{side} {name}" for side in ("first", "second") for name in of_side.names),
    *of_page.names,
]


def describe_pairs(layout: Layout, groups: list[Group], pairs: list[tuple[int, int]]) -> Table:
    if not pairs:
        return np.zeros((0, len(NAMES)), np.float32)
    sides, houses = [], 0
    for place, group in enumerate(groups):
        sides.append(_Side(layout, group, place, houses))
        houses += bool(group.houses)
    tables = (
        feature.table([_Pair(sides[a], sides[b]) for a, b in pairs]),
        of_side.table(sides).take(pairs, axis=0).reshape(len(pairs), -1),
        of_page.table([sides]).repeat(len(pairs), axis=0),
    )
    return np.concatenate(tables, axis=1)


def _is_within(part: Group, whole: Group) -> bool:
    return all(keys <= whole.keys.get(kind, set()) for kind, keys in part.keys.items())


def _names_mailbox(person: _Side, other: _Side) -> bool:
    names, boxes = person.group.keys.get("PER", ()), other.mailboxes[:_MOST_MAILBOXES]
    return any(name[:4] in box or name[-4:] in box for name in names for box in boxes)
