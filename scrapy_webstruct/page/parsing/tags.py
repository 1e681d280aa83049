"""Find a page's tags: the plain ones all at once in NumPy, the others one by one with a pattern."""

import re
from bisect import bisect_left
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.parsing.rules import BREAKING, CLOSED_BY, RAW, SHOWN_RAW, VOID

Codes = NDArray[np.uint8]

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

_PIECE = 2000
_SPACE = b" \t\n\r\f\v"
# The last comment, and one of each sign that is sought, so that no search runs off the end.
_PADDING = b"<!>\"'     "
# Common tags, which would be odd if they were not known.
_WITHOUT_RULES = """circle defs ellipse g ins label line marker mask path picture polygon rect
source stop svg symbol text time tspan use video"""
# A name of up to seven letters is one number, and the last letter weighs most.
STANDARD_NAMES = sorted(
    {"", *BREAKING, *CLOSED_BY, *RAW, *VOID, *_WITHOUT_RULES.split()},
    key=lambda name: (len(name), name[::-1]),
)
_NUMBER_OF_NAME = {name: number for number, name in enumerate(STANDARD_NAMES)}
_RAW_NAMES = {_NUMBER_OF_NAME[name]: name for name in RAW}
_KEYS = np.array(
    [int.from_bytes(name.encode(), "little") for name in STANDARD_NAMES if len(name) < 8], np.uint64
)
_NAME_BYTES = bytes(
    0x80 if code in _SPACE + b"/>" else code if 0 < code < 0x80 else 0x7F for code in range(256)
).lower()
_STOP_BITS = np.uint64(0x8080808080808080)
_LENGTHS_AND_KINDS = np.array(
    [[len(name), EMPTY if name in VOID else START] for name in STANDARD_NAMES], np.intp
).T


def table_of_names(names: Collection[str]) -> Flags:
    """Whether each tag number is of one of these names; the last place is for all others."""
    return np.array([*(name in names for name in STANDARD_NAMES), False])


def _table(members: bytes) -> Flags:
    return np.array([code in members for code in range(256)])


_IS_RAW, _IS_BREAKING = table_of_names(RAW), table_of_names(BREAKING)
_IS_HIDDEN = table_of_names(RAW - SHOWN_RAW)
_OPENS_TAG = _table(bytes(code for code in range(128) if chr(code).isalpha()) + b"/!?")
_BEFORE_VALUE = _table(b"=" + _SPACE)
_AFTER_VALUE = _table(b"\"'" + _SPACE)


class Tags(NamedTuple):
    """A page's tags and comments in order; the last is a comment of no length at the end.

    Attributes stand from ``name_ends`` to the ">" at ``ends``. Text goes on at ``resumes``, which
    is past the content of a script or style.
    """

    names: list[str]  # the name of each number
    numbers: Indices
    kinds: Indices
    starts: Indices
    name_ends: Indices
    ends: Indices
    resumes: Indices
    is_breaking: Flags


def codes_of(html: str) -> Codes:
    """The page, narrowed piece by piece: most pieces are all Latin-1, and are simply copied."""
    pieces = [
        html[start : start + _PIECE].encode("latin-1", "replace")
        for start in range(0, len(html), _PIECE)
    ]
    return np.frombuffer(b"".join([*pieces, _PADDING]), np.uint8)


def number_of_name(name: str) -> int:
    """A standard tag has one number on all pages."""
    return _NUMBER_OF_NAME[name]


def find_tags(html: str, codes: Codes) -> Tags:
    """Each tag is first taken to end at the next ">"; it is odd if that may be wrong."""
    starts = (codes == ord("<")).nonzero()[0]
    starts = starts[_OPENS_TAG.take(codes[1:][starts])]
    brackets = (codes == ord(">")).nonzero()[0]
    ends = brackets[brackets.searchsorted(starts)]
    is_end = codes[1:][starts] == ord("/")
    name_starts = starts + 1 + is_end
    numbers, is_odd = _name_numbers(codes, name_starts)
    lengths, kinds = _LENGTHS_AND_KINDS.take(numbers, axis=1)
    name_ends = name_starts + lengths
    has_slash = codes[ends - 1] == ord("/")
    kinds[has_slash] = EMPTY
    kinds[is_end] = END
    is_odd[:-1] |= starts[1:] < ends[:-1]
    # In <a href=x/> the slash belongs to the value.
    is_odd |= (has_slash & (ends > name_ends + 1)) > _AFTER_VALUE.take(codes[ends - 2])
    for quote in b"\"'":
        is_odd |= _may_be_quoted(codes, starts, ends, quote)
    table = np.array([starts, numbers, kinds, name_ends, ends, ends + 1])
    names = _NUMBER_OF_NAME.copy()
    starts, numbers, kinds, name_ends, ends, resumes = _with_odd_ones_read(
        html, table, is_odd, names
    )
    is_breaking = _IS_BREAKING.take(numbers, mode="clip")
    return Tags(list(names), numbers, kinds, starts, name_ends, ends, resumes, is_breaking)


def tag_end(html: str, start: int) -> int:
    """Where the tag that starts at ``start`` ends."""
    tag = _TAG.match(html, start)
    return tag.end() if tag else start


def _name_numbers(codes: Codes, starts: Indices) -> tuple[Indices, Flags]:
    """The place of each name in ``STANDARD_NAMES``, and whether it was not found there."""
    eights: NDArray[np.uint64] = np.ndarray(len(codes) - 7, "<u8", codes, 0, (1,))
    letters = np.frombuffer(eights[starts].tobytes().translate(_NAME_BYTES), "<u8")
    stops = letters & _STOP_BITS
    # Only the letters before the first stop are kept.
    keys = letters & (stops - 1) & ~stops
    numbers = _KEYS[1:].searchsorted(keys, "right")
    return numbers, (_KEYS[numbers] != keys) | (numbers == 0)


def _may_be_quoted(codes: Codes, starts: Indices, ends: Indices, quote: int) -> Flags:
    """Whether the last quote before each tag's first ">" may open a value that holds it."""
    quotes = (codes == quote).nonzero()[0]
    last = quotes[quotes.searchsorted(ends) - 1]
    before = codes[last - 1]
    is_spaced = _BEFORE_VALUE.take(before) & _BEFORE_VALUE.take(codes[last - 2])
    may_open: Flags = ((before == ord("=")) | is_spaced) & (last > starts)
    return may_open


def _with_odd_ones_read(html: str, table: Indices, is_odd: Flags, names: dict[str, int]) -> Indices:
    """The table with those columns corrected, less all that only looked like a tag."""
    is_raw = _with_plain_raw_read(table, is_odd)
    starts, numbers, kinds, _, _, resumes = (row.data for row in table)
    closers = table[0][table[2] == END].data
    reaches = np.zeros(len(starts), np.intp)  # no tag can start before the reach of one before it
    reach, needs_pattern = 0, is_odd.data
    for column in (is_odd | is_raw).nonzero()[0].tolist():
        if starts[column] < reach:
            continue
        if needs_pattern[column]:
            table[1:, column] = _read_tag(html, starts[column], names)
        reach = resumes[column]
        if kinds[column] == START and (name := _RAW_NAMES.get(numbers[column])):
            reach = _raw_end(html, name, reach, closers)
            if name not in SHOWN_RAW:
                resumes[column] = reach
        reaches[column] = reach
    is_tag = table[-1] >= 0
    is_tag[1:] &= table[0, 1:] >= np.maximum.accumulate(reaches[:-1])
    return table.compress(is_tag, axis=1)


def _with_plain_raw_read(table: Indices, is_odd: Flags) -> Flags:
    """Most scripts and styles end at the very next tag. Give those that are left to read."""
    starts, numbers, kinds, _, _, resumes = table
    is_raw: Flags = _IS_RAW[numbers] & (kinds == START)
    raw = (is_raw > is_odd).nonzero()[0]
    after = raw + 1
    is_closed = (numbers[after] == numbers[raw]) & (kinds[after] == END) & ~is_odd[after]
    plain = raw[is_closed & _IS_HIDDEN[numbers[raw]]]
    resumes[plain], is_raw[plain] = starts[plain + 1], False
    return is_raw


def _read_tag(html: str, start: int, names: dict[str, int]) -> tuple[int, ...]:
    """The rest of a tag's column; text resumes at -1 after what is no tag."""
    tag = _TAG.match(html, start)
    if not tag:
        return 0, COMMENT, start, start, start if start == len(html) else -1
    (slash, name, source, bracket), end = tag.groups(), tag.end()
    if not bracket:
        return 0, COMMENT, start, start, end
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
