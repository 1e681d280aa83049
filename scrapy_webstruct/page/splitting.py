"""Split a text into tokens, all at once."""

import re

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.arrays import Indices

# A word or a sign. Soft hyphens and combining accents belong to their word.
TOKEN = re.compile(r"\w[\w\xad\u0300-\u036f]*+(?:['’]s\b|:(?<=\d:)\d\d\w*+)?|\S")

# Where a token may be more than a run of letters and digits.
_JOINT = re.compile(r"['’:\xad\u0300-\u036f](?<=\w.)(?:(?<=['’])s\b|(?<=\d:)\d\d|(?<!['’:]))")
_PAST_ALL_LETTERS = 0x34000
_IS_LETTER = np.strings.isalnum(np.arange(_PAST_ALL_LETTERS, dtype=np.uint32).view("U1"))
_IS_LETTER[ord("_")] = True


def split_tokens(text: str) -> tuple[Indices, Indices, NDArray[np.uint32]]:
    """The start, end and first character of each ``TOKEN``; spaces and breaks part them."""
    codes = np.frombuffer(f"{text} ".encode("utf-32-le", "surrogatepass"), "<u4")
    is_letter = _IS_LETTER.take(codes, mode="clip")
    # Whether each character is of one token with the character before.
    joined = bytearray(len(codes))
    is_joined = np.frombuffer(joined, bool)
    np.logical_and(is_letter[1:], is_letter[:-1], is_joined[1:])
    done = 0
    for joint in _JOINT.finditer(text):
        if joint.start() >= done and (
            token := TOKEN.match(text, joined.rfind(0, 0, joint.start()))
        ):
            start, done = token.span()
            is_joined[start + 1 : done] = True
    is_shown = (codes != ord(" ")) & (codes != ord("\n"))
    starts = (is_shown > is_joined).nonzero()[0]
    return starts, (is_shown[:-1] > is_joined[1:]).nonzero()[0] + 1, codes[starts]
