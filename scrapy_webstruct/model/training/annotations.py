"""Read WebAnnotator and GATE marks out of a page, which is left as it was before them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from lxml.html.defs import tags as _html_tags

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.parsing.tree import parse_attributes
from scrapy_webstruct.page.tokens import Page

_TAG = re.compile(
    r"<!--.*?(?:-->|\Z)|<(script|style)\b.*?(?:</\1|\Z)"
    r"""|<(/?)([a-z][\w:-]*+)((?:[^<>"]++|"[^"<]*+")*+)>""",
    re.IGNORECASE | re.DOTALL,
)
_TITLE = re.compile(r"<title\b[^<>]*>([^<]*)", re.IGNORECASE)
_ANNOTATED_TITLE = re.compile(r"<wa-title\b[^<>]*>(.*?)(?:</wa-title>|\Z)", re.IGNORECASE | re.S)
_HTML_TAGS = _html_tags | {
    "bdi", "bgsound", "blink", "center", "data", "dialog", "embed", "ilayer", "layer", "main",
    "marquee", "nobr", "noembed", "noindex", "nolayer", "picture", "spacer", "template", "xml",
}  # fmt: skip


class _Mark(NamedTuple):
    type: str
    start: int
    end: int


def read_annotations(
    html: str, url: str | None = None, types: Collection[str] | None = None
) -> tuple[Page, list[Span]]:
    """Without ``types``, a GATE mark is any tag in capitals that HTML does not have."""
    if "wa-type" in html or "<wa-color" in html:
        html, marks = _strip_webannotator(_with_annotated_title(html))
    else:
        html, marks = _strip_gate(html, types)
    page = Page(html, url)
    spans: list[Span] = []
    for kind, start, end in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        first, last = page.token_range(*page.text_range(start, end))
        is_nested = spans and first < last and page.starts[first] < spans[-1].end
        if first < last and not is_nested and (types is None or kind in types):
            spans.append(Span(kind, int(page.starts[first]), int(page.ends[last - 1])))
    return page, spans


def _with_annotated_title(html: str) -> str:
    if not (annotated := _ANNOTATED_TITLE.search(html)):
        return html
    html = html[: annotated.start()] + html[annotated.end() :]
    title = _TITLE.search(html)
    return html[: title.start(1)] + annotated[1] + html[title.end(1) :] if title else html


class _Stripper:
    """Copies a page but for the tags that it is told to drop."""

    def __init__(self, html: str) -> None:
        self.html = html
        self.kept: list[str] = []
        self.position = self.length = 0

    def drop(self, tag: re.Match[str]) -> int:
        """Give the tag's offset in the copy."""
        self.kept.append(self.html[self.position : tag.start()])
        self.length += tag.start() - self.position
        self.position = tag.end()
        return self.length

    def rest(self) -> str:
        return "".join(self.kept) + self.html[self.position :]

    def unbalanced(self, tag: re.Match[str], problem: str) -> InputError:
        line = self.html.count("\n", 0, tag.start()) + 1
        return InputError(f"unbalanced annotation in line {line}: {problem}")


def _strip_webannotator(html: str) -> tuple[str, list[_Mark]]:
    stripper = _Stripper(html)
    marks: dict[tuple[str, str], _Mark] = {}
    open_spans: list[tuple[re.Match[str], tuple[str, str] | None]] = []
    for tag in _TAG.finditer(html):
        name = (tag[3] or "").lower()
        if name == "wa-color":
            stripper.drop(tag)
        elif name == "span" and not tag[2]:
            attributes = parse_attributes(tag[4]) if "wa-type" in tag[4] else {}
            key = None
            if kind := attributes.get("wa-type"):
                # The pieces of an entity that crosses elements share an id.
                key, start = (
                    (kind, attributes.get("wa-id", f"at {tag.start()}")),
                    stripper.drop(tag),
                )
                marks.setdefault(key, _Mark(kind, start, start))
            open_spans.append((tag, key))
        elif name == "span" and open_spans and (key := open_spans.pop()[1]):
            marks[key] = marks[key]._replace(end=stripper.drop(tag))
    for tag, key in open_spans:
        if key:
            raise stripper.unbalanced(tag, f"the span of a {key[0]} is never closed")
    return stripper.rest(), list(marks.values())


def _strip_gate(html: str, types: Collection[str] | None) -> tuple[str, list[_Mark]]:
    stripper = _Stripper(html)
    marks = []
    opened: dict[str, tuple[re.Match[str], int]] = {}
    for tag in _TAG.finditer(html):
        name = tag[3] or ""
        is_unknown = name.isupper() and name.lower() not in _HTML_TAGS and ":" not in name
        if not (is_unknown if types is None else name in types):
            # A mark of an unwanted type must not stay as an element for the model to learn from.
            if is_unknown:
                stripper.drop(tag)
            continue
        if not tag[2] and name not in opened:
            opened[name] = tag, stripper.drop(tag)
        elif tag[2] and name in opened:
            marks.append(_Mark(name, opened.pop(name)[1], stripper.drop(tag)))
        elif tag[2]:
            raise stripper.unbalanced(tag, f"</{name}> closes nothing")
        else:
            break
    for name, (tag, _) in opened.items():
        raise stripper.unbalanced(tag, f"<{name}> is never closed")
    return stripper.rest(), marks
