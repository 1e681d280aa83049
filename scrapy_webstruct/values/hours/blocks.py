"""Tokens joined into lists of days, lists of spans, and words such as "closed"."""

from dataclasses import dataclass, field

from scrapy_webstruct.values.hours.clock import Clock, span_of
from scrapy_webstruct.values.hours.remarks import without_remarks
from scrapy_webstruct.values.hours.tokens import Token
from scrapy_webstruct.values.hours.week import DAY, HOLIDAY, Span, UnsureError

EVERY_DAY = frozenset(range(7))
_WITHOUT_MEANING = ("filler", "line", "also", "to", "unknown", "between")
_END = Token("end")


@dataclass
class Block:
    kind: str  # "days", "spans", "until", "closed", "no_times" or "pause"
    line: int
    days: frozenset[int] = frozenset()
    spans: list[Span] = field(default_factory=list)


def blocks_of(tokens: list[Token], twelve_hour: bool) -> list[Block]:
    # Beside "11:00-23:00", "11:00-1:00" does not end at lunchtime.
    has_24_hours = any(token.clock.minutes >= 13 * 60 for token in tokens)
    return _Joiner(_essential(without_remarks(tokens)), twelve_hour and not has_24_hours).run()


def _essential(tokens: list[Token]) -> list[Token]:
    """Without fillers, and without unknown words in a heading or a closing remark."""
    kinds = [token.kind for token in tokens]
    meaningful = [index for index, kind in enumerate(kinds) if kind not in _WITHOUT_MEANING]
    if not meaningful or not {"unsure", "dated", "aside"}.isdisjoint(kinds):
        raise UnsureError
    first, last = meaningful[0], meaningful[-1]
    # An unknown word that touches a day may be a day itself, as in "T-F".
    heading, remark = "|".join(kinds[:first]), "|".join(kinds[last : last + 3])
    touches_first = heading.endswith(("unknown", "unknown|to", "unknown|also"))
    if "unknown" in kinds[first:last] or touches_first or remark == "day|to|unknown":
        raise UnsureError
    if "between" in kinds[:first]:
        first = kinds.index("between")
    return [token for token in tokens[first : last + 1] if token.kind != "filler"]


class _Joiner:
    def __init__(self, tokens: list[Token], twelve_hour: bool) -> None:
        self.tokens = tokens
        self.twelve_hour = twelve_hour
        self.position = self.line = 0
        self.blocks: list[Block] = []
        self.excepts_holidays = False

    def run(self) -> list[Block]:
        is_between = False
        while (kind := self.peek().kind) != "end":
            if kind == "day":
                self.blocks.append(Block("days", self.line, self.days()))
                if self.skip("to", "clock"):
                    self.add_end(self.take().clock)
            elif kind == "clock":
                self.add_span(self.span(is_between))
            else:
                self.position += 1
                self.add_word(kind)
            is_between = kind == "between" or (is_between and kind in ("clock", "also"))
        if self.excepts_holidays:
            line = self.line + 1
            self.blocks += [Block("days", line, frozenset({HOLIDAY})), Block("closed", line)]
        return self.blocks

    def add_end(self, clock: Clock) -> None:
        """As in "Thursday until 8pm". In "Monday - 9 to 5" the dash only parts days and times."""
        if "to" in (self.peek().kind, self.peek(1).kind):
            self.position -= 1
        elif clock.half or clock.minutes >= 13 * 60:
            end = clock.in_half(clock.half) or DAY
            self.blocks.append(Block("until", self.line, spans=[(0, end)]))
        else:
            raise UnsureError

    def peek(self, ahead: int = 0) -> Token:
        index = self.position + ahead
        return self.tokens[index] if index < len(self.tokens) else _END

    def take(self) -> Token:
        self.position += 1
        return self.peek(-1)

    def skip(self, *kinds: str) -> bool:
        """Go on to the last of these kinds, if the next tokens are of just these."""
        if any(self.peek(ahead).kind != kind for ahead, kind in enumerate(kinds)):
            return False
        self.position += len(kinds) - 1
        return True

    def add_word(self, kind: str) -> None:
        last = self.blocks[-1] if self.blocks and self.blocks[-1].line == self.line else None
        if kind == "line":
            self.line += 1
        elif kind in ("all_day", "always"):
            if kind == "always" and not (self.blocks and self.blocks[-1].kind == "days"):
                self.blocks.append(Block("days", self.line, EVERY_DAY))
            self.add_span((0, DAY))
        elif kind in ("pause", "lunch"):
            if last and last.kind == "closed":
                self.blocks.pop()
            elif kind == "lunch" and self.peek().kind != "closed":
                raise UnsureError  # a break or a meal
            self.blocks.append(Block("pause", self.line))
        elif kind in ("closed", "but", "no_times") and not (last and last.kind == "pause"):
            self.blocks.append(Block("closed" if kind == "but" else kind, self.line))

    def days(self) -> frozenset[int]:
        parts = [self.day_range()]
        while (
            self.skip("day")
            or self.skip("also", "day")
            or self.skip("also", "also", "day")
            or self.skip("to", "also", "day")
            or self.skip("also", "line", "day")
        ):
            parts.append(self.day_range())
        # In "Mon-Fri daily" the days are the point.
        days = frozenset().union(*parts)
        if (
            EVERY_DAY in parts
            and (named := frozenset().union(*set(parts) - {EVERY_DAY})) & EVERY_DAY
        ):
            days = named
        if self.skip("but", "day") or self.skip("also", "but", "day"):
            excepted = self.days()
            self.excepts_holidays |= HOLIDAY in excepted
            days -= excepted
        return days

    def day_range(self) -> frozenset[int]:
        chain = [self.take().days]
        while self.skip("to", "day") or self.skip("to", "line", "day"):
            chain.append(self.take().days)
        if len(chain) != 2 or not all(len(days) == 1 and days < EVERY_DAY for days in chain):
            return frozenset().union(*chain)  # "Mon-Wed-Fri" is a list
        [first], [last] = chain
        return frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))

    def span(self, is_between: bool) -> Span:
        first = self.take().clock
        if not (
            self.skip("to", "clock")
            or self.skip("line", "to", "line", "clock")
            or self.skip("to", "line", "clock")
            or self.skip("line", "to", "clock")
            or (is_between and self.skip("also", "clock"))
        ):
            raise UnsureError
        last = self.take().clock
        if first.minutes == last.minutes == 0:
            return 0, 0
        block = self.blocks[-1] if self.blocks else None
        previous = block.spans[-1] if block and block.spans and block.line == self.line else None
        return span_of(first, last, self.twelve_hour, previous)

    def add_span(self, span: Span) -> None:
        block = self.blocks[-1] if self.blocks else None
        if span == (0, 0):  # how many site builders write a closed day
            self.blocks.append(Block("closed", self.line))
        elif block and block.kind == "spans" and block.line == self.line:
            block.spans.append(span)
        else:
            self.blocks.append(Block("spans", self.line, spans=[span]))
