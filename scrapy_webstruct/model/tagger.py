"""A CRF whose templates are compiled to weight tables."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from scrapy_webstruct.model.compiling import Scorer, Table
from scrapy_webstruct.model.features.columns import Columns, Encoder
from scrapy_webstruct.model.features.feature_words import FeatureWords, words_of_format_1
from scrapy_webstruct.model.features.lines import cut_into_sequences
from scrapy_webstruct.model.features.templates import LINE_TEMPLATES
from scrapy_webstruct.model.forward_backward import Transitions
from scrapy_webstruct.model.products import product
from scrapy_webstruct.model.spans import Span, Tagging, token_spans
from scrapy_webstruct.model.viterbi import Decoded, decode
from scrapy_webstruct.page.arrays import Indices, Scores
from scrapy_webstruct.page.tokens import Page

# Pages are tagged in parts of this many sequences, which bounds the memory of a huge one.
_SEQUENCES_AT_ONCE = 400

# What review has taught of grouping and of the row: weights by judge or cell, and by feature.
Lessons = dict[str, dict[str, float]]


@dataclass(eq=False)
class Model:
    """A trained CRF. ``labels`` starts with O; ``values`` lists each learnt column's values."""

    labels: list[str]
    transitions: Scores = field(repr=False)
    tables: list[Table] = field(repr=False)
    values: dict[str, list[str]] = field(repr=False)
    lexicon: dict[str, int] = field(repr=False)
    feature_words: FeatureWords = field(repr=False, default_factory=words_of_format_1)
    lessons: Lessons = field(repr=False, default_factory=dict)

    @cached_property
    def types(self) -> list[str]:
        return sorted({label[2:] for label in self.labels[1:]})

    @cached_property
    def encoder(self) -> Encoder:
        return Encoder(self.lexicon, self.values, self.feature_words)

    @cached_property
    def scorers(self) -> tuple[Scorer, Scorer]:
        """Of tokens, and of lines."""
        of_lines = [table for table in self.tables if table.template in LINE_TEMPLATES]
        of_tokens = [table for table in self.tables if table.template not in LINE_TEMPLATES]
        return (
            Scorer(of_tokens, self.encoder, len(self.labels), per_line=False),
            Scorer(of_lines, self.encoder, len(self.labels), per_line=True),
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, tuple(getattr(self, each.name) for each in fields(self))

    def cache_words(self, count: int) -> None:
        """Encode the words that training saw most often, so that the first pages need not."""
        for table in self.tables:
            if table.template == "word":
                numbers = table.keys[(-table.counts).argsort()[:count], 0].tolist()
                words = [self.values["word"][number - 1] for number in numbers if number]
                self.encoder.rows([*words, *map(str.capitalize, words)])

    def find_spans(self, page: Page) -> list[Span]:
        return self.tag(page).spans

    def tag(self, page: Page) -> Tagging:
        tagged: list[tuple[int, str]] = []
        probabilities = np.zeros((len(page.words), len(self.types)), np.float32)
        for offset, (tags, marginals) in self.decode(page):
            tokens = tags.nonzero()[0]
            labels = map(self.labels.__getitem__, tags[tokens].tolist())
            tagged += zip((tokens + offset).tolist(), labels, strict=True)
            probabilities[offset : offset + len(tags)] = product(marginals, self._type_of_label)
        spans = []
        for kind, first, end in token_spans(tagged):
            confidence = sum(probabilities[first:end, self.types.index(kind)].tolist()) / (
                end - first
            )
            start, stop = page.starts.item(first), page.ends.item(end - 1)
            spans.append(Span(kind, start, stop, confidence if confidence < 1 else 1.0))
        return Tagging(spans, self.types, probabilities)

    def decode(self, page: Page) -> Iterator[tuple[int, Decoded]]:
        """Yield the first token of each part of the page, and its tags and marginals."""
        for offset, emissions, bounds in self.emissions(page):
            yield offset, decode(emissions, self._transitions, bounds)

    def emissions(self, page: Page) -> Iterator[tuple[int, Scores, Indices]]:
        """Yield the first token of each part of the page, its scores, and its sequences' bounds."""
        if not page.words:
            return
        columns = Columns(page, self.encoder)
        of_tokens, of_lines = self.scorers
        token_sources, line_sources = of_tokens.read(columns), of_lines.read(columns)
        all_bounds = cut_into_sequences(page)
        for first in range(0, len(all_bounds) - 1, _SEQUENCES_AT_ONCE):
            bounds = all_bounds[first : first + _SEQUENCES_AT_ONCE + 1]
            tokens = slice(int(bounds[0]), int(bounds[-1]))
            lines = page.line_of_token[tokens]
            emissions = of_tokens.scores(token_sources, tokens)
            by_line = of_lines.scores(line_sources, slice(int(lines[0]), int(lines[-1]) + 1))
            emissions += by_line.take(lines - lines[0], axis=0)
            yield tokens.start, emissions, bounds - tokens.start

    @cached_property
    def _transitions(self) -> Transitions:
        return Transitions(self.transitions)

    @cached_property
    def _type_of_label(self) -> Scores:
        types = np.array([label[2:] for label in self.labels])
        return np.array(types[:, None] == np.array(self.types, str), np.float32)
