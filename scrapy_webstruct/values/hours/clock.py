"""Two times of day as written, to the span that they mean."""

from typing import NamedTuple

from scrapy_webstruct.values.hours.week import DAY, Span, UnsureError

_NOON = DAY // 2
_LATEST_NIGHT_END = 9 * 60
# A day that starts in the morning and ends at this hour or later has more likely lost a "pm".
_LATEST_PARTY_END = 5 * 60


class Clock(NamedTuple):
    minutes: int
    half: str = ""  # "am", "pm" or unknown
    is_padded: bool = False

    @property
    def is_24_hour(self) -> bool:
        return self.minutes >= 13 * 60 or self.minutes < 60

    def in_half(self, half: str) -> int:
        if self.minutes >= 13 * 60:
            return self.minutes
        return self.minutes % _NOON + (_NOON if half == "pm" else 0)


def span_of(first: Clock, last: Clock, twelve_hour: bool, previous: Span | None) -> Span:
    """``twelve_hour`` says that "9-5" may end in the afternoon; ``previous`` is that day's."""
    if first.half or last.half:
        start, end = _with_halves(first, last)
    elif twelve_hour and not (first.is_24_hour or last.is_24_hour or last.is_padded):
        start, end = _without_halves(first, last, previous)
    else:
        start, end = first.minutes, last.minutes
        is_early = 60 <= start < 5 * 60 and not first.is_padded
        if is_early or (60 <= end <= start < 13 * 60 and not last.is_padded):
            raise UnsureError
    if end == DAY - 1:
        end = DAY
    if end <= start:
        if end > _LATEST_NIGHT_END or (start < _NOON and end >= _LATEST_PARTY_END):
            raise UnsureError
        end += DAY
    if start >= DAY:
        raise UnsureError
    return start, end


def _with_halves(first: Clock, last: Clock) -> Span:
    if first.half and last.half:
        return first.in_half(first.half), last.in_half(last.half)
    if first.half:
        start = first.in_half(first.half)
        return start, last.minutes if last.is_24_hour else _next_after(start, last)
    end = last.in_half(last.half)
    if first.is_24_hour:
        return first.minutes, end
    if end == 0 and first.in_half("am") >= 7 * 60:
        raise UnsureError  # "9-12am" is often meant to end at noon
    start = first.in_half(last.half)
    return start if start < end else (start + _NOON) % DAY, end


def _without_halves(first: Clock, last: Clock, previous: Span | None) -> Span:
    if previous:
        start = _next_after(previous[1] - 1, first)
    elif first.minutes < 5 * 60:
        start = first.in_half("pm")
    elif first.minutes < 8 * 60 and first.minutes < last.minutes < 11 * 60 and not first.is_padded:
        raise UnsureError  # "6-10" is a morning or an evening
    else:
        start = first.minutes
    end = _next_after(start, last)
    if end < start:
        raise UnsureError
    return start, end


def _next_after(start: int, clock: Clock) -> int:
    morning = clock.in_half("am")
    return next((time for time in (morning, morning + _NOON) if time > start), morning)
