"""Nest a page's tags to a tree, and mend what is wrong with them as lxml does.

The tags are read in order, with a stack of the open elements. The frame is the html, head and body
elements, which are implied where the page lacks them. A run is a text between two tags.
"""

import numpy as np

from scrapy_webstruct.page.arrays import Flags, Indices
from scrapy_webstruct.page.parsing.rules import (
    ALL_BARRIERS,
    BARRIERS,
    CLOSED_BY,
    FRAME,
    HEAD_CONTENT,
    RAW,
)
from scrapy_webstruct.page.parsing.tag_numbers import STANDARD_NAMES
from scrapy_webstruct.page.parsing.tags import EMPTY, END, START, Tags
from scrapy_webstruct.page.parsing.tree import ROOT, Element

_UNWRITTEN = -1  # the place of the last comment, which stands in for a tag that the page lacks
_LXML_DEPTH = 256
_MAX_DEPTH = 400
_IN_FRAME = 3  # the depth of what the head or the body holds
_NOTED = FRAME | {"noframes"}
_CLOSED_BY_NUMBER = [CLOSED_BY.get(name, frozenset()) for name in STANDARD_NAMES]


class Nesting:
    """The lists of a ``Tree``, from the tags and whether text precedes each, (tags,).

    ``tags``, ``parents``, ``depths``, ``first_runs`` and ``end_runs`` are (elements,), as is
    ``places``, each element's place among the tags. ``holders`` (runs,) has each run's element.
    """

    def __init__(self, found: Tags, follows_text: Flags) -> None:
        opening = (found.kinds <= EMPTY).nonzero()[0]
        room = len(opening) + 1
        self.tags, self.parents, self.depths = [""] * room, [ROOT] * room, [0] * room
        self.first_runs, self.end_runs = [0] * room, [0] * room
        self.holders: list[Element] = []
        self.implied: list[Element] = []
        self._last = ROOT  # the newest element
        self._depth = 0
        # The stack, by depth; past ``_depth`` all are closed. An implied body may top the deepest.
        self._open, self._open_tags = [ROOT] * (_MAX_DEPTH + 2), [""] * (_MAX_DEPTH + 2)
        self._seen: set[str] = set()  # of ``_NOTED``
        self._ignored: list[int] = []  # places among the opening tags that made no element
        self._ignored_frames = 0  # so many end tags of the frame are to be ignored too
        self._framed_from = _MAX_DEPTH  # from this depth on, no part of the frame is to be implied
        self._lxml_stops_at: Element | None = None
        self._read(found, follows_text)
        self._drop_unused_room()
        self.places = self._places(opening)

    def unknown_to_lxml(self) -> set[Element]:
        """All from where lxml stops reading, and what it takes for the text of a noframes."""
        unknown = set(range(self._lxml_stops_at or len(self.tags), len(self.tags)))
        if "noframes" in self._seen:
            for element, parent in enumerate(self.parents):
                if self.tags[parent] == "noframes" or parent in unknown:
                    unknown.add(element)
        return unknown

    def _read(self, found: Tags, follows_text: Flags) -> None:
        """This loop runs once for every tag, so well-formed HTML calls nothing in it."""
        tags, parents, depths = self.tags, self.parents, self.depths
        first_runs, end_runs, holders = self.first_runs, self.end_runs, self.holders
        open_at, open_tags, names = self._open, self._open_tags, found.names
        closed_by = _CLOSED_BY_NUMBER + [frozenset()] * (len(names) - len(STANDARD_NAMES))
        runs = 0
        steps = found.numbers.tolist(), found.kinds.tolist(), follows_text.tolist()
        for number, kind, has_text in zip(*steps, strict=True):
            if has_text:
                if self._depth < self._framed_from:
                    self._make_room_for_text()
                holders.append(open_at[self._depth])
                runs += 1
            tag, depth = names[number], self._depth
            if kind == END:
                if tag == open_tags[depth] and not (self._ignored_frames and tag in FRAME):
                    end_runs[open_at[depth]] = runs
                    self._depth = depth - 1
                else:
                    self._close_misplaced(tag)
            elif kind <= EMPTY:
                is_usual = self._framed_from <= depth + 1 and depth < _LXML_DEPTH
                if not is_usual or open_tags[depth] in closed_by[number] or tag in _NOTED:
                    if not self._make_room_for_element(tag):
                        continue
                    depth = self._depth
                self._last = element = self._last + 1
                tags[element], parents[element], depths[element] = tag, open_at[depth], depth + 1
                first_runs[element] = end_runs[element] = runs
                if kind == START:
                    self._depth = depth = depth + 1
                    open_at[depth], open_tags[depth] = element, tag
        self._close_down_to(-1)

    def _number_lists(self) -> tuple[list[int], ...]:
        return self.parents, self.depths, self.first_runs, self.end_runs

    def _drop_unused_room(self) -> None:
        del self.tags[self._last + 1 :]
        for column in self._number_lists():
            del column[self._last + 1 :]

    def _places(self, opening: Indices) -> Indices:
        """From the places of (opening tags,) to those of (elements,), the root first."""
        if self._ignored:
            opening = np.delete(opening, self._ignored)
        if self.implied:
            written_before = [element - rank for rank, element in enumerate(self.implied, 1)]
            opening = np.insert(opening, written_before, _UNWRITTEN)
        return np.concatenate([[_UNWRITTEN], opening])

    def _inner_tag(self) -> str:
        return self._open_tags[self._depth]

    def _is_in_head(self) -> bool:
        return self._depth >= 2 and self._open_tags[2] == "head"

    def _close_down_to(self, depth: int) -> None:
        while self._depth > depth:
            self.end_runs[self._open[self._depth]] = len(self.holders)
            self._depth -= 1

    def _close_misplaced(self, tag: str) -> None:
        """An end tag also closes all that is open inside its element, unless a barrier is."""
        if self._ignored_frames and tag in FRAME:
            self._ignored_frames -= 1
        elif tag in (outwards := self._open_tags[self._depth :: -1]):
            inner = outwards.index(tag)
            if BARRIERS.get(tag, ALL_BARRIERS).isdisjoint(outwards[:inner]):
                self._close_down_to(self._depth - inner - 1)

    def _make_room_for_text(self) -> None:
        if self._inner_tag() == "head":
            self._close_down_to(self._depth - 1)
        if self._inner_tag() not in RAW:
            self._imply_parents("p")

    def _make_room_for_element(self, tag: str) -> bool:
        """Close and imply what a start tag calls for. False if it is to make no element."""
        while self._inner_tag() in CLOSED_BY.get(tag, ()):
            self._close_down_to(self._depth - 1)
        self._imply_parents(tag)
        if self._repeats_frame(tag):
            self._ignored_frames += 1
            self._ignored.append(self._last - len(self.implied) + len(self._ignored))
            return False
        if self._depth >= _LXML_DEPTH:
            self._note_lxml_stop()
        self._close_down_to(_MAX_DEPTH - 1)
        self._note_frame(tag)
        is_framed = "body" in self._seen or self._is_in_head()
        self._framed_from = _IN_FRAME if is_framed else _MAX_DEPTH
        return True

    def _repeats_frame(self, tag: str) -> bool:
        return (
            (tag == "html" and self._depth > 0)
            or (tag == "head" and self._depth != 1)
            or (tag == "body" and "body" in self._open_tags[: self._depth + 1])
        )

    def _imply_parents(self, tag: str) -> None:
        """Open the html, and the head or body, that must be around a tag."""
        if tag != "html" and not self._depth:
            self._imply("html")
        if tag in FRAME or tag in ("frame", "frameset", "noframes") or "body" in self._seen:
            return
        if self._depth == 1 and tag in HEAD_CONTENT:
            if "head" not in self._seen:
                self._imply("head")
        elif not self._is_in_head():
            self._imply("body")

    def _imply(self, tag: str) -> None:
        self._note_frame(tag)
        self.tags.append("")
        for column in self._number_lists():
            column.append(0)
        self._last = element = self._last + 1
        self.implied.append(element)
        self.tags[element], self.parents[element] = tag, self._open[self._depth]
        self._depth += 1
        self.depths[element], self.first_runs[element] = self._depth, len(self.holders)
        self._open[self._depth], self._open_tags[self._depth] = element, tag

    def _note_frame(self, tag: str) -> None:
        if tag == "html" and tag in self._seen:
            self._note_lxml_stop()
        if tag in _NOTED:
            self._seen.add(tag)

    def _note_lxml_stop(self) -> None:
        if self._lxml_stops_at is None:
            self._lxml_stops_at = self._last + 1
