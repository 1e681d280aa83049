"""Give groups what a record must have, from candidates that were doubtful by themselves."""

from bisect import bisect_left
from itertools import islice, pairwise
from operator import attrgetter

from scrapy_webstruct.contacts.candidates.selection import Coverage
from scrapy_webstruct.contacts.grouping.groups import Group
from scrapy_webstruct.contacts.layout import Layout
from scrapy_webstruct.contacts.mentions import Mention
from scrapy_webstruct.contacts.sections import TEAM
from scrapy_webstruct.page.tokens import Page

_NAME_AMONG_STAFF, _NAME_ELSEWHERE = 0.4, 0.75
_LEAST_LIST = 3
_LONGEST_TITLES = 25
_LEAST_PART, _LEAST_BY_POSTCODE = 0.15, 0.05
_SURE_POSTCODE = 0.8
_SENTENCE = 60
_BETWEEN_NAMES = 16
_BETWEEN_PARTS = 3
_MOST_TRIED = 50  # or each address of one long line would try the doubts of all others
_PLACES = ("CITY", "STATE", "ZIPCODE")


class Doubts:
    """Rejected candidates in the order of the text, with the confidence that their judge gave."""

    def __init__(self, page: Page, mentions: list[Mention], values: list[Mention]) -> None:
        self.of_type: dict[str, list[Mention]] = {}
        for mention in mentions:
            self.of_type.setdefault(mention.type, []).append(mention)
        self.coverage = Coverage(page.text, values)

    def take(self, kind: str, lines: range, least: float = 0) -> list[Mention]:
        """The best one of a type on some lines, if any overlaps no value."""
        alike = self.of_type.get(kind, [])
        first = bisect_left(alike, lines.start, key=attrgetter("line"))
        tried = alike[first : first + _MOST_TRIED]
        fitting = [m for m in tried if m.line in lines and m.confidence >= least]
        fitting.sort(key=lambda mention: -mention.confidence)
        return list(islice(filter(self.coverage.take, fitting), 1))


def complete(layout: Layout, groups: list[Group], doubts: Doubts) -> list[Group]:
    page = layout.page
    for group in groups:
        if not group.has("STREET") and not _has_postcode_at_town(group):
            group.keep(lambda mention: not _is_place_in_prose(page, mention))
    groups = [group for group in groups if group.mentions]
    for group in groups:
        _complete_address(group, doubts)
    _share_roles(groups)
    _mark_staff(layout, groups)
    return groups


def _has_postcode_at_town(group: Group) -> bool:
    return group.has("ZIPCODE") and any(
        "ZIPCODE" in (first.type, second.type) and second.start - first.end <= _BETWEEN_PARTS
        for first, second in pairwise(m for m in group.mentions if m.type in _PLACES)
    )


def _is_place_in_prose(page: Page, mention: Mention) -> bool:
    line = page.lines[mention.line] if mention.type in _PLACES else ""
    return len(line) > _SENTENCE and line.endswith(".")


def _complete_address(group: Group, doubts: Doubts) -> None:
    """One part of an address makes the others likelier: a street before it, a town after."""
    parts = [m for m in group.mentions if m.type in ("STREET", "ZIPCODE", "CITY")]
    if not parts:
        return
    first, last = parts[0].line, parts[-1].line
    has_postcode = any(m.type == "ZIPCODE" and m.confidence > _SURE_POSTCODE for m in parts)
    least = _LEAST_BY_POSTCODE if has_postcode else _LEAST_PART
    for kind in ("CITY", "STREET", "ZIPCODE"):
        if not group.has(kind):
            # In Britain the town stands above the postcode.
            is_above = kind == "STREET" or (kind == "CITY" and parts[0].type == "ZIPCODE")
            lines = range(first - is_above, first + 1 if kind == "STREET" else last + 2)
            taken = doubts.take(kind, lines, least)
            if kind == "STREET":
                taken = [m for m in taken if m.confidence >= _LEAST_PART or m.has_digit()]
            group.insert(taken)
            first = min([first, *(mention.line for mention in taken)])


def _share_roles(groups: list[Group]) -> None:
    """In "Directors: Ann Lee and Bo Chan", the role is also the second person's."""
    for previous, group in pairwise(groups):
        name, last = group.mentions[0], previous.mentions[-1]
        has_role = [mention.type for mention in previous.mentions[-2:]] == ["FUNC", "PER"]
        is_next = name.start - last.end < _BETWEEN_NAMES and name.line - last.line < 2
        if has_role and is_next and name.type == "PER" and not group.has("FUNC"):
            role = previous.mentions[-2]
            group.insert([role.with_confidence(min(role.confidence, name.confidence))])


def _mark_staff(layout: Layout, groups: list[Group]) -> None:
    """A name without a role must head a card or a biography; out of a team, it must be sure."""
    people = [(g, next(m for m in g.mentions if m.type == "PER")) for g in groups if g.has("PER")]
    is_team_page = layout.page_kinds["team"] or len(people) >= _LEAST_LIST
    for group, name in people:
        is_in_team = is_team_page or layout.sections.kind_at(name.line) == TEAM
        least = _NAME_AMONG_STAFF if is_in_team else _NAME_ELSEWHERE
        opens_line = name.start - layout.line_starts[name.line] <= _LONGEST_TITLES
        group.is_staff = opens_line and name.confidence >= least
