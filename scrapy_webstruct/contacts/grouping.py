"""Group mentions into records: first with their neighbours, then with groups elsewhere."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import combinations, pairwise
from operator import mul

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, Census, Layout, keys_of, type_flags
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention
from scrapy_webstruct.page.tree import Element, common_ancestor
from scrapy_webstruct.values.characters import fold

_PO_BOX = re.compile(
    r"(?i)(?:p\W*o\W*|post office )?box\b|post(?:fach|bus)|[bc]\.? ?[ps]\.? ?\d|apartado|apdo|casella"
    r"|caixa|skr"
)
_SHARING = ("PER", "STREET", "TEL", "FAX", "EMAIL", "ZIPCODE", "SUBJ")
_COUNTED = (*_SHARING, "FUNC", "HOURS", "CITY")
_LEADING = ("PER", "FUNC", "SUBJ", "STREET")
# How many groups a value or a loose detail is compared with; this keeps a directory linear.
_FEW = 4


class Group:
    """The mentions of one record, or of a part of it."""

    def __init__(self, mentions: Iterable[Mention]) -> None:
        self.mentions: list[Mention] = []
        self.keys: dict[str, set[str]] = {}
        self.houses: set[str] = set()
        self.opening_hours: str | None = None
        self.add(mentions)

    def add(self, mentions: Iterable[Mention]) -> None:
        for mention in mentions:
            self.mentions.append(mention)
            self.keys.setdefault(mention.type, set()).add(mention.key)
            if mention.type == "STREET" and not is_po_box(mention):
                self.houses.add(house_key(mention))

    def drop_below(self, confidence: float) -> None:
        kept = [mention for mention in self.mentions if mention.confidence >= confidence]
        if len(kept) < len(self.mentions):
            self.mentions, self.keys, self.houses = [], {}, set()
            self.add(kept)

    def has(self, *kinds: str) -> bool:
        return not self.keys.keys().isdisjoint(kinds)

    def shares(self, other: "Group", kind: str) -> bool:
        if kind == "STREET" and not self.houses.isdisjoint(other.houses):
            return True
        return not self.keys.get(kind, set()).isdisjoint(other.keys.get(kind, ()))

    def differs(self, other: "Group", kind: str) -> bool:
        return kind in self.keys and kind in other.keys and not self.shares(other, kind)

    def excludes(self, other: "Group") -> bool:
        """Two people, two houses or two firms are never one record."""
        two_houses = self.houses and other.houses and self.houses.isdisjoint(other.houses)
        return bool(two_houses) or self.differs(other, "PER") or self.differs(other, "ORG")

    def is_record(self) -> bool:
        if self.has(*CHANNELS) or (self.has("PER") and self.has("FUNC")):
            return True
        # Without a number or a town, "Mill House" is no address.
        is_numbered = any(c.isdigit() for key in self.keys.get("STREET", ()) for c in key)
        return is_numbered or (self.has("STREET") and self.has("CITY", "ZIPCODE"))


def is_po_box(street: Mention) -> bool:
    return bool(_PO_BOX.match(street.text))


def is_postal_twin(first: Group, second: Group) -> bool:
    """A house and a P.O. box side by side, with no more than one set of phones between them."""
    if not (first.has("STREET") and second.has("STREET")) or bool(first.houses) == bool(
        second.houses
    ):
        return False
    is_close = second.mentions[0].line - first.mentions[-1].line < 4
    return is_close and not (first.has(*CHANNELS, "PER") and second.has(*CHANNELS, "PER"))


def house_key(street: Mention) -> str:
    """Equal for "14 Mill Row" and "14 Mill Rd., Suite 2"."""
    number, name = re.search(r"\d+", street.text), re.search(r"[^\W\d]{4,}", street.text)
    return f"{number[0]} {name[0][:4].lower()}" if number and name else street.key


def join(groups: list[Group], pairs: list[tuple[int, int]], chances: list[float]) -> list[Group]:
    """Join the likeliest pairs first, unless what they have become by then forbids it."""
    leader = list(range(len(groups)))

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = place = leader[leader[place]]
        return place

    for chance, pair in sorted(zip(chances, pairs, strict=True), key=lambda item: -item[0]):
        if chance < 0.5:
            break
        small, large = sorted(map(find, pair), key=lambda place: len(groups[place].mentions))
        if small != large and not groups[large].excludes(groups[small]):
            groups[large].add(groups[small].mentions)
            leader[small] = large
    joined = [group for place, group in enumerate(groups) if leader[place] == place]
    for group in joined:
        group.mentions.sort(key=lambda mention: mention.start)
    return sorted(joined, key=lambda group: group.mentions[0].start)


def describe_links(layout: Layout, mentions: list[Mention], doubts: list[Mention]) -> list[Row]:
    """One row for each two neighbouring mentions. A doubtful heading between still parts them."""
    doubt_starts = [mention.start for mention in doubts]
    census = Census(layout.page, mentions)
    gaps = [_Gap(layout, *pair) for pair in pairwise(mentions)]
    depths = [-1] * 3 + [gap.depth for gap in gaps] + [-1] * 3
    types = [""] + [mention.type for mention in mentions] + [""]
    of_page = _leads(census, "PER", "FUNC"), len(census.starts["PER"]), len(census.starts["STREET"])
    rows: list[Row] = []
    for place, (gap, (first, second)) in enumerate(zip(gaps, pairwise(mentions), strict=True)):
        before = types[max(place - 6, 0) : place + 2][::-1]
        after = types[place + 2 : place + 10]
        since = before.index(second.type) if second.type in before else 9
        until = after.index(first.type) if first.type in after else 9
        left, right = census.inside(gap.left), census.inside(gap.right)
        between = doubts[
            bisect_left(doubt_starts, first.end) : bisect_left(doubt_starts, second.start)
        ]
        rows.append(
            [
                max([0, *[doubt.confidence for doubt in between if doubt.type == "SUBJ"]]),
                max([0, *[doubt.confidence for doubt in between if doubt.type == "PER"]]),
                _is_mailbox_of(first, second) or _is_mailbox_of(second, first),
                *type_flags(first.type),
                *type_flags(second.type),
                *[types[near] == kind for near in (place, place + 3) for kind in _COUNTED[:3]],
                first.key == second.key,
                since,
                until,
                # Below 0, the gaps back to the last mention of this type hold a stronger break.
                min(depths[place + 3 - min(since, 3) : place + 3], default=99) - gap.depth,
                min(depths[place + 4 : place + 4 + min(until, 3)], default=99) - gap.depth,
                depths[place + 2] - gap.depth,
                depths[place + 4] - gap.depth,
                gap.lines - (gaps[place - 1].lines if place else FAR),
                gap.lines - (gaps[place + 1].lines if place + 1 < len(gaps) else FAR),
                *[before.index(kind) if kind in before else 9 for kind in _LEADING],
                *[after.index(kind) if kind in after else 9 for kind in _LEADING],
                *gap.features(),
                *census.inside(gap.parent),
                *left,
                *right,
                sum(map(bool, map(mul, left[1:], right[1:]))),
                *of_page,
            ]
        )
    return rows


def _is_mailbox_of(email: Mention, name: Mention) -> bool:
    if email.type != "EMAIL" or name.type not in ("PER", "SUBJ", "FUNC", "CITY"):
        return False
    mailbox = email.key.partition("@")[0]
    return any(word[:4] in mailbox for word in fold(name.text).split() if len(word) > 2)


def _leads(census: Census, one: str, other: str) -> int:
    """Whether the page's lists give names before roles, or after."""
    ones, others = census.starts[one], census.starts[other]
    if not ones or not others:
        return 0
    return (ones[0] < others[0]) + (ones[-1] < others[-1]) - 1


class _Gap:
    """What lies between two mentions; ``left`` and ``right`` are their branches of ``parent``."""

    def __init__(self, layout: Layout, first: Mention, second: Mention) -> None:
        self.layout, self.first, self.second = layout, first, second
        self.parent = common_ancestor(first.element, second.element)
        self.left, self.right = self._branch(first.element), self._branch(second.element)
        self.lines = min(max(second.line - layout.page.line_at(max(first.end - 1, 0)), 0), FAR)
        self.depth = self.parent.depth + (not self.lines) * 2

    def _branch(self, element: Element) -> Element:
        while element.parent and element.depth > self.parent.depth + 1:
            element = element.parent
        return element

    def features(self) -> Row:
        layout, first, second = self.layout, self.first, self.second
        blocks = layout.page.line_blocks[second.line - self.lines + 1 : second.line]
        return [
            self.lines,
            second.start - first.end,
            first.element.depth - self.parent.depth,
            second.element.depth - self.parent.depth,
            self.left is not self.right and self.left.tag == self.right.tag,
            self.left is not self.right and self.left.source == self.right.source,
            self.parent.tag == "tr",
            self.right.tag == "tr",
            self.right.tag == "li",
            self._blank_lines(),
            sum(block.tag[0] == "h" and len(block.tag) == 2 for block in blocks),
            *layout.zones(first.element, "h", "bold", "footer", "header"),
            *layout.zones(second.element, "h", "bold", "footer"),
            layout.share_of_line(first),
            layout.share_of_line(second),
            first.confidence,
            second.confidence,
        ]

    def _blank_lines(self) -> int:
        """More ``<br>`` and ``<hr>`` than lines between the two make a visible gap."""
        page = self.layout.page
        if not 0 < self.lines < 4:
            return -1
        start, end = (
            page.source_start_of_run(self.first.end - 1),
            page.source_start_of_run(self.second.start),
        )
        between = page.html[start : min(end, start + 2000)].lower()
        return between.count("<br") + 2 * between.count("<hr") - self.lines + 1


def candidate_pairs(groups: list[Group]) -> list[tuple[int, int]]:
    """Groups that share a value or are neighbours, and loose details with the first places."""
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


def misplaced_pairs(
    layout: Layout, groups: list[Group], pairs: list[tuple[int, int]]
) -> list[bool]:
    """A footer's loose details are the whole firm's: not a later branch's, nor one person's."""
    places = [group for group in groups if group.houses]
    people = [group for group in groups if group.has("PER")]
    later = {
        g for g in places[1:] if g.keys.get("SUBJ", set()).isdisjoint(keys_of("head_office_words"))
    }
    particular = later | set(people if len(people) > 1 else ())
    loose = {
        group
        for group in groups
        if not group.has("PER", "STREET") and all(layout.zones(group.mentions[0].element, "footer"))
    }
    return [
        groups[a] in particular
        and groups[b] in loose
        and not any(groups[a].shares(groups[b], kind) for kind in CHANNELS)
        and not any(layout.zones(groups[a].mentions[-1].element, "footer"))
        for a, b in pairs
    ]


def describe_pairs(layout: Layout, groups: list[Group], pairs: list[tuple[int, int]]) -> list[Row]:
    of_page = [
        len(groups),
        *(
            len({key for g in groups for key in g.keys.get(k, ())})
            for k in ("PER", "SUBJ", "TEL", "EMAIL")
        ),
        len({house for group in groups for house in group.houses}),
    ]
    of_group = list(_describe_groups(layout, groups))
    rows: list[Row] = []
    for a, b in pairs:
        first, second = groups[a], groups[b]
        shared = [first.shares(second, kind) - first.differs(second, kind) for kind in _SHARING]
        last, following = first.mentions[-1], second.mentions[0]
        parent = common_ancestor(last.element, following.element)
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
                _names_mailbox(first, second) or _names_mailbox(second, first),
                b - a,
                following.line - last.line,
                last.element.depth + following.element.depth - 2 * parent.depth,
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
        mailboxes = [email.partition("@")[0] for email in group.keys.get("EMAIL", ())]
        yield [
            *(len(group.keys.get(kind, ())) for kind in _COUNTED),
            len(group.keys),
            places_before,
            group.is_record(),
            any(mailbox in keys_of("role_mailboxes") for mailbox in mailboxes),
            not group.keys.get("SUBJ", set()).isdisjoint(keys_of("head_office_words")),
            first.start / (len(layout.page.text) or 1),
            len(layout.line_of(first)),
            *layout.zones(first.element, "footer", "header"),
            layout.lines_after_third_party(first.line),
        ]
        places_before += bool(group.houses)


def _is_within(part: Group, whole: Group) -> bool:
    return all(keys <= whole.keys.get(kind, set()) for kind, keys in part.keys.items())


def _names_mailbox(person: Group, other: Group) -> bool:
    mailboxes = [email.partition("@")[0] for email in other.keys.get("EMAIL", ())][:_FEW]
    names = person.keys.get("PER", ())
    return any(name[:4] in box or name[-4:] in box for name in names for box in mailboxes)
