"""What speaks for two neighbouring values being of one record."""

from bisect import bisect_left
from itertools import groupby, pairwise
from operator import mul

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, Census, Layout, keys_of, type_flags
from scrapy_webstruct.contacts.mentions import Mention, key_of
from scrapy_webstruct.page.tree import Element, common_ancestor
from scrapy_webstruct.values.characters import fold

_LEADING = ("PER", "FUNC", "SUBJ", "STREET")
_AROUND = ("PER", "STREET", "TEL")


def describe_links(layout: Layout, mentions: list[Mention], doubts: list[Mention]) -> list[Row]:
    """One row for each two neighbouring mentions. A doubtful heading between still parts them."""
    doubt_starts = [mention.start for mention in doubts]
    census = Census(layout.page, mentions)
    gaps = [_Gap(layout, *pair) for pair in pairwise(mentions)]
    depths = [-1] * 3 + [gap.depth for gap in gaps] + [-1] * 3
    types = [""] + [mention.type for mention in mentions] + [""]
    of_page = _leads(census, "PER", "FUNC"), len(census.starts["PER"]), len(census.starts["STREET"])
    turns = _turns(types[1:-1])
    rows: list[Row] = []
    for place, (gap, (first, second)) in enumerate(zip(gaps, pairwise(mentions), strict=True)):
        before = types[max(place - 6, 0) : place + 2][::-1]
        after = types[place + 2 : place + 10]
        since = before.index(second.type) if second.type in before else 9
        until = after.index(first.type) if first.type in after else 9
        left, right = census.inside(gap.left), census.inside(gap.right)
        opening, closing = census.bounds(gap.parent)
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
                *[types[near] == kind for near in (place, place + 3) for kind in _AROUND],
                first.key == second.key,
                *turns[place],
                # Cards in a row open with one type, and close with one.
                types[opening + 1] == second.type,
                types[closing + 1] == first.type,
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


def _turns(types: list[str]) -> list[Row]:
    """Where names and roles take turns: if a gap is odd from each end, and how many there are."""
    turns: list[Row] = []
    for take_turns, run in groupby(set(pair) == {"PER", "FUNC"} for pair in pairwise(types)):
        size = len(list(run))
        turns += (
            [gap % 2, (size - 1 - gap) % 2, size] if take_turns else [-1, -1, 0]
            for gap in range(size)
        )
    return turns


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
            *self._line_above(),
            second.start - max(first.end, layout.line_start(second)),
            second.has_cue,
            sum(block.tag[0] == "h" and len(block.tag) == 2 for block in blocks),
            *layout.zones(first.element, "h", "bold", "footer", "header"),
            *layout.zones(second.element, "h", "bold", "footer"),
            layout.share_of_line(first),
            layout.share_of_line(second),
            first.confidence,
            second.confidence,
        ]

    def _line_above(self) -> Row:
        """An untagged line above the second mention may head a new record, or only label it."""
        if self.lines < 2:
            return [-1, -1, -1]
        page, line = self.layout.page, self.second.line - 1
        text = page.lines[line]
        is_label = key_of(text[:40]) in keys_of("generic_titles")
        return [len(text), is_label, any(self.layout.zones(page.line_elements[line], "h", "bold"))]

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
