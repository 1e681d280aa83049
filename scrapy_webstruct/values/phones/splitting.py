"""Cutting a run of digit groups into the numbers that it holds."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from scrapy_webstruct.values.characters import DASHES, INVISIBLE

_GROUP = re.compile(rf"(\D*)(\d[\d{INVISIBLE}]*(?<=\d))")
_SPACED_DASH = re.compile(rf"\s[{DASHES}]|[{DASHES}]\s")
_NORTH_AMERICAN = re.compile(
    rf"(?:\([2-9]\d\d\) ?|[2-9]\d\d[{DASHES}.])[2-9]\d\d[{DASHES}.]\d{{4}}(?!\d)"
)
_TIMES = re.compile(rf"(?:[012]?\d\.[0-5][05] ?[{DASHES}] ?[012]?\d\.[0-5][05]|24/7)(?![.\d])")
_POSTCODE_AND_TOWN = re.compile(r" \d{5} [A-ZÄÖÜ][a-zà-ÿ]{2}")
_MAX_NATIONAL = 13
_MAX_INTERNATIONAL = 16  # E.164's fifteen and a "(0)"


class _Group(NamedTuple):
    gap: str
    start: int
    end: int


def split_run(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """The range of each number in ``text[start:end]``, from its first digit to its last."""
    groups = [_Group(m[1], *m.span(2)) for m in _GROUP.finditer(text, start, end)]
    first = 0
    while first < len(groups):
        count = _groups_of_first_number(text, groups[first : first + 24])
        yield groups[first].start, groups[first + count - 1].end
        first += count


def _groups_of_first_number(text: str, groups: list[_Group]) -> int:
    start = groups[0].start
    has_plus = "+" in text[max(0, start - 3) : start]
    has_country = has_plus or text.startswith("00", start)
    country_digits = 2 if has_plus else 4 if has_country else 0
    whole = _TIMES.match(text, start) or (not has_country and _north_american(text, start))
    sizes = [group.end - group.start for group in groups]
    total, digits = sum(sizes), 0
    if not has_country and _starts_with_postcode(text, groups, total):
        return 1
    spaces: list[tuple[int, int]] = []
    for index, (gap, position, _) in enumerate(groups):
        is_complete = digits >= 7 + country_digits
        if index and gap:
            is_marked = "/" in gap or "(" in gap or gap == ". "
            is_before_other = gap[0].isspace() and (
                _TIMES.match(text, position)
                or (digits > 1 and not has_country and _north_american(text, position))
            )
            if (
                (is_complete and is_marked)
                or (is_complete and total - digits >= 7 and _SPACED_DASH.search(gap))
                or (digits >= 10 and _POSTCODE_AND_TOWN.match(text, position - 1))
                or (whole and position > whole.end() and gap.strip() != gap)
                or (is_before_other and (is_complete or text[start] != "0" or digits == 5))
            ):
                total = digits
                groups = groups[:index]
                break
            if is_complete and total - digits >= 7 and gap != ".":
                spaces.append((index, digits))
        digits += sizes[index]
    limit = _MAX_INTERNATIONAL + country_digits - 2 if has_country else _MAX_NATIONAL
    cuts = [(index, digits) for index, digits in spaces if digits <= limit]
    if total <= limit or not cuts:
        return len(groups)

    def likeness(cut: tuple[int, int]) -> tuple[int, ...]:
        index, digits = cut
        gap, position, _ = groups[index]
        opening = "0" if has_country else text[start]
        imbalance = abs(min(total - digits, 11) - (digits - country_digits))
        are_whole = min(digits - country_digits, total - digits) >= 9
        starts_alike = (text[position] == opening, sizes[index] == sizes[0])
        return gap.isspace(), are_whole, *starts_alike, -imbalance

    return max(cuts, key=likeness)[0]


def _starts_with_postcode(text: str, groups: list[_Group], total: int) -> bool:
    size = groups[0].end - groups[0].start
    if size not in (4, 5) or text[groups[0].start] == "0" or not 9 <= total - size <= 11:
        return False
    return groups[1].gap[:1] == " " and (total > _MAX_NATIONAL or text[groups[1].start] == "0")


def _north_american(text: str, start: int) -> re.Match[str] | None:
    return _NORTH_AMERICAN.match(text, start - (text[start - 1 : start] == "("))
