"""What speaks for two groups, wherever they stand, being one record."""

from collections.abc import Iterator
from itertools import combinations, pairwise, product, repeat

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.judges.forest import Row
from scrapy_webstruct.contacts.layout import FOOTER, HEADER, Layout, keys_of
from scrapy_webstruct.contacts.mentions import CHANNELS

_SHARING = ("PER", "STREET", "TEL", "FAX", "EMAIL", "ZIPCODE", "SUBJ")
_COUNTED = (*_SHARING, "FUNC", "HOURS", "CITY")
# How many groups a value or a loose detail is compared with; this keeps a directory linear.
_FEW = 4


def is_postal_twin(first: Group, second: Group) -> bool:
    """A house and a P.O. box side by side, with no more than one set of phones between them."""
    if not (first.has("STREET") and second.has("STREET")) or bool(first.houses) == bool(
        second.houses
    ):
        return False
    is_close = second.mentions[0].line - first.mentions[-1].line < 4
    return is_close and not (first.has(*CHANNELS, "PER") and second.has(*CHANNELS, "PER"))


def candidate_pairs(groups: list[Group]) -> list[tuple[int, int]]:
    """Groups that share a value or are neighbours, and loose details with the first places."""
    if len(groups) < 2:
        return []
    by_value: dict[tuple[str, str], list[int]] = {}
    for place, group in enumerate(groups):
        values = [(kind, key) for kind in _SHARING for key in group.keys.get(kind, ())]
        for value in [*values, *(("house", house) for house in group.houses)]:
            by_value.setdefault(value, []).append(place)
    pairs = set(pairwise(range(len(groups))))
    for places in by_value.values():
        pairs.update((first, other) for first in places[:_FEW] for other in places)
    impersonal = [place for place, group in enumerate(groups) if not group.has("PER")]
    anchors = [place for place in impersonal if groups[place].houses][:2] + impersonal[:2]
    anchors += [place for place, group in enumerate(groups) if group.has("PER")][:1]
    pairs.update((anchor, place) for anchor in anchors for place in impersonal)
    pairs.update(combinations(impersonal[-_FEW:], 2))
    ordered = sorted({(min(pair), max(pair)) for pair in pairs if pair[0] != pair[1]})
    return [(a, b) for a, b in ordered if not groups[a].excludes(groups[b])]


def repeats(groups: list[Group]) -> list[tuple[int, int]]:
    """Places that give the same house, and the same number or mailbox, under no two headings."""
    first_with: dict[tuple[str, str], int] = {}
    pairs = []
    for place, group in enumerate(groups):
        channels = [key for kind in ("TEL", "EMAIL") for key in sorted(group.keys.get(kind, ()))]
        for value in product(() if group.has("PER") else group.houses, channels[:_FEW]):
            first = first_with.setdefault(value, place)
            if first != place and not group.differs(groups[first], "SUBJ"):
                pairs.append((first, place))
    return sorted(set(pairs))


def misplaced_pairs(
    layout: Layout, groups: list[Group], pairs: list[tuple[int, int]]
) -> list[bool]:
    """A footer's loose details are the whole firm's: not a later branch's, nor one person's."""
    if not pairs:
        return []
    places = [group for group in groups if group.houses]
    people = [group for group in groups if group.has("PER")]
    later = {
        g for g in places[1:] if g.keys.get("SUBJ", set()).isdisjoint(keys_of("head_office_words"))
    }
    particular = later | set(people if len(people) > 1 else ())
    loose = {
        group
        for group in groups
        if not group.has("PER", "STREET") and layout.is_in(group.mentions[0].element, FOOTER)
    }
    return [
        groups[a] in particular
        and groups[b] in loose
        and not any(groups[a].shares(groups[b], kind) for kind in CHANNELS)
        and not layout.is_in(groups[a].mentions[-1].element, FOOTER)
        for a, b in pairs
    ]


def describe_pairs(layout: Layout, groups: list[Group], pairs: list[tuple[int, int]]) -> list[Row]:
    if not pairs:
        return []
    of_page = [
        len(groups),
        *[
            len({key for g in groups for key in g.keys.get(k, ())})
            for k in ("PER", "SUBJ", "TEL", "EMAIL")
        ],
        len({min(group.houses) for group in groups if group.houses}),
        *layout.page_kinds,
    ]
    tree, depths = layout.page.tree, layout.page.tree.depths
    of_group = list(_describe_groups(layout, groups))
    mailboxes = [group.mailboxes()[:_FEW] for group in groups]
    rows: list[Row] = []
    for a, b in pairs:
        first, second = groups[a], groups[b]
        shared = [first.shares(second, kind) - first.differs(second, kind) for kind in _SHARING]
        last, following = first.mentions[-1], second.mentions[0]
        parent = tree.common_ancestor(last.element, following.element)
        rows.append(
            [
                *shared,
                shared.count(1),
                shared.count(-1),
                _is_within(first, second) or _is_within(second, first),
                first.has("PER") != second.has("PER"),
                any(group.has("STREET") and not group.houses for group in (first, second)),
                first.shares(second, "CITY") - first.differs(second, "CITY"),
                first.has("SUBJ") + second.has("SUBJ"),
                first.has("STREET") + second.has("STREET"),
                _names_mailbox(first, mailboxes[b]) or _names_mailbox(second, mailboxes[a]),
                b - a,
                following.line - last.line,
                depths[last.element] + depths[following.element] - 2 * depths[parent],
                *of_group[a],
                *of_group[b],
                *of_page,
            ]
        )
    return rows


def _describe_groups(layout: Layout, groups: list[Group]) -> Iterator[Row]:
    places_before = 0
    for group in groups:
        first = group.mentions[0]
        yield [
            *map(len, map(group.keys.get, _COUNTED, repeat(()))),
            len(group.keys),
            places_before,
            group.is_record(),
            not keys_of("role_mailboxes").isdisjoint(group.mailboxes()),
            not group.keys.get("SUBJ", set()).isdisjoint(keys_of("head_office_words")),
            first.start / (len(layout.page.text) or 1),
            len(layout.lines[first.line]),
            layout.is_in(first.element, FOOTER),
            layout.is_in(first.element, HEADER),
            layout.lines_after_third_party(first.line),
        ]
        places_before += bool(group.houses)


def _is_within(part: Group, whole: Group) -> bool:
    return all(keys <= whole.keys.get(kind, set()) for kind, keys in part.keys.items())


def _names_mailbox(person: Group, mailboxes: list[str]) -> bool:
    names = person.keys.get("PER", ())
    return any(name[:4] in box or name[-4:] in box for name in names for box in mailboxes)
