"""One pass over HTML that gives its elements and runs of text, each with its source offset."""

import re
import sys
from dataclasses import dataclass

from scrapy_webstruct.page.tree import (
    ALL_BARRIERS,
    BARRIERS,
    BREAKING,
    CLOSED_BY,
    HEAD_CONTENT,
    VOID,
    Element,
)

_ATTRIBUTES = r"""[^>=]*+(?:=(?:"[^"]*+"?|\s*+(?:"[^"]*+"?|'[^']*+'?|[^\s>]*+))[^>=]*+)*+"""
# Text, then the tag or comment after it; a start tag takes its end tag along if only text is
# between them. No branch backtracks, so the time is linear.
_STEP = re.compile(
    rf"""([^<]*+(?:<(?![a-zA-Z!?]|/.)[^<]*+)*+)
    (?: </([a-zA-Z][^\s/>]*+)(?:>|{_ATTRIBUTES}>?)
      | <([a-zA-Z][^\s/>]*+)({_ATTRIBUTES})(?:>([^<]*+)</\3>|(>)|)
      | <!--(?:-?>|[^-]*+(?:-(?!-!?>)[^-]*+)*+(?:--!?>)?)
      | <[^>]*+>?
      | \Z )""",
    re.VERBOSE | re.DOTALL | re.ASCII,
)
_UNQUOTED_END = re.compile(r"""=[^\s"'=]*+\Z""")
_SHOWN_RAW = ("title", "textarea", "xmp")
_RAW_END = {
    tag: re.compile(rf"</{tag}(?=[\s/>])", re.IGNORECASE | re.ASCII)
    for tag in ("script", "style", "iframe", "noembed", *_SHOWN_RAW)
}
_SCRIPT_MARK = re.compile(r"<!--|-->|</?script(?=[\s/>])", re.IGNORECASE | re.ASCII)
_FRAME = frozenset({"html", "head", "body"})
_UNUSUAL = VOID | _FRAME | _RAW_END.keys()
# One shared string for each common tag is quicker to compare and to look up than many equal ones.
_NAMES = {
    written: sys.intern(tag)
    for tag in (*BREAKING, *CLOSED_BY, *_UNUSUAL)
    for written in (tag, tag.upper())
}
_LXML_DEPTH = 256
_MAX_DEPTH = 400

# Source offset, source text, element, and where the break and the white space before it start
# (-1 without one).
Run = tuple[int, str, Element, int, int]


@dataclass(slots=True)
class Scan:
    elements: list[Element]  # in source order; the first stands for the document
    runs: list[Run]
    raw_text: dict[Element, tuple[int, int]]  # source ranges of scripts and styles
    unknown_to_lxml: set[int]


def scan(html: str) -> Scan:
    return _Scanner(html).run()


def tag_end(html: str, start: int) -> int:
    """Where the tag that starts at ``start`` ends."""
    step = _STEP.match(html, start)
    return start if not step else step.end() if step[5] is None else step.start(5)


class _Scanner:
    def __init__(self, html: str) -> None:
        self.html = html
        self.elements = [Element(0, "#document", "", 0, None, 0)]
        self.stack = self.elements.copy()
        self.tags = ["#document"]
        self.runs: list[Run] = []
        self.raw_text: dict[Element, tuple[int, int]] = {}
        self.seen: set[str] = set()
        self.ignored_frames = 0
        self.lxml_stops_at: int | None = None

    def run(self) -> Scan:
        # The usual cases stand inline, because this loop is the largest part of a page's time.
        html, elements, stack, tags, runs = (
            self.html, self.elements, self.stack, self.tags, self.runs
        )  # fmt: skip
        break_at = space_at = -1
        in_body = False
        steps = _STEP.finditer(html)
        while step := next(steps, None):
            text, closed, tag, source, inner, bracket = step.groups()
            if text:
                if not text.isspace():
                    if not in_body:
                        self.place_text(step.start())
                    runs.append((step.start(), text, stack[-1], break_at, space_at))
                    break_at = space_at = -1
                elif space_at < 0:
                    space_at = step.start()
            if closed:
                closed = _NAMES.get(closed) or closed.lower()
                if break_at < 0 and closed in BREAKING:
                    break_at = step.end(1)
                if closed == tags[-1] and closed not in _FRAME:
                    tags.pop()
                    stack.pop().end_run = len(runs)
                else:
                    self.close(closed)
                    in_body = "body" in tags[:3]
                continue
            if not bracket and inner is None:
                continue
            tag, start = _NAMES.get(tag) or tag.lower(), step.end(1)
            if break_at < 0 and tag in BREAKING:
                break_at = start
            while tag in CLOSED_BY and tags[-1] in CLOSED_BY[tag]:
                self.pop()
            if not in_body or tag in _FRAME or len(tags) > _LXML_DEPTH:
                is_kept = self.place_element(tag, start)
                in_body = "body" in tags[:3]
                if not is_kept:
                    steps = _STEP.finditer(html, step.end(4) + 1)
                    continue
            element = Element(len(elements), tag, source, start, stack[-1], len(runs))
            elements.append(element)
            if source and source[-1] == "/" and not _UNQUOTED_END.search(source):
                if not bracket:
                    steps = _STEP.finditer(html, step.start(5))
            elif tag in _UNUSUAL or not in_body:
                start = end = step.end(4) + 1
                if tag not in VOID:
                    stack.append(element)
                    tags.append(tag)
                if tag in _RAW_END:
                    end = _raw_end(html, tag, start) if bracket else step.end(5)
                    if tag not in _SHOWN_RAW:
                        self.raw_text[element] = start, end
                    elif html[start:end].strip():
                        runs.append((start, html[start:end], element, break_at, space_at))
                        break_at = space_at = -1
                if end > start or not bracket:
                    steps = _STEP.finditer(html, end)
            elif bracket:
                stack.append(element)
                tags.append(tag)
            elif inner.strip():
                runs.append((step.start(5), inner, element, break_at, space_at))
                element.end_run += 1
                break_at, space_at = step.end(5) if tag in BREAKING else -1, -1
            elif inner and space_at < 0:
                space_at = step.start(5)
        while len(stack) > 1:
            self.pop()
        stack[0].end_run = len(runs)
        return Scan(elements, runs, self.raw_text, self.unknown_to_lxml())

    def pop(self) -> None:
        self.tags.pop()
        self.stack.pop().end_run = len(self.runs)

    def close(self, tag: str) -> None:
        if self.ignored_frames and tag in _FRAME:
            self.ignored_frames -= 1
        elif tag in self.tags:
            inner = self.tags[::-1].index(tag)
            if BARRIERS.get(tag, ALL_BARRIERS).isdisjoint(self.tags[len(self.tags) - inner :]):
                for _ in range(inner + 1):
                    self.pop()

    def place_text(self, start: int) -> None:
        if self.tags[-1] == "head":
            self.pop()
        self.imply_parents("p", start)

    def place_element(self, tag: str, start: int) -> bool:
        """Make ready for a start tag; a second html, head or body makes no element."""
        self.imply_parents(tag, start)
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

    def imply_parents(self, tag: str, start: int) -> None:
        if tag != "html" and len(self.tags) == 1:
            self.push_implied("html", start)
        if tag in _FRAME or tag in ("frame", "frameset", "noframes") or "body" in self.seen:
            return
        if len(self.tags) == 2 and tag in HEAD_CONTENT:
            if "head" not in self.seen:
                self.push_implied("head", start)
        elif "head" not in self.tags[:3]:
            self.push_implied("body", start)

    def push_implied(self, tag: str, start: int) -> None:
        self.note_frame(tag)
        element = Element(len(self.elements), tag, "", start, self.stack[-1], len(self.runs))
        self.elements.append(element)
        self.stack.append(element)
        self.tags.append(tag)

    def note_frame(self, tag: str) -> None:
        if tag == "html" and tag in self.seen:
            self.note_lxml_stop()
        if tag in _FRAME or tag == "noframes":
            self.seen.add(tag)

    def note_lxml_stop(self) -> None:
        if self.lxml_stops_at is None:
            self.lxml_stops_at = len(self.elements)

    def unknown_to_lxml(self) -> set[int]:
        """What follows ``</html>`` or too deep a nesting, and what ``<noframes>`` holds."""
        count = len(self.elements)
        unknown = set(range(self.lxml_stops_at or count, count))
        if "noframes" in self.seen:
            for element in self.elements:
                parent = element.parent
                if parent and (parent.tag == "noframes" or parent.index in unknown):
                    unknown.add(element.index)
        return unknown


def _raw_end(html: str, tag: str, start: int) -> int:
    """Where the text of a script, style or title ends."""
    end = start
    while (end := html.find("</", end)) >= 0 and not _RAW_END[tag].match(html, end):
        end += 2
    end = len(html) if end < 0 else end
    if tag == "script" and html.find("<!--", start, end) >= 0:
        return _commented_script_end(html, start)
    return end


def _commented_script_end(html: str, start: int) -> int:
    """Inside ``<!--``, a script may write a whole script element of its own."""
    in_comment = in_inner_script = False
    for match in _SCRIPT_MARK.finditer(html, start):
        mark = match[0].lower()
        if mark == "</script" and not in_inner_script:
            return match.start()
        in_comment = mark == "<!--" or (in_comment and mark != "-->")
        if mark != "<!--":
            in_inner_script = in_comment and mark == "<script"
    return len(html)
