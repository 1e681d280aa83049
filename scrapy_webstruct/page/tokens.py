"""A page as lines and tokens that know their element and source offset."""

import re
from bisect import bisect_right
from functools import cached_property
from urllib.parse import urlsplit

import numpy as np
from numpy.typing import NDArray

from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.looks import Looks, describe_elements
from scrapy_webstruct.page.tree import BREAKING, Element, common_ancestor
from scrapy_webstruct.values.emails import FoundEmail, find_emails
from scrapy_webstruct.values.phones import FoundNumber, find_numbers

Indices = NDArray[np.intp]

# Soft hyphens and combining accents belong to their word.
TOKEN = re.compile(r"(\w[\w\xad\u0300-\u036f]*+(?:['’]s\b|(?<=\d):\d\d\w*+)?|\S)")


class Page(HTMLDoc):
    """``starts`` and ``ends`` index the text; ``line_tokens`` holds each line's first token."""

    def __init__(self, html: str, url: str | None = None) -> None:
        super().__init__(html, part_glued=True)
        self.url = url
        self.host = _host(url)
        pieces = TOKEN.split(self.text)
        self.words: list[str] = pieces[1::2]
        offsets = np.fromiter(map(len, pieces), np.intp, len(pieces)).cumsum()
        self.starts: Indices = offsets[:-1:2]
        self.ends: Indices = offsets[1::2]
        self.lines = self.text.split("\n") if self.text else []
        sizes = np.fromiter(map(len, self.lines), np.intp, len(self.lines)) + 1
        line_starts = sizes.cumsum() - sizes
        self.line_starts: list[int] = line_starts.tolist()
        self.line_tokens: Indices = self.starts.searchsorted(line_starts)
        self.line_of_token: Indices = line_starts.searchsorted(self.starts, "right") - 1
        self.run_of_token: Indices = np.searchsorted(self.run_ends, self.starts, "right")

    @cached_property
    def emails(self) -> list[FoundEmail]:
        return find_emails(self.text, self.host)

    @cached_property
    def numbers(self) -> list[FoundNumber]:
        return find_numbers(self.text)

    @cached_property
    def looks(self) -> Looks:
        return describe_elements(self)

    @cached_property
    def title(self) -> str:
        titles = (element for element in self.elements if element.tag == "title")
        title = next(titles, None)
        in_picture = title and any(element.tag == "svg" for element in title.lineage())
        return self.text_of(title) if title and not in_picture else ""

    @cached_property
    def line_elements(self) -> list[Element]:
        """The innermost element around each line's first word."""
        return [self.runs[run][2] for run in self.run_of_token[self.line_tokens].tolist()]

    @cached_property
    def line_blocks(self) -> list[Element]:
        blocks = []
        for element in self.line_elements:
            while element.tag not in BREAKING and element.parent:
                element = element.parent
            blocks.append(element)
        return blocks

    @cached_property
    def line_joints(self) -> Indices:
        """The depth of the innermost element that holds both a line and the one before it."""
        blocks = self.line_blocks
        joints = [parent.depth for parent in map(common_ancestor, blocks, blocks[1:])]
        return np.array([0, *joints][: len(blocks)], np.intp)

    def token_range(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that overlap a part of the text."""
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def line_at(self, index: int) -> int:
        return max(bisect_right(self.line_starts, index) - 1, 0)

    def source_start_of_run(self, index: int) -> int:
        """A quick lower bound of ``source_index``."""
        return self.runs[min(bisect_right(self.run_ends, index), len(self.runs) - 1)][0]

    def is_parted_at(self, index: int) -> bool:
        """Whether a character is a space that the source lacks, put between glued words."""
        if index < 0 or self.text[index : index + 1] != " ":
            return False
        start, end = self.source_range(index, index + 1)
        return start == end

    def attribute_range(self, element: Element, text: str) -> tuple[int, int]:
        """Where a start tag's source has a text; the whole tag if it spells it another way."""
        end = element.start + len(element.tag) + len(element.source) + 2
        start = self.html.find(text, element.start, end) if text else -1
        return (element.start, end) if start < 0 else (start, start + len(text))


def _host(url: str | None) -> str | None:
    try:
        return urlsplit(url or "").hostname
    except ValueError:
        return None
