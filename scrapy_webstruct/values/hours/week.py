"""A week's opening times, and how OpenStreetMap writes them."""

from collections.abc import Iterable
from itertools import groupby

# Minutes since midnight; an end after the next midnight is more than DAY.
Span = tuple[int, int]

DAY = 24 * 60
HOLIDAY = 7
_NAMES = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su", "PH")


class UnsureError(Exception):
    """The hours can be read in more than one way, or in none."""


class Week:
    def __init__(self) -> None:
        self._spans: dict[int, list[Span]] = {}
        self._set_with: dict[int, frozenset[int]] = {}

    def open(self, days: frozenset[int], spans: list[Span]) -> None:
        """Add times to the days, or make an exception to a wider rule. No spans close them."""
        spans = _joined(spans)
        for day in days:
            known = self._spans.get(day)
            if known is None:
                self._spans[day], self._set_with[day] = spans, days
            elif known == spans or (
                spans and set(spans) <= set(known) and not self._is_exception(day, days)
            ):
                continue
            elif known and spans and not any(_overlap(a, b) for a in known for b in spans):
                self._spans[day] = _joined(known + spans)
            elif self._is_exception(day, days):
                self._spans[day], self._set_with[day] = spans, days
            elif known or not self._set_with[day] < days:
                raise UnsureError

    def pause(self, days: Iterable[int], pause: Span) -> None:
        """Cut a break out of the days that are open before and after it."""
        is_used = False
        for day in days:
            spans: list[Span] = []
            for start, end in self._spans.get(day, ()):
                is_inside = start < pause[0] and pause[1] < end
                spans += [(start, pause[0]), (pause[1], end)] if is_inside else [(start, end)]
                is_used |= is_inside or end == pause[0]
            if spans:
                self._spans[day] = spans
        if not is_used:
            raise UnsureError

    def close_at(self, days: Iterable[int], end: int) -> None:
        """Move the end of days that are already open."""
        for day in days:
            spans = self._spans.get(day)
            if not spans or end <= spans[-1][0]:
                raise UnsureError
            self._spans[day] = [*spans[:-1], (spans[-1][0], end)]

    def open_days(self) -> frozenset[int]:
        return frozenset(day for day in range(7) if self._spans.get(day))

    def to_osm(self) -> str | None:
        """Days with the same times share a rule; closed days are left out, but for holidays."""
        if not self.open_days():
            return None
        if all(self._spans.get(day) == [(0, DAY)] for day in {*range(7), *self._spans}):
            return "24/7"
        rules: dict[str, list[int]] = {}
        for day, spans in sorted(self._spans.items()):
            if spans:
                rules.setdefault(",".join(map(_times, spans)), []).append(day)
        written = ""
        touched: set[int] = set()
        for times, days in rules.items():
            reached = set(days)
            if self._spans[days[0]][-1][1] > DAY:
                reached.update((day + 1) % 7 for day in days if day != HOLIDAY)
            # After a semicolon a rule replaces its days, with what a night spills into them.
            separator = "; " if touched.isdisjoint(reached) else ", "
            written += f"{separator if written else ''}{_days(days)} {times}"
            touched |= reached
        return f"{written}; PH off" if self._spans.get(HOLIDAY) == [] else written

    def _is_exception(self, day: int, days: frozenset[int]) -> bool:
        return days - {HOLIDAY} < self._set_with[day] - {HOLIDAY}


def _overlap(first: Span, second: Span) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def _joined(spans: list[Span]) -> list[Span]:
    joined: list[Span] = []
    for start, end in sorted(set(spans)):
        if joined and start < joined[-1][1]:
            raise UnsureError
        if joined and start == joined[-1][1]:
            start = joined.pop()[0]
        joined.append((start, end))
    if joined and joined[-1][1] - joined[0][0] > DAY:
        raise UnsureError
    return joined


def _times(span: Span) -> str:
    start, end = span[0], span[1] if span[1] <= DAY else span[1] - DAY
    return f"{start // 60:02}:{start % 60:02}-{end // 60:02}:{end % 60:02}"


def _days(days: list[int]) -> str:
    ranges = []
    for _, run in groupby(enumerate(days), lambda pair: (pair[1] - pair[0], pair[1] == HOLIDAY)):
        first, *rest = (_NAMES[day] for _, day in run)
        ranges.append(f"{first}-{rest[-1]}" if rest else first)
    return ",".join(ranges)
