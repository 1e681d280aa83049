"""Compute the columns and sets that templates read, as arrays of numbers."""

import struct
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import getitem

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model import lines
from scrapy_webstruct.model.templates import Part
from scrapy_webstruct.model.words import BIT, WORD_CLASSES, WORD_COLUMNS, describe_word
from scrapy_webstruct.page.looks import ELEMENT_BIT, ELEMENT_CLASSES
from scrapy_webstruct.page.tokens import Indices, Page

Integers = NDArray[np.int64]

_REACH = 6
_CACHED_WORDS = 100_000
_ZEROS = repeat(0)
_FOUND = ("email", "number", "phone", "fax", "both", "other")
_CONTENTS = (*WORD_CLASSES, *_FOUND)
_WORD_ROW = struct.Struct(f"={len(WORD_COLUMNS) + 1}q")
_TELLING = sum(
    BIT[name]
    for name in (
        "street_type", "street_ending", "postcode", "name", "role", "honorific", "legal_form",
        "weekday", "time", "phone_cue", "fax_cue", "id_cue", "copyright", "po_box", "state",
    )
) | (0b111111 << len(WORD_CLASSES))  # fmt: skip

SETS = {
    "classes": WORD_CLASSES,
    "zones": ELEMENT_CLASSES,
    "before": _CONTENTS,
    "after": _CONTENTS,
    "contents": _CONTENTS,
    "nearby": _CONTENTS,
}
# In every column, number 0 stands for nothing: an unknown value, or a place off the page.
FIXED_VALUES = {
    "glue": ("new line", "glued", "spaced"),
    "edge": ("same element", "new element"),
    "position": ("only", "first", "second", "inside", "last"),
    "found": ("none", *(f"{edge}-{name}" for name in _FOUND for edge in "BI")),
    "echo": ("none", "title", "host", "title and host"),
    **lines.VALUES,
}
LINE_COLUMNS = frozenset({*lines.VALUES, "block", "contents", "nearby"})
LEARNT_COLUMNS = (*WORD_COLUMNS, "tag", "style", "block")


class Vocabulary(dict[str, int]):
    """Numbers the values of a column from 1. While it grows, it takes in new values."""

    def __init__(self, values: Iterable[str] = (), *, grows: bool = False) -> None:
        super().__init__((value, number) for number, value in enumerate(values, 1))
        self.grows = grows

    def __missing__(self, value: str) -> int:
        return self.setdefault(value, len(self) + 1) if self.grows else 0

    def numbers(self, values: Sequence[str]) -> Integers:
        numbers = map(self.__getitem__, values) if self.grows else map(self.get, values, _ZEROS)
        return np.fromiter(numbers, np.int64, len(values))


class Encoder(dict[str, bytes]):
    """Holds the vocabularies, and is the bounded cache of each word's row of numbers."""

    def __init__(
        self,
        lexicon: dict[str, int],
        values: dict[str, list[str]] | None = None,
        *,
        words: Vocabulary | None = None,
    ) -> None:
        self.lexicon = lexicon
        self.vocabularies = {name: Vocabulary(known) for name, known in FIXED_VALUES.items()} | {
            name: Vocabulary((values or {}).get(name, ()), grows=values is None)
            for name in LEARNT_COLUMNS
        }
        if words is not None:
            self.vocabularies["word"] = words
        self._of_word = [self.vocabularies[name] for name in WORD_COLUMNS]

    def __missing__(self, text: str) -> bytes:
        if len(self) >= _CACHED_WORDS:
            self.clear()
        values, classes = describe_word(text, self.lexicon)
        if self._of_word[0].grows:
            row = _WORD_ROW.pack(*map(getitem, self._of_word, values), classes)
        else:
            row = _WORD_ROW.pack(*map(dict.get, self._of_word, values, _ZEROS), classes)
        if len(text) < 40:
            self[text] = row
        return row


class Columns:
    """The columns of one page, which has at least one token."""

    def __init__(self, page: Page, encoder: Encoder) -> None:
        self.page = page
        rows = np.frombuffer(b"".join(map(encoder.__getitem__, page.words)), np.int64)
        names = (*WORD_COLUMNS, "classes")
        self.of_token = dict(zip(names, rows.reshape(len(page.words), -1).T.copy(), strict=True))
        self.line_ends: Indices = shift(page.line_tokens, 1)
        self.line_ends[-1] = len(page.words)
        self._add_layout()
        contents = self._add_found()
        styles = self._add_elements(encoder)
        self.of_line = lines.describe_lines(page, contents, styles)
        blocks = [block.tag for block in page.line_blocks]
        self.of_line["block"] = encoder.vocabularies["block"].numbers(blocks)
        self._add_surroundings(contents)
        self._anchors = self._find_anchors()

    def read(self, part: Part, per_line: bool) -> Integers:
        """A column at a place, for each line or for each token."""
        if part.place in self._anchors:
            tokens = self._anchors[part.place]
            return self.of_token[part.column][tokens] * (tokens >= 0)
        if part.column in self.of_token:
            return shift(self.of_token[part.column], int(part.place or 0))
        values = shift(self.of_line[part.column], int(part.place or 0))
        return values if per_line else values[self.page.line_of_token]

    def _add_layout(self) -> None:
        page, count = self.page, len(self.page.words)
        glue = np.where(page.starts == shift(page.ends, -1), 2, 3)
        glue[page.line_tokens] = 1
        position = np.minimum(np.arange(count) - page.line_tokens[page.line_of_token], 2) + 2
        position[self.line_ends - 1] = (self.line_ends - page.line_tokens > 1) * 4 + 1
        edge = np.where(page.run_of_token == shift(page.run_of_token, -1), 1, 2)
        echo = np.ones(count, np.int64)
        in_title = page.title_words
        address = (page.host or "").removeprefix("www.").rpartition(".")[0]
        named = (self.of_token["classes"] & (BIT["capital"] | BIT["upper"])).nonzero()[0]
        lowered = [page.words[token].lower() for token in named.tolist()]
        echoes = dict.fromkeys(in_title, 2)
        echoes |= {w: 3 + (w in in_title) for w in lowered if w in address and len(w) > 2}
        echo[named] = list(map(echoes.get, lowered, repeat(1)))
        self.of_token |= {"glue": glue, "position": position, "edge": edge, "echo": echo}

    def _add_found(self) -> Integers:
        """Mark what the e-mail and phone finders saw, and add it to the word classes."""
        page = self.page
        found = np.ones(len(page.words), np.int64)
        contents = self.of_token["classes"].copy()
        marks: list[tuple[int, int, str]] = [
            (n.start, n.end, n.cue or "number") for n in page.numbers
        ]
        marks += [(e.start, e.end, "email") for e in page.emails]
        firsts = page.ends.searchsorted([mark[0] for mark in marks], "right").tolist()
        lasts = page.starts.searchsorted([mark[1] for mark in marks]).tolist()
        for first, last, (_, _, name) in zip(firsts, lasts, marks, strict=True):
            found[first:last] = 2 * _FOUND.index(name) + 3
            if first < last:
                found[first] -= 1
            contents[first:last] = 1 << _CONTENTS.index(name)
        self.of_token["found"] = found
        return contents

    def _add_elements(self, encoder: Encoder) -> Integers:
        """Also number the lines so that those with the same tags and style share a number."""
        page = self.page
        starts_run = self.of_token["edge"] == 2
        starts_run[0] = True
        elements = [page.runs[run][2] for run in page.run_of_token[starts_run].tolist()]
        classes, styles = zip(*map(page.looks.__getitem__, elements), strict=True)
        of_run = {
            "zones": np.array(classes, np.int64),
            "tag": encoder.vocabularies["tag"].numbers([element.tag for element in elements]),
            "style": encoder.vocabularies["style"].numbers(styles),
        }
        run_of_token = starts_run.cumsum() - 1
        self.of_token |= {name: values[run_of_token] for name, values in of_run.items()}
        looks: dict[tuple[object, ...], int] = {}
        numbers, previous, line_in_block = [], None, 0
        for element, block in zip(page.line_elements, page.line_blocks, strict=True):
            line_in_block = line_in_block + 1 if block is previous else 0
            cell = block.index - block.parent.index if block.tag == "td" and block.parent else 0
            look = (element.tag, element.depth, page.looks[element][1], line_in_block, cell)
            numbers.append(looks.setdefault(look, len(looks)))
            previous = block
        return np.array(numbers, np.int64)

    def _add_surroundings(self, contents: Integers) -> None:
        # Set apart by empty places, a line's tokens are out of reach of the next line's.
        places = np.arange(len(contents)) + (self.page.line_of_token + 1) * _REACH
        spread: Integers = np.zeros(places[-1] + _REACH + 1, np.int64)
        spread[places] = contents & _TELLING
        pairs: Integers = spread[:-1] | spread[1:]
        fives: Integers = pairs[:-3] | pairs[2:-1] | spread[4:]
        self.of_token |= {"before": fives[places - _REACH], "after": fives[places + 2]}
        of_line = self.of_line["contents"]
        around = shift(of_line, -3) | shift(of_line, -2) | shift(of_line, 2) | shift(of_line, 3)
        self.of_line["nearby"] = around & _TELLING

    def _find_anchors(self) -> dict[str, Indices]:
        """For each line, the token at each named place, or -1."""
        first, last = self.page.line_tokens, self.line_ends - 1
        is_heading = self.of_token["zones"][first] & ELEMENT_BIT["h"]
        headings = np.maximum.accumulate(np.where(is_heading, first, -1))
        return {
            "first": first,
            "last": last,
            "previous_first": shift(first + 1, -1) - 1,
            "previous_last": first - 1,
            "next_first": shift(first + 1, 1) - 1,
            "heading_first": shift(headings + 1, -1) - 1,
        }


def shift(values: Integers, step: int) -> Integers:
    """Each place gets the value ``step`` places on, or 0."""
    if not step:
        return values
    shifted = np.zeros(len(values), values.dtype)
    if step > 0:
        shifted[:-step] = values[step:]
    else:
        shifted[-step:] = values[:step]
    return shifted


def unpack(sets: Integers, size: int) -> NDArray[np.uint8]:
    """One column for each member."""
    octets = sets.astype("<i8").view(np.uint8).reshape(-1, 8)
    return np.unpackbits(octets, axis=1, count=size, bitorder="little")
