"""A CRF whose templates are compiled to weight tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.model.columns import SETS, Columns, Encoder, Integers, unpack
from scrapy_webstruct.model.decoding import Decoded, Scores, decode
from scrapy_webstruct.model.lines import cut_into_sequences
from scrapy_webstruct.model.spans import Span, Tagging, token_spans
from scrapy_webstruct.model.templates import LINE_TEMPLATES, parts_of
from scrapy_webstruct.page.tokens import Page

# Pages are tagged in parts of this many sequences, which bounds the memory of a huge one.
_SEQUENCES_AT_ONCE = 400


@dataclass
class Table:
    """The features of one template: each has a key of column numbers, and a weight a label.

    In a set, the key is the member's bit. ``counts`` says how often training saw each feature.
    """

    template: str
    keys: NDArray[np.int32]
    weights: Scores
    counts: Scores


class _CompiledTable:
    def __init__(self, table: Table, encoder: Encoder) -> None:
        self.parts = parts_of(table.template)
        self.per_line = table.template in LINE_TEMPLATES
        self.members = SETS.get(self.parts[0].column)
        self.weights = np.vstack([np.zeros((1, table.weights.shape[1]), np.float32), table.weights])
        if self.members:
            self.sizes = [len(self.members)]
        else:
            self.sizes = [len(encoder.vocabularies[part.column]) + 1 for part in self.parts]
        self.row_of_key = np.zeros(self.sizes, np.int32)
        self.row_of_key[tuple(table.keys.T)] = np.arange(1, len(table.keys) + 1)
        self.row_of_key = self.row_of_key.ravel()
        self.member_weights = self.weights[self.row_of_key] if self.members else self.weights[:0]

    def read(self, columns: Columns) -> Integers:
        """Each token's or line's row of weights; in a set, its members."""
        keys = columns.read(self.parts[0], self.per_line)
        for part, size in zip(self.parts[1:], self.sizes[1:], strict=True):
            keys = keys * size + columns.read(part, self.per_line)
        return keys if self.members else self.row_of_key.take(keys)

    def scores(self, found: Integers) -> Scores:
        if self.members:
            return unpack(found, len(self.members)).astype(np.float32) @ self.member_weights
        return self.weights.take(found, axis=0)


@dataclass(eq=False)
class Model:
    """A trained CRF. ``labels`` starts with O; ``values`` lists each learnt column's values."""

    labels: list[str]
    transitions: Scores = field(repr=False)
    tables: list[Table] = field(repr=False)
    values: dict[str, list[str]] = field(repr=False)
    lexicon: dict[str, int] = field(repr=False)

    @cached_property
    def types(self) -> list[str]:
        return sorted({label[2:] for label in self.labels[1:]})

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.lexicon, self.values)

    @cached_property
    def compiled(self) -> list[_CompiledTable]:
        return [_CompiledTable(table, self.encoder) for table in self.tables]

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.labels, self.transitions, self.tables, self.values, self.lexicon)

    def find_spans(self, page: Page) -> list[Span]:
        return self.tag(page).spans

    def tag(self, page: Page) -> Tagging:
        tagged: list[tuple[int, str]] = []
        chances = np.zeros((len(page.words), len(self.types)), np.float32)
        for offset, (tags, marginals) in self.decode(page):
            tokens = np.flatnonzero(tags)
            labels = map(self.labels.__getitem__, tags[tokens].tolist())
            tagged += zip((tokens + offset).tolist(), labels, strict=True)
            chances[offset : offset + len(tags)] = marginals @ self._type_of_label
        spans = []
        for kind, first, end in token_spans(tagged):
            confidence = sum(chances[first:end, self.types.index(kind)].tolist()) / (end - first)
            start, stop = int(page.starts[first]), int(page.ends[end - 1])
            spans.append(Span(kind, start, stop, min(1.0, confidence)))
        return Tagging(spans, self.types, chances)

    def predict(self, X: Sequence[Sequence[Any]]) -> list[list[str]]:
        """IOB tags for sequences of the toolkit's tokens, so that its ``NER`` takes this model."""
        from scrapy_webstruct.model.adapters import predict_html_tokens

        return predict_html_tokens(self, X)

    def decode(self, page: Page) -> Iterator[tuple[int, Decoded]]:
        """Yield the first token of each part of the page, and its tags and marginals."""
        if not page.words:
            return
        found = self.read(page)
        all_bounds = cut_into_sequences(page)
        for first in range(0, len(all_bounds) - 1, _SEQUENCES_AT_ONCE):
            bounds = all_bounds[first : first + _SEQUENCES_AT_ONCE + 1]
            emissions = self.emissions(page, found, slice(bounds[0], bounds[-1]))
            yield int(bounds[0]), decode(emissions, self.transitions, bounds - bounds[0])

    def read(self, page: Page) -> list[Integers]:
        columns = Columns(page, self.encoder)
        return [table.read(columns) for table in self.compiled]

    def emissions(self, page: Page, found: list[Integers], tokens: slice) -> Scores:
        line_of_token = page.line_of_token[tokens]
        lines = slice(line_of_token[0], line_of_token[-1] + 1)
        of_token = np.zeros((len(line_of_token), len(self.labels)), np.float32)
        of_line = np.zeros((lines.stop - lines.start, len(self.labels)), np.float32)
        for table, rows in zip(self.compiled, found, strict=True):
            if table.per_line:
                of_line += table.scores(rows[lines])
            else:
                of_token += table.scores(rows[tokens])
        of_token += of_line.take(line_of_token - lines.start, axis=0)
        return of_token

    @cached_property
    def _type_of_label(self) -> Scores:
        types = np.array([label[2:] for label in self.labels])
        return np.equal.outer(types, np.array(self.types, str)).astype(np.float32)
