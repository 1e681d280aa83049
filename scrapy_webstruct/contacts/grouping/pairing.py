"""Which groups of a page might be one record, and which never are."""

from itertools import combinations, pairwise, product

from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.layout import FOOTER, Layout, keys_of
from scrapy_webstruct.contacts.mentions import CHANNELS

TELLING_TYPES = ("PER", "STREET", "TEL", "FAX", "EMAIL", "ZIPCODE", "SUBJ")
# How many groups a value or a loose detail is compared with; this keeps a directory linear.
_FEW = 4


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
    places = [group for group in groups if group.houses]
    people = [group for group in groups if group.has("PER")]
    head_office = keys_of("head_office_words")
    later = {group for group in places[1:] if head_office.isdisjoint(group.keys.get("SUBJ", ()))}
    particular = later | set(people if len(people) > 1 else ())
    return [
        groups[a] in particular
        and not groups[b].has("PER", "STREET")
        and layout.is_in(groups[b].mentions[0].element, FOOTER)
        and not layout.is_in(groups[a].mentions[-1].element, FOOTER)
        and not any(groups[a].shares(groups[b], kind) for kind in CHANNELS)
        for a, b in pairs
    ]
