"""What the tokens of one page share: its tree, and the way back to its source.

Pickled tokens name this module, ``Block`` and ``_thaw_page``.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import accumulate
from typing import Any

from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.toolkit._markers import MARKER, unescape, without_markers
from scrapy_webstruct.toolkit._trees import Element, Slot, freeze, slots, source_of, thaw, writable

# Parsers differ in which broken characters they replace and which they drop, so none counts.
_WORD = re.compile(r"[^\s\ufffd]+")
_ANCHOR_LENGTH = 24
# A search that fails reads the rest of the page, so only so many may.
_MAX_FAILED_SEARCHES = 50
_NEARBY = 2000


class SharedTree:
    """Pickles as one copy of the tree, however many tokens refer to it."""

    def __init__(self, root: Element) -> None:
        self.root = root
        self.source = source_of(root)

    @cached_property
    def nodes(self) -> list[Element]:
        return list(self.root.iter())

    @cached_property
    def numbers(self) -> dict[Element, int]:
        return {node: number for number, node in enumerate(self.nodes)}

    @cached_property
    def alignment(self) -> "Alignment | None":
        return None if self.source is None else Alignment(self.root, HTMLDoc(self.source))

    def __reduce__(self) -> tuple[Any, ...]:
        return _thaw_page, (freeze(self.root), self.source)


class Block(list[str]):
    """The tokens of one slot."""

    def __init__(self, tokens: Iterable[str], page: SharedTree) -> None:
        super().__init__(tokens)
        self.page = page


class Alignment:
    """Finds a tree's text in the text of a source-mapped document.

    Without white space the two are the same string, but for what either of them leaves out.
    """

    def __init__(self, root: Element, doc: HTMLDoc) -> None:
        self.doc = doc
        words = list(_WORD.finditer(writable(doc.text)))
        self._word_starts = [word.start() for word in words]
        self._word_ranks = [0, *accumulate(len(word[0]) for word in words)]
        texts = {
            slot: text
            for slot in slots(root)
            if not slot.is_code and (text := _compact(unescape(without_markers(slot.text))))
        }
        found = _align(list(texts.values()), "".join(word[0] for word in words))
        self._slot_ranks = dict(zip(texts, found, strict=True))
        self._ranks: dict[Slot, list[int]] = {}

    def text_range(self, slot: Slot, position: int, length: int) -> tuple[int, int] | None:
        """The part of the document's text that a part of a slot's text is."""
        base = self._slot_ranks.get(slot)
        if base is None:
            return None
        if slot not in self._ranks:
            self._ranks[slot] = _ranks(slot.text)
        ranks = self._ranks[slot]
        first, end = ranks[position], ranks[position + length]
        if first == end:
            return None
        return self._text_index(base + first), self._text_index(base + end - 1) + 1

    def _text_index(self, rank: int) -> int:
        word = bisect_right(self._word_ranks, rank) - 1
        return self._word_starts[word] + rank - self._word_ranks[word]


def _thaw_page(frozen: list[tuple[Any, ...]], source: str | None) -> SharedTree:
    return SharedTree(thaw(frozen, source)[0])


def _compact(text: str) -> str:
    return "".join(_WORD.findall(text))


def _ranks(text: str) -> list[int]:
    """For each position, how many characters of the page's own words come before it."""
    if "__" in text:
        text = MARKER.sub(lambda marker: " " * len(marker[0]), text)
        text = unescape(text, " ")
    return [0, *accumulate(not (c.isspace() or c == "\ufffd") for c in text)]


def _align(pieces: list[str], whole: str) -> list[int | None]:
    """Where each piece starts in ``whole``, in order."""
    starts: list[int | None] = []
    cursor = failures = 0
    for index, piece in enumerate(pieces):
        start = cursor if whole.startswith(piece, cursor) else -1
        if start < 0:
            # A short piece could match anywhere: search for it with what follows it.
            following = pieces[index + 1 : index + _ANCHOR_LENGTH]
            anchor = piece + "".join(text[:_ANCHOR_LENGTH] for text in following)
            anchor = anchor[: max(len(piece), _ANCHOR_LENGTH)]
            end = len(whole) if failures < _MAX_FAILED_SEARCHES else cursor + len(anchor) + _NEARBY
            start = whole.find(anchor, cursor, end)
            failures += start < 0
        starts.append(start if start >= 0 else None)
        if start >= 0:
            cursor = start + len(piece)
    return starts
