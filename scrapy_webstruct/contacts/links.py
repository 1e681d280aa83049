"""What speaks for two neighbouring values being of one record."""

from bisect import bisect_left
from itertools import groupby, pairwise
from operator import mul

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import BOLD, FAR, FOOTER, HEADER, Census, H, Layout, keys_of
from scrapy_webstruct.contacts.mentions import TYPES, Mention, key_of
from scrapy_webstruct.page.rules import HEADINGS
from scrapy_webstruct.page.tree import Element
from scrapy_webstruct.values.characters import fold

_LEADING = ("PER", "FUNC", "SUBJ", "STREET")
_AROUND = ("PER", "STREET", "TEL")
_IS_TYPE = {kind: [float(kind == other) for other in TYPES] for kind in TYPES}
_IS_AROUND = {kind: [float(kind == other) for other in _AROUND] for kind in ("", *TYPES)}
_NONE_NEAR = 9
_NO_BREAK = 99


def describe_links(layout: Layout, mentions: list[Mention], doubts: list[Mention]) -> list[Row]:
    """One row for each two neighbouring mentions. A doubtful heading between still parts them."""
    census = Census(layout.page, mentions)
    gaps = [_Gap(layout, *pair) for pair in pairwise(mentions)]
    depths = [-1] * 3 + [gap.depth for gap in gaps] + [-1] * 3
    lines = [FAR, *[gap.lines for gap in gaps], FAR]
    types = ["", *[mention.type for mention in mentions], ""]
    of_page = _leads(mentions, "PER", "FUNC"), types.count("PER"), types.count("STREET")
    turns, doubted = _turns(types[1:-1]), _doubts_between(mentions, doubts)
    behind, ahead = _steps_back(types[1:-1]), _steps_back(types[-2:0:-1])[::-1]
    rows: list[Row] = []
    for place, gap in enumerate(gaps):
        first, second, depth = gap.first, gap.second, gap.depth
        (since, *leading), (until, *following) = behind[place], ahead[place]
        left, right = census.inside(gap.left), census.inside(gap.right)
        inside, opening = census.inside(gap.parent), census.firsts[gap.parent]
        earlier, later = depths[place : place + 3], depths[place + 4 : place + 7]
        rows.append(
            [
                *doubted[place],
                _is_mailbox_of(first, second) or _is_mailbox_of(second, first),
                *_IS_TYPE[first.type],
                *_IS_TYPE[second.type],
                *_IS_AROUND[types[place]],
                *_IS_AROUND[types[place + 3]],
                first.key == second.key,
                *turns[place],
                # Cards in a row open with one type, and close with one.
                types[opening + 1] == second.type,
                types[opening + inside[0]] == first.type,
                since,
                until,
                # Below 0, the gaps back to the last mention of this type hold a stronger break.
                (min(earlier[-since:]) if since else _NO_BREAK) - depth,
                (min(later[:until]) if until else _NO_BREAK) - depth,
                earlier[-1] - depth,
                later[0] - depth,
                gap.lines - lines[place],
                gap.lines - lines[place + 2],
                *leading,
                *following,
                *gap.features(),
                *inside,
                *left,
                *right,
                len(left) - 1 - [*map(mul, left[1:], right[1:])].count(0),
                *of_page,
            ]
        )
    return rows


def _steps_back(types: list[str]) -> list[list[int]]:
    """From each gap to the last mention of the type after it, and of each leading type."""
    last = dict.fromkeys(TYPES, -_NONE_NEAR)
    steps = []
    for place, (kind, following) in enumerate(pairwise(types)):
        last[kind] = place
        back = map(last.__getitem__, (following, *_LEADING))
        steps.append([place - seen if place - seen < 8 else _NONE_NEAR for seen in back])
    return steps


def _doubts_between(mentions: list[Mention], doubts: list[Mention]) -> list[Row]:
    """For each gap, the best chance of a heading and of a name that were turned down."""
    starts = [mention.start for mention in mentions]
    best = [[0.0, 0.0] for _ in mentions]
    for doubt in doubts:
        if doubt.type in ("SUBJ", "PER"):
            gap, column = bisect_left(starts, doubt.start + 1) - 1, doubt.type == "PER"
            if gap >= 0 and doubt.start >= mentions[gap].end:
                best[gap][column] = max(best[gap][column], doubt.confidence)
    return best


def _turns(types: list[str]) -> list[Row]:
    """Where names and roles take turns: if a gap is odd from each end, and how many there are."""
    turns: list[Row] = []
    is_turn = {("PER", "FUNC"), ("FUNC", "PER")}.__contains__
    for take_turns, run in groupby(pairwise(types), is_turn):
        size = len(list(run))
        if take_turns:
            turns += ([gap % 2, (size - 1 - gap) % 2, size] for gap in range(size))
        else:
            turns += [[-1.0, -1.0, 0.0]] * size
    return turns


def _is_mailbox_of(email: Mention, name: Mention) -> bool:
    if email.type != "EMAIL" or name.type not in ("PER", "SUBJ", "FUNC", "CITY"):
        return False
    mailbox = email.key.partition("@")[0]
    return any(word[:4] in mailbox for word in fold(name.text).split() if len(word) > 2)


def _leads(mentions: list[Mention], one: str, other: str) -> int:
    """Whether the page's lists give names before roles, or after."""
    ones = [mention.start for mention in mentions if mention.type == one]
    others = ones and [mention.start for mention in mentions if mention.type == other]
    return (ones[0] < others[0]) + (ones[-1] < others[-1]) - 1 if others else 0


class _Gap:
    """What lies between two mentions; ``left`` and ``right`` are their branches of ``parent``."""

    def __init__(self, layout: Layout, first: Mention, second: Mention) -> None:
        self.layout, self.first, self.second = layout, first, second
        self.parent = layout.page.tree.common_ancestor(first.element, second.element)
        self.left, self.right = self._branch(first.element), self._branch(second.element)
        lines = second.line - layout.page.line_at(first.end - 1)
        self.lines = 0 if lines < 0 else lines if lines < FAR else FAR
        self.depth = layout.page.tree.depths[self.parent] + (not self.lines) * 2

    def _branch(self, element: Element) -> Element:
        parents = self.layout.page.tree.parents
        while parents[element] > self.parent:
            element = parents[element]
        return element

    def features(self) -> Row:
        layout, first, second = self.layout, self.first, self.second
        page, left, right = layout.page, self.left, self.right
        tags, sources, depths = page.tree.tags, page.tree.sources, page.tree.depths
        blocks = page.line_blocks[second.line - self.lines + 1 : second.line]
        line_start = layout.line_starts[second.line]
        return [
            self.lines,
            second.start - first.end,
            depths[first.element] - depths[self.parent],
            depths[second.element] - depths[self.parent],
            left != right and tags[left] == tags[right],
            left != right and sources[left] == sources[right],
            tags[self.parent] == "tr",
            tags[right] == "tr",
            tags[right] == "li",
            self._blank_lines(),
            *self._line_above(),
            second.start - (first.end if first.end > line_start else line_start),
            second.has_cue,
            len([block for block in blocks if tags[block] in HEADINGS]) if blocks else 0,
            layout.is_in(first.element, H),
            layout.is_in(first.element, BOLD),
            layout.is_in(first.element, FOOTER),
            layout.is_in(first.element, HEADER),
            layout.is_in(second.element, H),
            layout.is_in(second.element, BOLD),
            layout.is_in(second.element, FOOTER),
            layout.share_of_line(first),
            layout.share_of_line(second),
            first.confidence,
            second.confidence,
        ]

    def _line_above(self) -> Row:
        """An untagged line above the second mention may head a new record, or only label it."""
        if self.lines < 2:
            return [-1.0, -1.0, -1.0]
        page, line = self.layout.page, self.second.line - 1
        text = page.lines[line]
        is_label = key_of(text[:40]) in keys_of("generic_titles")
        return [len(text), is_label, self.layout.is_in(page.line_elements[line], H | BOLD)]

    def _blank_lines(self) -> int:
        """More ``<br>`` and ``<hr>`` than lines between the two make a visible gap."""
        page = self.layout.page
        if not 0 < self.lines < 4:
            return -1
        start = page.source_start_of_run(self.first.end - 1)
        end = page.source_start_of_run(self.second.start)
        between = page.html[start : end if end - start < 2000 else start + 2000].lower()
        return between.count("<br") + 2 * between.count("<hr") - self.lines + 1
