"""Read a page's tree, and the runs of text between its tags with their offsets."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from scrapy_webstruct.page.arrays import compact, slices
from scrapy_webstruct.page.parsing.nesting import Nesting
from scrapy_webstruct.page.parsing.tag_numbers import NUMBER_OF_NAME
from scrapy_webstruct.page.parsing.tags import Tags, codes_of, find_tags
from scrapy_webstruct.page.parsing.tree import Element, Tree

_GAPS = np.array(["", " ", "\n", "\n"], object)


class Runs(NamedTuple):
    """The texts between tags that are more than ASCII spaces and control characters."""

    offsets: list[int]
    sources: list[str]
    elements: list[Element]
    gaps: list[str]  # what parts each from the one before: a break, a space or nothing
    # Where all tags that break a line start, and all white space between two tags.
    breaks: Sequence[int]
    spaces: Sequence[int]


def scan(html: str) -> tuple[Tree, Runs]:
    codes = codes_of(html)
    tags = find_tags(html, codes)
    # Each tag has the gap before it.
    bounds = np.zeros(2 * len(tags.starts), np.intp)
    bounds[1::2], bounds[2::2] = tags.starts, tags.resumes[:-1]
    gap_starts = bounds[::2]
    has_gap = gap_starts < tags.starts
    follows_text = np.logical_or.reduceat(codes > ord(" "), bounds)[::2] & has_gap
    follows_space, after_runs = has_gap > follows_text, follows_text.nonzero()[0]
    nesting = Nesting(tags, follows_text)
    marks = np.bitwise_or.reduceat(tags.is_breaking * 2 | follows_space, after_runs)
    offsets = gap_starts[after_runs]
    runs = Runs(
        offsets.tolist(),
        slices(html, offsets, tags.starts[after_runs]),
        nesting.holders,
        ["", *_GAPS[marks].tolist()][:-1],
        compact(tags.starts[tags.is_breaking]),
        compact(gap_starts[follows_space]),
    )
    return _tree(html, tags, nesting), runs


def _tree(html: str, tags: Tags, nesting: Nesting) -> Tree:
    places = nesting.places
    numbers, name_ends, brackets = tags.numbers[places], tags.name_ends[places], tags.ends[places]
    for element in nesting.implied:
        numbers[element] = NUMBER_OF_NAME[nesting.tags[element]]
    return Tree(
        nesting.tags,
        numbers,
        slices(html, name_ends, brackets),
        compact((brackets - name_ends + 1).cumsum()),
        compact(tags.starts[places]),
        compact(brackets),
        compact(tags.resumes[places]),
        nesting.parents,
        nesting.depths,
        nesting.first_runs,
        nesting.end_runs,
        nesting.unknown_to_lxml(),
    )
