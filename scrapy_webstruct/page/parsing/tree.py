"""A page's elements. Each is a number, and its traits stand at that place in the tree's lists."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from scrapy_webstruct.page.arrays import Indices
from scrapy_webstruct.page.parsing.references import unescape_attribute
from scrapy_webstruct.page.parsing.tag_numbers import NUMBER_OF_NAME

Element = int

ROOT = 0  # stands for the document, and is its own parent

_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")


def parse_attributes(source: str) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(source))
    if "&" not in source:
        return {name.lower(): a or b or c for name, a, b, c in pairs}
    return {name.lower(): unescape_attribute(a or b or c) for name, a, b, c in pairs}


@dataclass(eq=False, slots=True)
class Tree:
    """Elements are in source order, so that a parent's number is below its child's."""

    tags: Sequence[str]
    tag_numbers: Indices
    sources: Sequence[str]  # the attributes as written
    source_ends: Sequence[int]  # in ``all_sources``
    # The source offsets of the start tag's "<" and ">", and of the end of a script's text.
    starts: Sequence[int]
    brackets: Sequence[int]
    raw_ends: Sequence[int]
    parents: Sequence[Element]
    depths: Sequence[int]
    # An element holds the runs of text from its first to before its end.
    first_runs: Sequence[int]
    end_runs: Sequence[int]
    # What follows </html> or too deep a nesting, and what <noframes> holds.
    unknown_to_lxml: set[Element]
    all_sources: str = field(init=False)

    def __post_init__(self) -> None:
        self.all_sources = "\0".join(self.sources)

    def __len__(self) -> int:
        return len(self.tags)

    def attributes(self, element: Element) -> dict[str, str]:
        """Parsed anew each time; test ``sources`` first where most elements are of no interest."""
        return parse_attributes(self.sources[element])

    def lineage(self, element: Element) -> Iterator[Element]:
        """The element, then its ancestors from the inside out."""
        while element:
            yield element
            element = self.parents[element]
        yield ROOT

    def common_ancestor(self, first: Element, second: Element) -> Element:
        parents = self.parents
        while first != second:
            if first > second:
                first = parents[first]
            else:
                second = parents[second]
        return first

    def run_count(self, element: Element) -> int:
        return self.end_runs[element] - self.first_runs[element]

    def with_tag(self, tag: str) -> list[Element]:
        found: list[Element] = (self.tag_numbers == NUMBER_OF_NAME[tag]).nonzero()[0].tolist()
        return found

    def matching(self, pattern: re.Pattern[str], among: list[Element]) -> list[Element]:
        """Those with the pattern in their attributes; one search is quicker than one for each."""
        sources = [self.sources[element] for element in among]
        ends = list(accumulate([len(source) + 1 for source in sources]))
        return [among[place] for place in _parts_with(pattern, "\0".join(sources), ends)]

    def with_source(self, pattern: re.Pattern[str]) -> list[Element]:
        """All elements with the pattern in their attributes."""
        return _parts_with(pattern, self.all_sources, self.source_ends)


def _parts_with(pattern: re.Pattern[str], joined: str, ends: Sequence[int]) -> list[int]:
    parts = []
    match = pattern.search(joined)
    while match:
        parts.append(part := bisect_right(ends, match.start()))
        match = pattern.search(joined, ends[part])
    return parts
