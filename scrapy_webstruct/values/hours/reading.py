"""Which days go with which times, in free text and tables."""

from collections import deque
from functools import lru_cache
from itertools import pairwise

from scrapy_webstruct.languages import languages
from scrapy_webstruct.values.hours.blocks import EVERY_DAY, Block, blocks_of
from scrapy_webstruct.values.hours.tokens import likeliest_languages, split, tokenize
from scrapy_webstruct.values.hours.week import DAY, UnsureError, Week

_MAX_LENGTH = 1500


def to_opening_hours(text: str) -> str | None:
    """The hours in OpenStreetMap's syntax, or None where they are not certain.

    Lines, and the cells of a table, are parted by line breaks.
    """
    return _read(text)[0] if len(text) <= _MAX_LENGTH else None


def open_days(text: str) -> frozenset[int]:
    """The days, from 0 for Monday, that certain hours give times for."""
    week = _read(text)[1] if len(text) <= _MAX_LENGTH else None
    return week.open_days() if week else frozenset()


@lru_cache(maxsize=512)
def _read(text: str) -> tuple[str | None, Week | None]:
    pieces = split(text)
    readings = {}
    for language in likeliest_languages(pieces):
        twelve_hour = languages()[language].get("twelve_hour_clock", False)
        try:
            week = _week_of(blocks_of(tokenize(pieces, language), twelve_hour))
        except UnsureError:
            continue
        readings[week.to_osm()] = week
    # "Ma-Di" starts on Monday in Dutch and on Tuesday in French.
    return readings.popitem() if len(readings) == 1 else (None, None)


def _week_of(blocks: list[Block]) -> Week:
    if [block.spans for block in blocks] == [[(0, DAY)]]:
        blocks = [Block("days", 0, EVERY_DAY), *blocks]
    return _Pairer(_columns_as_rows(blocks)).run()


def _columns_as_rows(blocks: list[Block]) -> list[Block]:
    """A column of days beside a column of times comes as all days, then all times."""
    half = len(blocks) // 2
    days, times = blocks[:half], blocks[half:]
    if half < 2 or len(days) != len(times):
        return blocks
    if any(block.kind != "days" for block in days) or any(
        b.kind in ("days", "until") for b in times
    ):
        return blocks
    if all(a.spans and b.spans and a.spans[-1][1] <= b.spans[0][0] for a, b in pairwise(times)):
        raise UnsureError  # or a morning and an afternoon for all the days
    return [block for pair in zip(days, times, strict=True) for block in pair]


class _Pairer:
    def __init__(self, blocks: list[Block]) -> None:
        self.blocks = deque(blocks)
        self.week = Week()
        self.rules: list[tuple[int, frozenset[int]]] = []  # since the last break: line and days

    def run(self) -> Week:
        while self.blocks:
            block = self.blocks.popleft()
            if block.kind == "days":
                self.days_first(block)
            elif block.kind == "spans":
                self.times_first(block)
            else:
                self.remark(block)
        return self.week

    def next_is(self, *kinds: str, line: int | None = None) -> bool:
        return len(self.blocks) >= len(kinds) and all(
            self.blocks[index].kind == kind and line in (None, self.blocks[index].line)
            for index, kind in enumerate(kinds)
        )

    def days_first(self, days: Block) -> None:
        is_half_closed = (
            self.next_is("closed", "spans") and self.blocks[0].line != self.blocks[1].line
        )
        if is_half_closed and not self.next_is("closed", "spans", "closed"):
            self.blocks.popleft()  # a table's cell for the morning
        if self.next_is("spans"):
            spans, line = [], days.line
            while self.next_is("spans"):
                line = self.blocks[0].line
                spans += self.blocks.popleft().spans
            self.week.open(days.days, spans)
            self.rules.append((line, days.days))
        elif self.next_is("closed", "spans") or self.next_is("pause", "spans"):
            self.blocks.popleft()
            self.cut_break(days.days)
        elif self.next_is("closed"):
            self.blocks.popleft()
            self.week.open(days.days, [])
        elif self.next_is("until"):
            self.week.close_at(days.days, self.blocks.popleft().spans[0][1])
        elif self.next_is("no_times"):
            self.blocks.popleft()
        elif days.days != EVERY_DAY or not self.rules:
            raise UnsureError

    def times_first(self, times: Block) -> None:
        spans = times.spans
        while self.next_is("spans"):
            spans += self.blocks.popleft().spans
        if not self.next_is("days"):
            raise UnsureError
        days = self.blocks.popleft()
        self.week.open(days.days, spans)
        self.rules.append((days.line, days.days))

    def remark(self, word: Block) -> None:
        """A word such as "closed" that follows no days."""
        if word.kind == "until":
            raise UnsureError
        if word.kind != "no_times" and self.next_is("spans"):
            on_line = [days for line, days in self.rules if line == word.line]
            self.cut_break(frozenset().union(*on_line or [days for _, days in self.rules]))
        elif word.kind == "pause":
            if not self.next_is("days", "spans", line=word.line):
                raise UnsureError
            self.cut_break(self.blocks.popleft().days)
        elif self.next_is("days", "spans", line=word.line) and not self.next_is(
            "days", "spans", "days", line=word.line
        ):
            if word.kind == "closed":
                raise UnsureError
        elif self.next_is("days", line=word.line) or (
            self.next_is("days") and len(self.blocks) == 1
        ):
            days = self.blocks.popleft()
            if word.kind == "closed":
                self.week.open(days.days, [])
        elif word.kind == "closed" and not (self.rules and word.line > self.rules[-1][0]):
            raise UnsureError

    def cut_break(self, days: frozenset[int]) -> None:
        for span in self.blocks.popleft().spans:
            self.week.pause(days, span)
        self.rules = []
