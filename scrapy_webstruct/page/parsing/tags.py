"""Find a page's tags.

Each "<" that may open a tag is a candidate, and all are first read at once as plain tags: a
standard name, and an end at the next ">". A candidate is odd if that may be wrong, and is then
read again with a pattern. Last, those are dropped that stand inside another tag or a script.
"""

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.parsing.rules import BREAKING, RAW, SHOWN_RAW, VOID
from scrapy_webstruct.page.parsing.tag_numbers import (
    NUMBER_OF_NAME,
    SPACE,
    STANDARD_NAMES,
    UNKNOWN,
    Codes,
    numbers_at,
    table_of_names,
)

START, EMPTY, END, COMMENT = range(4)

_ATTRIBUTES = r"""[^>=]*+(?:=(?:"[^"]*+"?|\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))[^>=]*+)*+"""
# A tag or a comment. No branch backtracks, so the time is linear.
_TAG = re.compile(
    rf"""<(?: (/?)([a-zA-Z][^\s/>]*+)({_ATTRIBUTES})(>?)
           | !--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>)?)
           | (?:[!?]|/(?=.))[^>]*+>? )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_UNQUOTED_END = re.compile(r"""=[^\s"'=]*+\Z""")
_RAW_END = {tag: re.compile(rf"</{tag}(?=[\s/>])", re.IGNORECASE | re.ASCII) for tag in RAW}
_SCRIPT_MARK = re.compile(r"<!--|-->|</?script(?=[\s/>])", re.IGNORECASE | re.ASCII)

# The last comment, and one of each sign that is sought, so that no search runs off the end.
_PADDING = b"<!>\"'     "
_NO_TAG = -1  # where text resumes after a candidate that is no tag

_RAW_NAMES = {NUMBER_OF_NAME[name]: name for name in RAW}
_NAME_LENGTHS = np.array(list(map(len, STANDARD_NAMES)), np.intp)
_OPENING_KINDS = np.array([EMPTY if name in VOID else START for name in STANDARD_NAMES], np.intp)
_IS_RAW, _IS_BREAKING = table_of_names(RAW), table_of_names(BREAKING)


def _table_of_codes(members: bytes) -> Flags:
    return np.array([code in members for code in range(256)])


_OPENS_TAG = _table_of_codes(bytes(code for code in range(128) if chr(code).isalpha()) + b"/!?")
_BEFORE_VALUE = _table_of_codes(b"=" + SPACE)
_AFTER_VALUE = _table_of_codes(b"\"'" + SPACE)


class Tags(NamedTuple):
    """A page's tags and comments in order; the last is a comment of no length at the end.

    Each array is (tags,). Attributes stand from ``name_ends`` to the ">" at ``ends``. Text goes on
    at ``resumes``, which is past the content of a script or style.
    """

    names: list[str]  # the name of each number
    numbers: Indices
    kinds: Indices
    starts: Indices
    name_ends: Indices
    ends: Indices
    resumes: Indices
    is_breaking: Flags


class _Candidates(NamedTuple):
    """The arrays of ``Tags``, each (candidates,)."""

    numbers: Indices
    kinds: Indices
    starts: Indices
    name_ends: Indices
    ends: Indices
    resumes: Indices


def codes_of(html: str) -> Codes:
    """A byte for each character, which is "?" beyond Latin-1, and then some padding."""
    return np.frombuffer(html.encode("latin-1", "replace") + _PADDING, np.uint8)


def find_tags(html: str, codes: Codes) -> Tags:
    candidates = _read_as_plain(codes)
    names = NUMBER_OF_NAME.copy()
    reaches = _read_odd_and_raw(html, candidates, _find_odd(codes, candidates), names)
    is_tag = candidates.resumes != _NO_TAG
    is_tag[1:] &= candidates.starts[1:] >= np.maximum.accumulate(reaches[:-1])
    kept = is_tag.nonzero()[0]
    tags = _Candidates(*(column[kept] for column in candidates))
    return Tags(list(names), *tags, _IS_BREAKING.take(tags.numbers, mode="clip"))


def tag_end(html: str, start: int) -> int:
    """Where the tag that starts at ``start`` ends."""
    tag = _TAG.match(html, start)
    return tag.end() if tag else start


def _read_as_plain(codes: Codes) -> _Candidates:
    starts = _places_of("<", codes)
    starts = starts[_OPENS_TAG.take(codes[starts + 1])]
    brackets = _places_of(">", codes)
    ends = brackets[brackets.searchsorted(starts)]
    is_end_tag = codes[starts + 1] == ord("/")
    name_starts = starts + 1 + is_end_tag
    numbers = numbers_at(codes, name_starts)
    kinds = _OPENING_KINDS[numbers]
    kinds[codes[ends - 1] == ord("/")] = EMPTY
    kinds[is_end_tag] = END
    return _Candidates(numbers, kinds, starts, name_starts + _NAME_LENGTHS[numbers], ends, ends + 1)


def _places_of(sign: str, codes: Codes) -> Indices:
    places: Indices = (codes == ord(sign)).nonzero()[0]
    return places


def _find_odd(codes: Codes, candidates: _Candidates) -> Flags:
    """Whether each of (candidates,) may have been read wrongly as a plain tag."""
    starts, ends = candidates.starts, candidates.ends
    is_odd: Flags = candidates.numbers == UNKNOWN
    is_odd[:-1] |= starts[1:] < ends[:-1]
    # In <a href=x/> the slash belongs to the value.
    has_late_slash = (codes[ends - 1] == ord("/")) & (ends > candidates.name_ends + 1)
    is_odd |= has_late_slash & ~_AFTER_VALUE.take(codes[ends - 2])
    with_attributes = (ends > candidates.name_ends).nonzero()[0]
    starts, ends = starts[with_attributes], ends[with_attributes]
    for quote in "\"'":
        is_odd[with_attributes[_may_be_quoted(codes, starts, ends, quote)]] = True
    return is_odd


def _may_be_quoted(codes: Codes, starts: Indices, ends: Indices, quote: str) -> Flags:
    """Whether the last quote before the ">" of each of (candidates,) may open a value."""
    quotes = _places_of(quote, codes)
    last = quotes[quotes.searchsorted(ends) - 1]
    before = codes[last - 1]
    is_spaced = _BEFORE_VALUE.take(before) & _BEFORE_VALUE.take(codes[last - 2])
    may_open: Flags = ((before == ord("=")) | is_spaced) & (last > starts)
    return may_open


def _read_odd_and_raw(
    html: str, candidates: _Candidates, is_odd: Flags, names: dict[str, int]
) -> Indices:
    """Correct, in place, the odd candidates and those that open raw text, such as a script.

    Give the reaches (candidates,), before which no later tag can start; 0 for the others.
    """
    is_raw = _IS_RAW[candidates.numbers] & (candidates.kinds == START)
    closers = candidates.starts[candidates.kinds == END].data
    reaches = np.zeros(len(is_odd), np.intp)
    # Single numbers are quicker to read and write through a memoryview.
    numbers, kinds, starts, name_ends, ends, resumes = (column.data for column in candidates)
    reach, needs_pattern = 0, is_odd.data
    for n in (is_odd | is_raw).nonzero()[0].tolist():
        if starts[n] < reach:
            continue
        if needs_pattern[n]:
            read = _read_tag(html, starts[n], names)
            numbers[n], kinds[n], name_ends[n], ends[n], resumes[n] = read
        reach = resumes[n]
        if kinds[n] == START and (name := _RAW_NAMES.get(numbers[n])):
            reach = _raw_end(html, name, reach, closers)
            if name not in SHOWN_RAW:
                resumes[n] = reach
        reaches[n] = reach
    return reaches


def _read_tag(html: str, start: int, names: dict[str, int]) -> tuple[int, int, int, int, int]:
    """A tag's number, kind, name's end and end, and where text resumes. ``names`` grows."""
    tag = _TAG.match(html, start)
    if not tag:
        return UNKNOWN, COMMENT, start, start, start if start == len(html) else _NO_TAG
    (slash, name, source, bracket), end = tag.groups(), tag.end()
    if not bracket:
        return UNKNOWN, COMMENT, start, start, end
    name = name.lower()
    is_empty = name in VOID or (source[-1:] == "/" and not _UNQUOTED_END.search(source))
    kind = END if slash else EMPTY if is_empty else START
    return names.setdefault(name, len(names)), kind, tag.end(2), end - 1, end


def _raw_end(html: str, tag: str, start: int, closers: Sequence[int]) -> int:
    """Where the text of a script, style or title ends; ``closers`` are the places of all "</"."""
    for end in closers[bisect_left(closers, start) :]:
        if _RAW_END[tag].match(html, end):
            break
    else:
        end = len(html)
    if tag == "script" and html.find("<!--", start, end) >= 0:
        return _commented_script_end(html, start)
    return end


def _commented_script_end(html: str, start: int) -> int:
    """Inside ``<!--``, a script may write a whole script element of its own."""
    in_comment = in_inner_script = False
    for match in _SCRIPT_MARK.finditer(html, start):
        mark = match[0].lower()
        if mark == "</script" and not in_inner_script:
            return match.start()
        in_comment = mark == "<!--" or (in_comment and mark != "-->")
        if mark != "<!--":
            in_inner_script = in_comment and mark == "<script"
    return len(html)
