"""Number the standard tags, and look up the names of many tags at once."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.parsing.rules import BREAKING, CLOSED_BY, RAW, VOID

Codes = NDArray[np.uint8]  # a byte for each character of a page

SPACE = b" \t\n\r\f\v"
UNKNOWN = 0  # the number of the empty name

# Common tags, which would be read one by one if they had no number.
_WITHOUT_RULES = """circle defs ellipse g ins label line marker mask path picture polygon rect
source stop svg symbol text time tspan use video"""
# A name of up to seven letters is one integer, its key, in which the last letter weighs most.
# The names are in the order of their keys.
_KEY_BYTES = 8
STANDARD_NAMES = sorted(
    {"", *BREAKING, *CLOSED_BY, *RAW, *VOID, *_WITHOUT_RULES.split()},
    key=lambda name: (len(name), name[::-1]),
)
NUMBER_OF_NAME = {name: number for number, name in enumerate(STANDARD_NAMES)}
_KEYS = np.array(
    [int.from_bytes(name.encode(), "little") for name in STANDARD_NAMES if len(name) < _KEY_BYTES],
    np.uint64,
)
# Letters become small, what ends a name becomes a stop, and what no standard name has is spoilt.
_STOP, _SPOILT = 0x80, 0x7F
_NAME_BYTES = bytes(
    _STOP if code in SPACE + b"/>" else code if 0 < code < 128 else _SPOILT for code in range(256)
).lower()
_STOP_BITS = np.uint64(0x8080808080808080)


def table_of_names(names: Collection[str]) -> Flags:
    """Whether each tag number is of one of these names; the last place is for all others."""
    return np.array([*(name in names for name in STANDARD_NAMES), False])


def numbers_at(codes: Codes, starts: Indices) -> Indices:
    """The numbers (names,) of the names that begin at ``starts`` (names,).

    Any but a standard name of up to seven letters is ``UNKNOWN``.
    """
    keys = _keys_at(codes, starts)
    numbers = _KEYS[1:].searchsorted(keys, "right")
    numbers[_KEYS[numbers] != keys] = UNKNOWN
    return numbers


def _keys_at(codes: Codes, starts: Indices) -> NDArray[np.uint64]:
    """The keys (names,): the eight bytes at each start, less all from the first stop on."""
    count = len(codes) - _KEY_BYTES + 1
    windows: NDArray[np.uint64] = np.ndarray(count, "<u8", buffer=codes, strides=(1,))
    letters = np.frombuffer(windows[starts].tobytes().translate(_NAME_BYTES), "<u8")
    stops = letters & _STOP_BITS
    below_first_stop = (stops - 1) & ~stops
    keys: NDArray[np.uint64] = letters & below_first_stop
    return keys
