"""Whole weeks: the blocks of opening hours in a page's text, and those of one record."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from functools import cache
from itertools import islice

from scrapy_webstruct.contacts.mentions import Mention, start_of
from scrapy_webstruct.languages import words
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.hours import (
    Part,
    is_dated_heading,
    open_days,
    part_of,
    to_opening_hours,
)
from scrapy_webstruct.values.phrases import any_of

Range = tuple[int, int]

# A cell is a line, or a part of one that a bar, a label's colon or a time's full stop sets off.
_CELL = re.compile(r"(?:[^\n|·•:.]++|:(?! )|(?<![:.]\d\d)\.|\.(?! [A-ZÀ-Þ]))++")
_TIME = re.compile(r"[0-9](?:[:.hu][0-5][05](?![0-9])| ?[apAP]\.?[mM]\b| ?h\b| ?[-–] ?[12][0-9]\s)")
_REACH = 700  # to each side; no week is longer
_CELL_REACH = 170
_WORKING_WEEK = 5
_CELLS_BETWEEN = 2
_MOST_BLOCKS = 8
_LONGEST_HEADING = 40


def with_whole_hours(page: Page, spans: list[Span]) -> list[Span]:
    """The spans, with each of HOURS grown to its block, in place of all that this covers."""
    grown: list[Span] = []
    for span in spans:
        last = grown[-1] if grown else None
        if last and last.type == "HOURS" and span.start < last.end:
            if span.type == "HOURS":
                confidence = max(last.confidence, span.confidence)
                grown[-1] = last._replace(end=max(last.end, span.end), confidence=confidence)
            continue
        if span.type == "HOURS":
            start, end = block_around(page, span.start, span.end)
            while grown and grown[-1].end > start:
                covered = grown.pop()
                start = min(start, covered.start) if covered.type == "HOURS" else start
            span = span._replace(start=start, end=end)
        grown.append(span)
    return grown


def readable_blocks(page: Page, tagged: list[Range]) -> Iterator[Range]:
    """The blocks that the reader understands whole, from times outside those that are tagged."""
    text, position = page.text, len(page.title)
    while time := _TIME.search(text, position):
        place = bisect_left(tagged, (time.end(), 0))
        if place and tagged[place - 1][1] > time.start():
            position = max(tagged[place - 1][1], time.end())
            continue
        floor = max(position, time.start() - _CELL_REACH)
        *_, before = _CELL.finditer(text, floor, time.start() + 1)
        start, position = next(_cells_after(text, before.start()))
        if part_of(text[start:position]) is Part.RULE:
            start, position = block_around(page, start, position)
            if to_opening_hours(text[start:position]):
                yield start, position
        position = max(position, time.end())


def block_around(page: Page, start: int, end: int) -> Range:
    """A range, grown over the days and times before and after it."""
    text = page.text
    before = _of_hours(text, _cells_before(text, start, len(page.title)))
    after = _of_hours(text, _cells_after(text, end))
    choices = [
        (before, after),
        (before, _up_to_last(after, Part.RULE)),
        # Under another heading, times that do not fit are another block.
        (_up_to_heading(before), _up_to_last(_up_to_heading(after), Part.RULE)),
    ]
    for earlier, later in choices:
        first = earlier[-1][1][0] if earlier else start
        last = later[-1][1][1] if later else end
        if to_opening_hours(text[first:last]):
            break
    return first, last


def hours_of_record(
    page: Page, blocks: list[Mention], is_place: bool = False
) -> tuple[Mention, str | None]:
    """The block that gives the usual hours, and the week in OpenStreetMap's syntax if certain."""
    shown = [block for block in blocks[:_MOST_BLOCKS] if block.start < block.end]
    usual = [block for block in shown if not _is_dated(page, block.start)]
    if not usual:
        declared = [block for block in blocks if block.start == block.end]
        return (declared or blocks)[0], None
    own = [block for block in usual if not _is_of_side_line(page, block.start)]
    if not own and is_place:
        return usual[0], None
    usual = own or usual
    best = max(usual, key=lambda block: block.confidence + min(len(block.text), 100) / 200)
    ranges = {block: block_around(page, block.start, block.end) for block in usual}
    days = {block: open_days(page.text[slice(*ranges[block])]) for block in usual}
    if days[best]:  # a footer may repeat only the working days
        best = max(usual, key=lambda b: (len(days[b]) * (days[b] > days[best]), b is best))
    week, covered = [best], days[best]
    for block in usual:
        if 0 < len(covered) < _WORKING_WEEK and days[block] and covered.isdisjoint(days[block]):
            week.append(block)
            covered |= days[block]
    week.sort(key=start_of)
    first, last = ranges[week[0]][0], ranges[week[-1]][1]
    if len(covered) < _WORKING_WEEK and _has_other_days_beside(page, first, last, covered):
        return best, None
    return best, to_opening_hours("\n".join(page.text[slice(*ranges[block])] for block in week))


def _is_dated(page: Page, start: int) -> bool:
    cells = islice(_cells_before(page.text, start, len(page.title)), 2)
    for first, last in cells:
        if is_dated_heading(page.text[first:last]):
            return True
        if part_of(page.text[first:last]) is not Part.JOINT:
            break
    return False


def _is_of_side_line(page: Page, start: int) -> bool:
    """Under a heading such as "Out of hours"."""
    for first, last in islice(_cells_before(page.text, start, len(page.title)), 1):
        return last - first < _LONGEST_HEADING and bool(
            _side_heading().search(page.lower_text, first, last)
        )
    return False


@cache
def _side_heading() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{any_of(words('side_hours_headings'))})\b")


def _has_other_days_beside(page: Page, start: int, end: int, days: frozenset[int]) -> bool:
    """Whether the week goes on beyond a note that the reader does not understand."""
    text = page.text
    for cells in (_cells_before(text, start, len(page.title)), _cells_after(text, end)):
        for first, last in islice(cells, _CELLS_BETWEEN + 1):
            if part_of(text[first:last]) >= Part.DAYS:
                first, last = block_around(page, first, last)
                other = open_days(text[first:last])
                if other and days.isdisjoint(other) and not _is_dated(page, first):
                    return True
    return False


def _cells_after(text: str, start: int) -> Iterator[Range]:
    return _stripped(text, _CELL.finditer(text, start, start + _REACH))


def _cells_before(text: str, end: int, floor: int) -> Iterator[Range]:
    cells = list(_CELL.finditer(text, max(floor, end - _REACH), end))
    return _stripped(text, reversed(cells))


def _stripped(text: str, cells: Iterator[re.Match[str]]) -> Iterator[Range]:
    for cell in cells:
        if content := cell[0].strip():
            start = text.index(content, cell.start())
            yield start, start + len(content)


def _of_hours(text: str, cells: Iterator[Range]) -> list[tuple[Part, Range]]:
    """The first cells, as far as they are days and times."""
    found: list[tuple[Part, Range]] = []
    for start, end in cells:
        part = part_of(text[start:end])
        if part is Part.NONE:
            break
        # A joint that is no more than a sign or a short word is no heading.
        found += [(part, (start, end))] if part is not Part.JOINT or end - start > 5 else []
    return _up_to_last(found, Part.DAYS)


def _up_to_last(cells: list[tuple[Part, Range]], least: Part) -> list[tuple[Part, Range]]:
    return cells[: max((n + 1 for n, (part, _) in enumerate(cells) if part >= least), default=0)]


def _up_to_heading(cells: list[tuple[Part, Range]]) -> list[tuple[Part, Range]]:
    return cells[: next((n for n, (part, _) in enumerate(cells) if part is Part.JOINT), None)]
