"""Nest a page's tags to a tree, and find the runs of text between them with their offsets."""

from typing import NamedTuple

import numpy as np

from scrapy_webstruct.page.rules import ALL_BARRIERS, BARRIERS, CLOSED_BY, FRAME, HEAD_CONTENT, RAW
from scrapy_webstruct.page.tags import (
    EMPTY,
    END,
    START,
    Indices,
    Tags,
    codes_of,
    find_tags,
    number_of_name,
)
from scrapy_webstruct.page.tree import ROOT, Element, Tree

_LXML_DEPTH = 256
_MAX_DEPTH = 400
_IN_FRAME = 3  # the depth of what the head or the body holds
_IMPLIED = -1  # the place of a tag without attributes
_NOTED = FRAME | {"noframes"}


class Runs(NamedTuple):
    """The texts between tags that are more than ASCII spaces and control characters."""

    offsets: list[int]
    sources: list[str]
    elements: list[Element]
    # Where the break and the white space before each start; -1 without one.
    breaks: list[int]
    spaces: list[int]


def scan(html: str) -> tuple[Tree, Runs]:
    codes = codes_of(html)
    tags = find_tags(html, codes)
    # Each tag has the gap before it.
    gap_starts = np.concatenate([[0], tags.resumes[:-1]])
    bounds = np.array([gap_starts, tags.starts]).T.ravel()
    has_gap = gap_starts < tags.starts
    follows_text = np.logical_or.reduceat(codes > ord(" "), bounds)[::2] & has_gap
    nesting = _Nesting()
    nesting.read(tags, follows_text.tolist())
    offsets = gap_starts[follows_text]
    starts, ends = offsets.tolist(), tags.starts[follows_text].tolist()
    runs = Runs(
        starts,
        [html[start:end] for start, end in zip(starts, ends, strict=True)],
        nesting.holders,
        _first_before_each(offsets, tags.starts[tags.is_breaking]),
        _first_before_each(offsets, gap_starts[has_gap > follows_text]),
    )
    return nesting.tree(html, tags), runs


def _first_before_each(runs: Indices, marks: Indices) -> list[int]:
    """The first mark since the run before."""
    seen = np.concatenate([[0], marks.searchsorted(runs)])
    firsts = np.concatenate([marks, [-1]])[seen[:-1]]
    firsts[seen[1:] == seen[:-1]] = -1
    found: list[int] = firsts.tolist()
    return found


class _Nesting:
    def __init__(self) -> None:
        # Each element's tag, place among the tags, parent, depth and first run.
        self.elements = [("", _IMPLIED, ROOT, 0, 0)]
        self.end_runs = [0]
        self.holders: list[Element] = []
        self.stack = [ROOT]
        self.tags = [""]
        self.seen: set[str] = set()
        self.ignored_frames = 0
        self.lxml_stops_at: int | None = None

    def read(self, found: Tags, follows_text: list[bool]) -> None:
        # The usual cases stand inline, because this loop runs once for every tag.
        elements, end_runs, stack, tags = self.elements, self.end_runs, self.stack, self.tags
        runs, usual_from = 0, _MAX_DEPTH
        steps = zip(range(len(follows_text)), found.names, found.kinds.tolist(), follows_text)  # noqa: B905
        for place, tag, kind, has_text in steps:
            if has_text:
                if len(stack) <= usual_from:
                    self.place_text()
                self.holders.append(stack[-1])
                runs += 1
            if kind == END:
                if tag == tags[-1] and tag not in FRAME:
                    tags.pop()
                    end_runs[stack.pop()] = runs
                else:
                    self.close(tag)
            elif kind <= EMPTY:
                while tags[-1] in CLOSED_BY.get(tag, ()):
                    self.pop()
                depth = len(stack)
                if depth < usual_from or depth > _LXML_DEPTH or tag in _NOTED:
                    if not self.place_element(tag):
                        continue
                    depth = len(stack)
                    is_framed = "body" in self.seen or "head" in tags[:_IN_FRAME]
                    usual_from = _IN_FRAME if is_framed else _MAX_DEPTH
                elements.append((tag, place, stack[-1], depth, runs))
                if kind == START:
                    stack.append(len(end_runs))
                    tags.append(tag)
                end_runs.append(runs)
        while stack:
            self.pop()

    def tree(self, html: str, found: Tags) -> Tree:
        tags, places, parents, depths, first_runs = zip(*self.elements, strict=True)
        chosen = np.fromiter(places, np.intp, len(places))
        numbers, ends = found.numbers[chosen], found.ends[chosen].tolist()
        for element in (chosen == _IMPLIED).nonzero()[0].tolist():
            numbers[element] = number_of_name(tags[element])
        bounds = zip(found.name_ends[chosen].tolist(), ends, strict=True)
        tree = Tree(
            tags,
            numbers,
            [html[start:end] for start, end in bounds],
            found.starts[chosen].tolist(),
            ends,
            found.resumes[chosen].tolist(),
            parents,
            depths,
            first_runs,
            self.end_runs,
        )
        tree.unknown_to_lxml.update(range(self.lxml_stops_at or len(tags), len(tags)))
        for element, parent in enumerate(parents) if "noframes" in self.seen else ():
            if tags[parent] == "noframes" or parent in tree.unknown_to_lxml:
                tree.unknown_to_lxml.add(element)
        return tree

    def pop(self) -> None:
        self.tags.pop()
        self.end_runs[self.stack.pop()] = len(self.holders)

    def close(self, tag: str) -> None:
        if self.ignored_frames and tag in FRAME:
            self.ignored_frames -= 1
        elif tag in self.tags:
            inner = self.tags[::-1].index(tag)
            if BARRIERS.get(tag, ALL_BARRIERS).isdisjoint(self.tags[len(self.tags) - inner :]):
                for _ in range(inner + 1):
                    self.pop()

    def place_text(self) -> None:
        if self.tags[-1] == "head":
            self.pop()
        if self.tags[-1] not in RAW:
            self.imply_parents("p")

    def place_element(self, tag: str) -> bool:
        """Make ready for a start tag; a second html, head or body makes no element."""
        self.imply_parents(tag)
        depth = len(self.tags) - 1
        if (
            (tag == "html" and depth)
            or (tag == "head" and depth != 1)
            or (tag == "body" and "body" in self.tags)
        ):
            self.ignored_frames += 1
            return False
        if depth >= _LXML_DEPTH:
            self.note_lxml_stop()
        if depth >= _MAX_DEPTH:
            self.pop()
        self.note_frame(tag)
        return True

    def imply_parents(self, tag: str) -> None:
        if tag != "html" and len(self.tags) == 1:
            self.push_implied("html")
        if tag in FRAME or tag in ("frame", "frameset", "noframes") or "body" in self.seen:
            return
        if len(self.tags) == 2 and tag in HEAD_CONTENT:
            if "head" not in self.seen:
                self.push_implied("head")
        elif "head" not in self.tags[:_IN_FRAME]:
            self.push_implied("body")

    def push_implied(self, tag: str) -> None:
        self.note_frame(tag)
        self.elements.append((tag, _IMPLIED, self.stack[-1], len(self.stack), len(self.holders)))
        self.stack.append(len(self.end_runs))
        self.tags.append(tag)
        self.end_runs.append(len(self.holders))

    def note_frame(self, tag: str) -> None:
        if tag == "html" and tag in self.seen:
            self.note_lxml_stop()
        if tag in _NOTED:
            self.seen.add(tag)

    def note_lxml_stop(self) -> None:
        if self.lxml_stops_at is None:
            self.lxml_stops_at = len(self.elements)
