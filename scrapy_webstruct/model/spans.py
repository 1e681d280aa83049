"""Typed parts of a page's text, and their form as IOB tags."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.tokens import Page


class Span(NamedTuple):
    """``start`` and ``end`` index the page's text."""

    type: str
    start: int
    end: int
    confidence: float = 1.0


class Tagging(NamedTuple):
    """``probabilities`` has a row for each token, with the probability of each of ``types``."""

    spans: list[Span]
    types: Sequence[str]
    probabilities: NDArray[np.float32]

    @classmethod
    def of(cls, page: Page, spans: list[Span]) -> "Tagging":
        """For a tagger that tells nothing of the tags that it did not choose."""
        types = sorted({span.type for span in spans})
        probabilities = np.zeros((len(page.words), len(types)), np.float32)
        for kind, start, end, confidence in spans:
            probabilities[slice(*page.token_range(start, end)), types.index(kind)] = confidence
        return cls(spans, types, probabilities)


class SpanFinder(Protocol):
    def find_spans(self, page: Page) -> list[Span]: ...


@dataclass
class LabelledPage:
    """``missing`` holds the types and texts of labels that the page does not show."""

    name: str
    site: str
    page: Page
    spans: list[Span]
    missing: list[tuple[str, str]] = field(default_factory=list)


def tags_of(page: Page, spans: Sequence[Span]) -> list[str]:
    tags = ["O"] * len(page.words)
    for span in spans:
        first, end = page.token_range(span.start, span.end)
        if first < end:
            tags[first:end] = [f"B-{span.type}"] + [f"I-{span.type}"] * (end - first - 1)
    return tags


def token_spans(tagged: Sequence[tuple[int, str]]) -> Iterator[tuple[str, int, int]]:
    """The type, first and end token of each entity, from the positions of all tags but O."""
    kind, first, end = "", 0, 0
    for position, tag in tagged:
        if position != end or tag[0] == "B" or tag[2:] != kind:
            if kind:
                yield kind, first, end
            kind, first = tag[2:], position
        end = position + 1
    if kind:
        yield kind, first, end
