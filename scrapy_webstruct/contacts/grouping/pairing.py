"""Which groups of a page might be one record, and which never are."""

from itertools import combinations, pairwise, product

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.layout import FOOTER, Layout
from scrapy_webstruct.contacts.mentions import CHANNELS

TELLING_TYPES = ("PER", "STREET", "TEL", "FAX", "EMAIL", "ZIPCODE", "SUBJ")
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
        values = [(kind, key) for kind in TELLING_TYPES for key in group.keys.get(kind, ())]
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
    later = {group for group in places[1:] if not group.is_head_office()}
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
