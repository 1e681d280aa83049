"""Compute the columns and sets that templates read, as arrays of numbers."""

import struct
from collections.abc import Iterable, Iterator
from itertools import compress, islice, repeat
from operator import not_

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.features import lines
from scrapy_webstruct.model.features.feature_words import FeatureWords, current_words
from scrapy_webstruct.model.features.templates import Part
from scrapy_webstruct.model.features.words import (
    BIT,
    WORD_CLASSES,
    WORD_COLUMNS,
    Spelling,
    describe_word,
)
from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.looks import ELEMENT_BIT, ELEMENT_CLASSES, element_names
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.characters import lower_evenly

Integers = NDArray[np.int64]

_REACH = 6
_CACHED_WORDS = 100_000
_LONGEST_CACHED = 40
_ZEROS = repeat(0)
_FOUND = ("email", "number", "phone", "fax", "both", "other")
_ANCHORS = ("first", "last", "previous_last", "previous_first", "next_first", "heading_first")
_CONTENTS = (*WORD_CLASSES, *_FOUND)
_OF_WORD = (*WORD_COLUMNS, "classes")
_WORD_ROW = struct.Struct(f"={len(_OF_WORD)}q")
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

    def numbers(self, values: Iterable[str]) -> Iterator[int]:
        return map(self.__getitem__, values) if self.grows else map(self.get, values, _ZEROS)


class Encoder(dict[str, bytes]):
    """Holds the vocabularies, and is the bounded cache of each word's row of numbers."""

    def __init__(
        self,
        lexicon: dict[str, int],
        values: dict[str, list[str]] | None = None,
        feature_words: FeatureWords | None = None,
        *,
        words: Vocabulary | None = None,
    ) -> None:
        self.lexicon = lexicon
        self.feature_words = feature_words or current_words()
        self.element_names = element_names(self.feature_words.element_names)
        self._spelling = Spelling(self.feature_words.word_features)
        self.vocabularies = {name: Vocabulary(known) for name, known in FIXED_VALUES.items()} | {
            name: Vocabulary((values or {}).get(name, ()), grows=values is None)
            for name in LEARNT_COLUMNS
        }
        if words is not None:
            self.vocabularies["word"] = words
        self._of_word = [self.vocabularies[name] for name in WORD_COLUMNS]

    def rows(self, words: list[str]) -> Integers:
        """A row for each word: its number in each of ``WORD_COLUMNS``, and its classes."""
        rows = list(map(self.get, words, repeat(b"")))
        if new := dict.fromkeys(compress(words, map(not_, rows)), b""):
            described = [describe_word(word, self.lexicon, self._spelling) for word in new]
            *columns, classes = zip(*described, strict=True)
            numbers = map(Vocabulary.numbers, self._of_word, columns)
            new = dict(zip(new, map(_WORD_ROW.pack, *numbers, classes), strict=True))
            rows = list(map(new.get, words, rows))
            self._remember(new)
        return np.frombuffer(b"".join(rows), np.int64).reshape(len(words), -1)

    def _remember(self, rows: dict[str, bytes]) -> None:
        if len(self) + len(rows) > _CACHED_WORDS:
            self.clear()
            rows = dict(islice(rows.items(), _CACHED_WORDS))
        self.update(rows)
        for word in [word for word in rows if len(word) >= _LONGEST_CACHED]:
            self.pop(word, None)


class Columns:
    """The columns of one page, which has at least one token."""

    def __init__(self, page: Page, encoder: Encoder) -> None:
        self.page = page
        self.of_token = dict(zip(_OF_WORD, encoder.rows(page.words).T, strict=True))
        self.runs = np.fromiter(page.run_ends, np.intp).searchsorted(page.starts, "right")
        self.line_ends: Indices = shift(page.line_tokens, 1)
        self.line_ends[-1] = len(page.words)
        self._add_layout()
        contents = self._add_found()
        styles = self._add_elements(encoder)
        self.of_line = lines.describe_lines(page, contents, styles)
        blocks = map(page.tree.tags.__getitem__, page.line_blocks)
        self.of_line["block"] = np.fromiter(encoder.vocabularies["block"].numbers(blocks), np.int64)
        self._add_surroundings(contents)
        self._anchors = self._find_anchors()

    def read(self, part: Part, per_line: bool) -> Integers:
        """A column at a place, for each line or for each token."""
        column, place = part
        if place in self._anchors:
            tokens, is_on_page = self._anchors[place]
            at_place: Integers = self.of_token[column][tokens] * is_on_page
            return at_place
        values = self.of_token[column] if column in self.of_token else self.of_line[column]
        if place:
            values = shift(values, int(place))
        return values if per_line or column in self.of_token else values[self.page.line_of_token]

    def _add_layout(self) -> None:
        page, count = self.page, len(self.page.words)
        glue = (page.starts != shift(page.ends, -1)) + 2
        glue[page.line_tokens] = 1
        position = np.minimum(np.arange(2, count + 2) - page.line_tokens[page.line_of_token], 4)
        position[self.line_ends - 1] = 5
        position[page.line_tokens[self.line_ends - page.line_tokens == 1]] = 1
        edge = (self.runs != shift(self.runs, -1)) + 1
        echo = np.ones(count, np.int64)
        in_title = page.title_words
        address = (page.host or "").removeprefix("www.").rpartition(".")[0]
        named = (self.of_token["classes"] & (BIT["capital"] | BIT["upper"])).nonzero()[0]
        for token in named.tolist():
            word = lower_evenly(page.words[token])
            if word in address and len(word) > 2:
                echo[token] = 3 + (word in in_title)
            elif word in in_title:
                echo[token] = 2
        self.of_token |= {"glue": glue, "position": position, "edge": edge, "echo": echo}

    def _add_found(self) -> Integers:
        """Mark what the e-mail and phone finders saw, and add it to the word classes."""
        page = self.page
        found = np.ones(len(page.words), np.int64)
        contents: Integers = self.of_token["classes"].copy()
        marks: list[tuple[int, int, str]] = [
            (n.start, n.end, n.cue or "number") for n in page.numbers
        ]
        for start, end, name in marks + [(e.start, e.end, "email") for e in page.emails]:
            (first, last), number = page.token_range(start, end), _FOUND.index(name)
            if first < last:
                found[first], found[first + 1 : last] = 2 * number + 2, 2 * number + 3
                contents[first:last] = 1 << _CONTENTS.index(name)
        self.of_token["found"] = found
        return contents

    def _add_elements(self, encoder: Encoder) -> Integers:
        """Also number the lines so that those with the same tags and style share a number."""
        page, looks = self.page, self.page.looks_by(encoder.element_names)
        tags, depths, parents = page.tree.tags, page.tree.depths, page.tree.parents
        starts_run = self.of_token["edge"] == 2
        starts_run[0] = True
        elements = [page.runs.elements[run] for run in self.runs[starts_run].tolist()]
        zones, styles = zip(*[looks.of(element) for element in elements], strict=True)
        of_run = [
            *zones,
            *encoder.vocabularies["tag"].numbers(map(tags.__getitem__, elements)),
            *encoder.vocabularies["style"].numbers(styles),
        ]
        of_token = (
            np.fromiter(of_run, np.int64).reshape(3, -1).take(starts_run.cumsum() - 1, axis=1)
        )
        self.of_token["zones"], self.of_token["tag"], self.of_token["style"] = of_token
        peers: dict[tuple[object, ...], int] = {}
        numbers, previous, line_in_block = [], None, 0
        for element, block in zip(page.line_elements, page.line_blocks, strict=True):
            line_in_block = line_in_block + 1 if block == previous else 0
            cell = block - parents[block] if tags[block] == "td" else 0
            look = tags[element], depths[element], looks.of(element)[1], line_in_block, cell
            numbers.append(peers.setdefault(look, len(peers)))
            previous = block
        return np.fromiter(numbers, np.int64)

    def _add_surroundings(self, contents: Integers) -> None:
        # Set apart by empty places, a line's tokens are out of reach of the next line's.
        places = np.arange(len(contents)) + (self.page.line_of_token + 1) * _REACH
        spread: Integers = np.zeros(places[-1] + _REACH + 1, np.int64)
        spread[places] = contents & _TELLING
        pairs: Integers = spread[:-1] | spread[1:]
        fives: Integers = pairs[:-3] | pairs[2:-1] | spread[4:]
        self.of_token |= {"before": fives[places - _REACH], "after": fives[places + 2]}
        spread = np.zeros(len(self.page.lines) + 6, np.int64)
        spread[3:-3] = self.of_line["contents"] & _TELLING
        pairs = spread[:-1] | spread[1:]
        self.of_line["nearby"] = pairs[:-5] | pairs[5:]

    def _find_anchors(self) -> dict[str, tuple[Indices, Flags]]:
        """For each line, the token at each named place, and whether there is one."""
        first = self.page.line_tokens
        is_heading = self.of_token["zones"][first] & ELEMENT_BIT["h"]
        headings = np.maximum.accumulate(np.where(is_heading, first, -1))
        tokens = np.full((len(_ANCHORS), len(first)), -1)
        tokens[0], tokens[1], tokens[2] = first, self.line_ends - 1, first - 1
        tokens[3, 1:], tokens[4, :-1], tokens[5, 1:] = first[:-1], first[1:], headings[:-1]
        return dict(zip(_ANCHORS, zip(tokens, tokens >= 0, strict=True), strict=True))


def shift(values: Integers, step: int) -> Integers:
    """Each place gets the value ``step`` places on, or 0."""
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
