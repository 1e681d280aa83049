"""A page's text, with a map from each character back to the HTML that made it."""

import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from scrapy_webstruct.errors import MissingExtraError
from scrapy_webstruct.languages import words
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.parsing.references import references, unescape
from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.parsing.scanner import scan
from scrapy_webstruct.page.parsing.tags import tag_end
from scrapy_webstruct.page.parsing.tree import ROOT, Element
from scrapy_webstruct.page.parsing.xpaths import XPaths

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_MARKED_TAGS = HEADINGS | {"title", "a", "b", "strong", "i", "em", "u", "mark", "li", "address"}
_LINK_TAG = re.compile(r"</?a[\s>]", re.IGNORECASE)
_SIBLING_TAGS = re.compile(r"</[^<>]*+><[a-zA-Z]")
_WORD = re.compile(r"\S+\s?")


@dataclass(frozen=True, slots=True)
class TextSpan:
    """A piece of the text; ``start`` and ``end`` index the source."""

    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class TagSpan:
    """What an element holds; ``start`` and ``end`` index the text."""

    tag: str
    start: int
    end: int
    text: str


class HTMLDoc:
    """The text is runs with their white space collapsed, joined by a break, a space or nothing.

    With ``part_glued``, a space also parts words that only styling keeps apart, as in a row of
    links. Members that docs/source-map.md does not list are private.
    """

    def __init__(self, html: str, *, part_glued: bool = False) -> None:
        self.html = html
        self.tree, self.runs = scan(html)
        self.run_starts: list[int] = []
        self.run_ends: list[int] = []
        self._line_runs: list[int] = []  # the first run of each line
        self._run_maps: dict[int, tuple[Sequence[int], Sequence[int]]] = {}
        self.text = self._join_runs(part_glued)

    def _join_runs(self, part_glued: bool) -> str:
        parts: list[str] = []
        length = previous_end = 0
        gap = ""
        run_starts, run_ends = self.run_starts, self.run_ends
        runs = self.runs
        for start, source, between in zip(runs.offsets, runs.sources, runs.gaps, strict=True):
            shown = unescape(source) if "&" in source else source
            text = shown.strip()
            is_padded = text != shown
            if "  " in text or not text.isprintable():
                text = " ".join(text.split())
            if between == "\n":
                gap = between
            elif not gap and (between or (is_padded and shown[0].isspace())):
                gap = " "
            if text:
                if not length or gap == "\n":
                    gap = gap if length else ""
                    self._line_runs.append(len(run_starts))
                elif not gap and part_glued:
                    tags = self.html[previous_end:start]
                    gap = " " if _are_two_words(parts[-1], tags, text) else ""
                parts.append(gap + text)
                length += len(gap)
                gap = " " if is_padded and shown[-1].isspace() else ""
                previous_end = start + len(source)
            run_starts.append(length)
            length += len(text)
            run_ends.append(length)
        return "".join(parts)

    def __len__(self) -> int:
        return len(self.text)

    def __repr__(self) -> str:
        return f"<HTMLDoc of {len(self)} characters>"

    def source_index(self, index: int) -> int:
        """Where the source of a character starts."""
        if not -len(self) <= index < len(self):
            raise ValueError(f"index {index} is outside a text of {len(self)} characters")
        return self._source_of(index % len(self))[0]

    def source_range(self, start: int, end: int) -> tuple[int, int]:
        """The part of the source that made ``text[start:end]``."""
        size = len(self.text)
        first, last = start + size * (start < 0), end + size * (end < 0)
        if not 0 <= first <= last <= size:
            raise ValueError(f"range {start}:{end} is outside a text of {len(self)} characters")
        if first == last:
            position = self._source_of(first)[0] if first < len(self) else len(self.html)
            return position, position
        return self._source_of(first)[0], self._source_of(last - 1)[1]

    def text_range(self, source_start: int, source_end: int) -> tuple[int, int]:
        """The part of the text whose source starts within a range of the source."""
        first, last = (
            bisect_left(range(len(self)), offset, key=self.source_index)
            for offset in (source_start, source_end)
        )
        return first, last

    @cached_property
    def text_spans(self) -> list[TextSpan]:
        """The text in pieces, cut at each tag. A break between blocks is a piece of its own."""
        spans: list[TextSpan] = []
        position = 0
        for offset, source, start, end in zip(
            self.runs.offsets, self.runs.sources, self.run_starts, self.run_ends, strict=True
        ):
            if start == end:
                continue
            if position < start:
                gap_start, gap_end = self._source_of(position)
                if gap_start >= offset:
                    start = position
                elif gap_start < spans[-1].end:
                    spans[-1] = TextSpan(spans[-1].start, spans[-1].end, spans[-1].text + " ")
                else:
                    spans.append(TextSpan(gap_start, gap_end, self.text[position]))
            spans.append(TextSpan(offset, offset + len(source), self.text[start:end]))
            position = end
        return spans

    def tag_spans(self, tags: Collection[str] | None = None) -> list[TagSpan]:
        """The text of headings, emphasis, links and list items, or of the given ``tags``."""
        wanted = _MARKED_TAGS if tags is None else {tags} if isinstance(tags, str) else set(tags)
        ranges = ((tag, *self.range_of(e)) for e, tag in enumerate(self.tree.tags) if tag in wanted)
        return [TagSpan(tag, a, b, self.text[a:b]) for tag, a, b in ranges if a < b]

    def to_spacy(self, nlp: "Language | None" = None, tags: Collection[str] | None = None) -> "Doc":
        """The text as a spaCy ``Doc``, with the tag spans in ``doc.spans["html"]``."""
        if nlp is None:
            try:
                import spacy
            except ImportError:
                raise MissingExtraError.of("spacy", "to_spacy") from None
            nlp = spacy.blank("xx")
        doc = nlp(self.text)
        spans = (
            doc.char_span(span.start, span.end, span.tag, alignment_mode="expand")
            for span in self.tag_spans(tags)
        )
        doc.spans["html"] = [span for span in spans if span is not None]
        return doc

    def range_of(self, element: Element) -> tuple[int, int]:
        """The part of the text that an element holds; an empty one stands before the next text."""
        first, end = self.tree.first_runs[element], self.tree.end_runs[element]
        if first < end and self.run_starts[first] == self.run_ends[first]:
            first = bisect_right(self.run_ends, self.run_ends[first], first, end)
        start = self.run_starts[first] if first < len(self.run_starts) else len(self.text)
        return start, self.run_ends[end - 1] if first < end else start

    def text_of(self, element: Element) -> str:
        start, end = self.range_of(element)
        return self.text[start:end]

    def raw_range(self, element: Element) -> tuple[int, int]:
        """The part of the source that a script or style holds."""
        return self.tree.brackets[element] + 1, self.tree.raw_ends[element]

    def element_at(self, index: int) -> Element:
        """The innermost element around a character of the text."""
        return self.runs.elements[bisect_right(self.run_ends, index)]

    def element_around(self, start: int, end: int) -> Element:
        """The innermost element around a part of the text."""
        run = bisect_right(self.run_ends, start)
        if start < end <= self.run_ends[run]:
            return self.runs.elements[run]
        return self.tree.common_ancestor(self.runs.elements[run], self.element_at(end - 1))

    def xpath(self, element: Element) -> str | None:
        is_unknown = element == ROOT or element in self.tree.unknown_to_lxml
        return None if is_unknown else self._xpaths[element]

    @cached_property
    def _xpaths(self) -> XPaths:
        return XPaths(self.tree)

    def _source_of(self, index: int) -> tuple[int, int]:
        run = bisect_right(self.run_ends, index)
        if index < self.run_starts[run]:
            return self._source_of_gap(index, run)
        offset, source = self.runs.offsets[run], self.runs.sources[run]
        inside = index - self.run_starts[run]
        if len(source) == self.run_ends[run] - self.run_starts[run] < 200 and "&" not in source:
            return offset + inside, offset + inside + 1
        if run not in self._run_maps:
            self._run_maps[run] = _map_run(source)
        starts, ends = self._run_maps[run]
        return offset + starts[inside], offset + ends[inside]

    def _source_of_gap(self, index: int, run: int) -> tuple[int, int]:
        """A break comes from the first tag that breaks, a space from the first white space."""
        previous = bisect_left(self.run_ends, index)
        runs, between = self.runs, range(previous + 1, run + 1)
        offset, source = runs.offsets[previous], runs.sources[previous]
        if self.text[index] == "\n":
            start = runs.breaks[bisect_left(runs.breaks, offset)]
            return start, tag_end(self.html, start)
        end = self._source_of(index - 1)[1]
        if end < offset + len(source):
            return end, offset + len(source)
        for run in between:
            if runs.gaps[run]:
                start = runs.spaces[bisect_left(runs.spaces, offset)]
                return start, start + 1
            offset, source = runs.offsets[run], runs.sources[run]
            if unescape(source)[:1].isspace():
                starts, _ = _map_run(source)
                return offset, offset + (starts[0] if starts else len(source))
        return end, end


class HTMLTextExtractor:
    """Call it with HTML, as text or bytes, to get its text with a source map."""

    def __call__(self, html: str | bytes, encoding: str | None = None) -> HTMLDoc:
        return HTMLDoc(decode_html(html, encoding))


def _are_two_words(before: str, tags: str, after: str) -> bool:
    left, right = before[-1], after[0]
    if not (left.isalnum() and (right.isalnum() or right in "+(")):
        return False
    if _LINK_TAG.search(tags) or _SIBLING_TAGS.search(tags):
        return True
    changes_kind = left.isdigit() != right.isdigit() or (left.islower() and right.isupper())
    return "</" in tags and (changes_kind or _is_label_and_address(before, after))


def _is_label_and_address(before: str, after: str) -> bool:
    """As in ``<b>Email</b>info@…``, but not in ``<b>mail</b>room@…``."""
    label = before[-20:].split()[-1]
    is_label = label[0].isupper() and label.lower() in words("email_cues")
    return is_label and "@" in after[:80].partition(" ")[0][1:]


def _map_run(source: str) -> tuple[Sequence[int], Sequence[int]]:
    """The source start and end of each character of a run's text."""
    stripped = source.strip()
    if "&" not in source and " ".join(stripped.split()) == stripped:
        start = len(source) - len(source.lstrip())
        return range(start, start + len(stripped)), range(start + 1, start + len(stripped) + 1)
    starts: list[int] = []
    ends: list[int] = []
    position = 0
    for start, end, value in references(source):
        starts += [*range(position, start), *[start] * len(value)]
        ends += [*range(position + 1, start + 1), *[end] * len(value)]
        position = end
    starts += range(position, len(source))
    ends += range(position + 1, len(source) + 1)
    kept_starts, kept_ends = array("l"), array("l")
    # A word keeps the first white space after it; the last word's belongs to the gap.
    for word in _WORD.finditer(unescape(source).rstrip()):
        kept_starts.extend(starts[word.start() : word.end()])
        kept_ends.extend(ends[word.start() : word.end()])
    return kept_starts, kept_ends
