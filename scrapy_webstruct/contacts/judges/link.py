"""What speaks for two neighbouring values being of one record."""

from collections.abc import Iterable
from itertools import groupby, pairwise

from scrapy_webstruct.contacts.judges.features import Features, Table
from scrapy_webstruct.contacts.layout import BOLD, FAR, FOOTER, HEADER, Census, H, Layout
from scrapy_webstruct.contacts.mentions import TYPES, Mention
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.values.characters import fold

_AROUND = ("PER", "STREET", "TEL")
_IS_TYPE = {kind: [float(kind == other) for other in TYPES] for kind in TYPES}
_IS_AROUND = {kind: [float(kind == other) for other in _AROUND] for kind in ("", *TYPES)}
_SIDES = ("first", "second")
_NONE_NEAR = 9


class _Series:
    """A page's values in their order. ``types``, ``depths`` and ``lines`` are padded by one."""

    def __init__(self, layout: Layout, mentions: list[Mention]) -> None:
        self.layout, self.tree = layout, layout.page.tree
        self.census = Census(layout.page, mentions)
        types = [mention.type for mention in mentions]
        self.types = ["", *types, ""]
        self.turns = _turns(types)
        self.since, self.until = _since(types), _since(types[::-1])[::-1]
        self.people, self.streets = types.count("PER"), types.count("STREET")
        self.names_lead = _leads(mentions, "PER", "FUNC")
        self.depths: list[int] = []
        self.lines: list[int] = []


class _Gap:
    """What lies between two values; ``left`` and ``right`` are their branches of ``parent``."""

    def __init__(self, series: _Series, place: int, first: Mention, second: Mention) -> None:
        self.series, self.place, self.first, self.second = series, place, first, second
        self.layout, self.tree = series.layout, series.tree
        self.parent = self.tree.common_ancestor(first.element, second.element)
        self.left, self.right = self._branch(first.element), self._branch(second.element)
        lines = second.line - self.layout.page.line_at(first.end - 1)
        self.lines = 0 if lines < 0 else lines if lines < FAR else FAR
        self.depth = self.tree.depths[self.parent] + (not self.lines) * 2
        self.inside = series.census.inside(self.parent)

    def _branch(self, element: Element) -> Element:
        parents = self.tree.parents
        while parents[element] > self.parent:
            element = parents[element]
        return element


feature = Features[_Gap]()


@feature.each(TYPES)
def first_is(gap: _Gap) -> Iterable[float]:
    return _IS_TYPE[gap.first.type]


@feature.each(TYPES)
def second_is(gap: _Gap) -> Iterable[float]:
    return _IS_TYPE[gap.second.type]


@feature.each(_AROUND)
def value_before_is(gap: _Gap) -> Iterable[float]:
    return _IS_AROUND[gap.series.types[gap.place]]


@feature.each(_AROUND)
def value_after_is(gap: _Gap) -> Iterable[float]:
    return _IS_AROUND[gap.series.types[gap.place + 3]]


@feature
def mailbox_matches_name(gap: _Gap) -> bool:
    return _is_mailbox_of(gap.first, gap.second) or _is_mailbox_of(gap.second, gap.first)


@feature
def have_same_text(gap: _Gap) -> bool:
    return gap.first.key == gap.second.key


@feature.each(("odd from the start", "odd from the end", "count"))
def turn_of_names_and_roles(gap: _Gap) -> Iterable[float]:
    return gap.series.turns[gap.place]


@feature.each(("opens with second's type", "closes with first's type"))
def common_parent(gap: _Gap) -> Iterable[bool]:
    """Cards in a row open with one type, and close with one."""
    types, opening = gap.series.types, gap.series.census.firsts[gap.parent]
    return types[opening + 1] == gap.second.type, types[opening + gap.inside[0]] == gap.first.type


@feature
def values_since_seconds_type(gap: _Gap) -> int:
    return gap.series.since[gap.place + 1]


@feature
def values_until_firsts_type(gap: _Gap) -> int:
    return gap.series.until[gap.place]


@feature.each(("before", "after"))
def looser_than_gap(gap: _Gap) -> Iterable[int]:
    depths = gap.series.depths
    return depths[gap.place] - gap.depth, depths[gap.place + 2] - gap.depth


@feature.each(("before", "after"))
def more_lines_than_gap(gap: _Gap) -> Iterable[int]:
    lines = gap.series.lines
    return gap.lines - lines[gap.place], gap.lines - lines[gap.place + 2]


@feature
def lines_between(gap: _Gap) -> int:
    return gap.lines


@feature
def characters_between(gap: _Gap) -> int:
    return gap.second.start - gap.first.end


@feature.each(_SIDES)
def depth_below_parent(gap: _Gap) -> Iterable[int]:
    depths = gap.tree.depths
    depth = depths[gap.parent]
    return depths[gap.first.element] - depth, depths[gap.second.element] - depth


@feature.each(("tag", "attributes"))
def branches_have_same(gap: _Gap) -> Iterable[bool]:
    tags, sources, left, right = gap.tree.tags, gap.tree.sources, gap.left, gap.right
    if left == right:
        return False, False
    return tags[left] == tags[right], sources[left] == sources[right]


@feature
def share_a_table_row(gap: _Gap) -> bool:
    return gap.tree.tags[gap.parent] == "tr"


@feature.each(("table row", "list item"))
def second_opens_a(gap: _Gap) -> Iterable[bool]:
    tag = gap.tree.tags[gap.right]
    return tag == "tr", tag == "li"


@feature
def length_of_seconds_label(gap: _Gap) -> int:
    return gap.second.start - max(gap.first.end, gap.layout.line_starts[gap.second.line])


@feature
def second_has_cue(gap: _Gap) -> bool:
    return gap.second.has_cue


@feature.each(_SIDES)
def stands_out(gap: _Gap) -> Iterable[bool]:
    is_in = gap.layout.is_in
    return is_in(gap.first.element, H | BOLD), is_in(gap.second.element, H | BOLD)


@feature
def is_in_footer_or_header(gap: _Gap) -> bool:
    return gap.layout.is_in(gap.first.element, FOOTER | HEADER)


@feature.each(_SIDES)
def confidence_of(gap: _Gap) -> Iterable[float]:
    return gap.first.confidence, gap.second.confidence


@feature.each(Census.COUNTS)
def in_common_parent(gap: _Gap) -> Iterable[int]:
    return gap.inside


@feature
def names_come_before_roles(gap: _Gap) -> int:
    return gap.series.names_lead


@feature.each(("PER", "STREET"))
def on_page(gap: _Gap) -> Iterable[int]:
    return gap.series.people, gap.series.streets


NAMES = feature.names


def describe_links(layout: Layout, mentions: list[Mention]) -> Table:
    """One row for each two neighbouring mentions."""
    series = _Series(layout, mentions)
    gaps = [_Gap(series, place, *pair) for place, pair in enumerate(pairwise(mentions))]
    series.depths = [-1, *[gap.depth for gap in gaps], -1]
    series.lines = [FAR, *[gap.lines for gap in gaps], FAR]
    return feature.table(gaps)


def _since(types: list[str]) -> list[int]:
    """How far each mention stands after the last of its type."""
    last = dict.fromkeys(TYPES, -_NONE_NEAR)
    steps = []
    for place, kind in enumerate(types):
        steps.append(place - last[kind] if place - last[kind] < _NONE_NEAR else _NONE_NEAR)
        last[kind] = place
    return steps


def _turns(types: list[str]) -> list[list[float]]:
    """Where names and roles take turns: if a gap is odd from each end, and how many there are."""
    turns: list[list[float]] = []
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
