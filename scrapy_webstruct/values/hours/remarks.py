"""Words among opening hours that change no time: notes on a day, and the kitchen's times."""

import re

from scrapy_webstruct.values.hours.tokens import Token

_LETTER_OF_KIND = {
    "day": "d", "clock": "c", "to": "-", "also": "&", "line": "\n", "unknown": "?", "aside": "k",
    "filler": "f", "closed": "x",
}  # fmt: skip
_ASIDE = re.compile(r"k[f\n]*+c-f*+c(?:[f&]*+c-f*+c)*+")
# From an unknown word after a rule to the end of its line, if the next line starts with days.
_NOTE = re.compile(r"(?:(?<=c)|(?<=cf)|(?<=x))[-&]?\?[?f&-]*+(?=\nf*+d)")


def without_remarks(tokens: list[Token]) -> list[Token]:
    for pattern in (_ASIDE, _NOTE):
        letters = "".join([_LETTER_OF_KIND.get(token.kind, ".") for token in tokens])
        left_out = {place for found in pattern.finditer(letters) for place in range(*found.span())}
        tokens = [token for place, token in enumerate(tokens) if place not in left_out]
    return tokens
