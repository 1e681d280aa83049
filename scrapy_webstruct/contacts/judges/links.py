"""What speaks for two neighbouring values being of one record."""

from itertools import groupby, pairwise

from scrapy_webstruct.contacts.judges.forest import Row
from scrapy_webstruct.contacts.layout import BOLD, FAR, FOOTER, HEADER, Census, H, Layout
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.values.characters import fold

_AROUND = ("PER", "STREET", "TEL")
_IS_TYPE = {kind: [float(kind == other) for other in TYPES] for kind in TYPES}
_IS_AROUND = {kind: [float(kind == other) for other in _AROUND] for kind in ("", *TYPES)}
_NONE_NEAR = 9


def describe_links(layout: Layout, mentions: list[Mention]) -> list[Row]:
    """One row for each two neighbouring mentions."""
    census = Census(layout.page, mentions)
    gaps = [_Gap(layout, *pair) for pair in pairwise(mentions)]
    depths = [-1, *[gap.depth for gap in gaps], -1]
    lines = [FAR, *[gap.lines for gap in gaps], FAR]
    types = ["", *[mention.type for mention in mentions], ""]
    of_page = _leads(mentions, "PER", "FUNC"), types.count("PER"), types.count("STREET")
    turns, since, until = _turns(types[1:-1]), _since(types[1:-1]), _since(types[-2:0:-1])[::-1]
    rows: list[Row] = []
    for place, gap in enumerate(gaps):
        first, second = gap.first, gap.second
        inside, opening = census.inside(gap.parent), census.firsts[gap.parent]
        rows.append(
            [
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
                since[place + 1],
                until[place],
                depths[place] - gap.depth,
                depths[place + 2] - gap.depth,
                gap.lines - lines[place],
                gap.lines - lines[place + 2],
                *gap.features(),
                *inside,
                *of_page,
            ]
        )
    return rows


def _since(types: list[str]) -> list[int]:
    """How far each mention stands after the last of its type."""
    last = dict.fromkeys(TYPES, -_NONE_NEAR)
    steps = []
    for place, kind in enumerate(types):
        steps.append(place - last[kind] if place - last[kind] < _NONE_NEAR else _NONE_NEAR)
        last[kind] = place
    return steps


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
        tree, left, right = layout.page.tree, self.left, self.right
        tags, depth = tree.tags, tree.depths[self.parent]
        line_start = layout.line_starts[second.line]
        return [
            self.lines,
            second.start - first.end,
            tree.depths[first.element] - depth,
            tree.depths[second.element] - depth,
            left != right and tags[left] == tags[right],
            left != right and tree.sources[left] == tree.sources[right],
            tags[self.parent] == "tr",
            tags[right] == "tr",
            tags[right] == "li",
            second.start - (first.end if first.end > line_start else line_start),
            second.has_cue,
            layout.is_in(first.element, H | BOLD),
            layout.is_in(second.element, H | BOLD),
            layout.is_in(first.element, FOOTER | HEADER),
            first.confidence,
            second.confidence,
        ]
