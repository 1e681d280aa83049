"""A page as lines and tokens that know their element and source offset."""

from bisect import bisect_left, bisect_right
from copy import copy
from functools import cached_property
from itertools import accumulate
from urllib.parse import urlsplit

import numpy as np

from scrapy_webstruct.errors import PageTooLargeError
from scrapy_webstruct.page.abridging import abridged_lines, lines_outside_menus
from scrapy_webstruct.page.arrays import Indices, slices
from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.looks import ElementNames, Looks, current_element_names
from scrapy_webstruct.page.parsing.rules import BREAKING
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.splitting import TOKEN, split_tokens
from scrapy_webstruct.values.characters import lower_evenly
from scrapy_webstruct.values.emails import FoundEmail, find_emails
from scrapy_webstruct.values.phones import FoundNumber, find_numbers

_SOUGHT_OF_TAG = 20_000  # or a link to thousands of mailboxes would be read once for each


class Page(HTMLDoc):
    """``starts`` and ``ends`` index the text; ``line_tokens`` holds each line's first token.

    An ``abridged`` page has its whole text, but no lines or tokens for what that leaves out.
    A page of more than ``max_tokens``, or a quarter as many tags, is refused for its memory.
    """

    def __init__(
        self, html: str, url: str | None = None, *, abridged: bool = False, max_tokens: int = 0
    ) -> None:
        max_tags = max_tokens // 4
        if 0 < max_tags < len(html) and html.count("<") > max_tags:
            raise PageTooLargeError(f"the page is over the limit of {max_tags:,} tags")
        super().__init__(html, part_glued=True)
        self.url = url
        self.host = _host(url)
        self.lower_text = lower_evenly(self.text)
        self._looks: dict[ElementNames, Looks] = {}
        self.looks = self.looks_by(current_element_names())
        self.lines = self.text.split("\n") if self.text else []
        run_starts, elements = self.run_starts, self.runs.elements
        self.line_starts = [run_starts[run] for run in self._line_runs]
        # The innermost element around each line's first word.
        self.line_elements = [elements[run] for run in self._line_runs]
        if abridged:
            self._keep_lines(lines_outside_menus(self.lines, self.line_elements, self.tree))
        shown = abridged_lines(self.lines) if abridged else self.lines
        starts, ends, self.initials = split_tokens("\n".join(shown))
        if 0 < max_tokens < len(starts):
            raise PageTooLargeError(f"the page is over the limit of {max_tokens:,} words and signs")
        shown_starts = np.fromiter(_line_starts(shown), np.intp)
        self.line_tokens: Indices = starts.searchsorted(shown_starts)
        self.line_of_token: Indices = shown_starts.searchsorted(starts, "right") - 1
        left_out = (np.fromiter(self.line_starts, np.intp) - shown_starts)[self.line_of_token]
        self.starts: Indices = starts + left_out
        self.ends: Indices = ends + left_out

    def looks_by(self, names: ElementNames) -> Looks:
        """``looks`` goes by the language files' names, but a model by those that it holds."""
        if names not in self._looks:
            self._looks[names] = Looks(self.tree, names)
        return self._looks[names]

    def part(self, kept: Indices) -> "Page":
        """The page with only these tokens, and the lines that they are on."""
        part = copy(self)
        for derived in ("words", "line_blocks", "line_joints"):
            vars(part).pop(derived, None)
        part.starts, part.ends = self.starts[kept], self.ends[kept]
        part.initials, lines = self.initials[kept], self.line_of_token[kept]
        starts_line = lines != np.concatenate([[-1], lines[:-1]])
        part.line_tokens, part.line_of_token = starts_line.nonzero()[0], starts_line.cumsum() - 1
        part._keep_lines(lines[starts_line].tolist())
        return part

    def _keep_lines(self, kept: list[int]) -> None:
        lines, starts, elements = self.lines, self.line_starts, self.line_elements
        self.lines = [lines[line] for line in kept]
        self.line_starts = [starts[line] for line in kept]
        self.line_elements = [elements[line] for line in kept]

    @cached_property
    def words(self) -> list[str]:
        return slices(self.text, self.starts, self.ends)

    @cached_property
    def emails(self) -> list[FoundEmail]:
        return find_emails(self.text, self.host)

    @cached_property
    def numbers(self) -> list[FoundNumber]:
        return find_numbers(self.text)

    @cached_property
    def title(self) -> str:
        tags = self.tree.tags
        title = tags.index("title") if "title" in tags else None
        in_picture = title and "svg" in map(tags.__getitem__, self.tree.lineage(title))
        return self.text_of(title) if title and not in_picture else ""

    @cached_property
    def title_words(self) -> frozenset[str]:
        return frozenset(TOKEN.findall(lower_evenly(self.title[:300])))

    @cached_property
    def links(self) -> list[Element]:
        return self.tree.with_tag("a")

    @cached_property
    def line_blocks(self) -> list[Element]:
        tags, parents, blocks = self.tree.tags, self.tree.parents, []
        for element in self.line_elements:
            while element and tags[element] not in BREAKING:
                element = parents[element]
            blocks.append(element)
        return blocks

    @cached_property
    def line_joints(self) -> Indices:
        """The depth of the innermost element that holds both a line and the one before it."""
        blocks, tree = self.line_blocks, self.tree
        joints = map(tree.depths.__getitem__, map(tree.common_ancestor, blocks, blocks[1:]))
        return np.array([0, *joints][: len(blocks)], np.intp)

    def token_range(self, start: int, end: int) -> tuple[int, int]:
        """The tokens that overlap a part of the text."""
        return bisect_right(self.ends.data, start), bisect_left(self.starts.data, end)

    def line_at(self, index: int) -> int:
        return bisect_right(self.line_starts, index, 1) - 1

    def is_parted_at(self, index: int) -> bool:
        """Whether a character is a space that the source lacks, put between glued words."""
        if index < 0 or self.text[index : index + 1] != " ":
            return False
        start, end = self.source_range(index, index + 1)
        return start == end

    def attribute_range(self, element: Element, text: str) -> tuple[int, int]:
        """Where a start tag's source has a text; the whole tag if its first part lacks it."""
        first, end = self.tree.starts[element], self.tree.brackets[element] + 1
        start = self.html.find(text, first, min(end, first + _SOUGHT_OF_TAG)) if text else -1
        return (first, end) if start < 0 else (start, start + len(text))


def _line_starts(lines: list[str]) -> list[int]:
    return [0, *accumulate([len(line) + 1 for line in lines])][:-1]


def _host(url: str | None) -> str | None:
    try:
        return urlsplit(url or "").hostname
    except ValueError:
        return None
