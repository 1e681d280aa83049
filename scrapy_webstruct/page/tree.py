"""Elements, and the rules by which lxml nests them.

The rules are libxml2's and not a browser's, so that our XPaths hold in lxml and parsel.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from operator import attrgetter

from scrapy_webstruct.page.references import unescape_attribute


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
VOID = _names("area base basefont br col frame hr img input isindex link meta param")
BREAKING = HEADINGS | _names(
    """address article aside blockquote body br button caption center dd details dialog dir div dl
    dt fieldset figcaption figure footer form head header hgroup hr html legend li main menu nav
    noframes noscript ol optgroup option p pre section select summary table tbody td template
    textarea tfoot th thead title tr ul wa-title xmp"""
)
HEAD_CONTENT = _names("base link meta script style title")

_H = "h1 h2 h3 h4 h5 h6"
_CELL = "a b font i p span td th u"
_CLOSED = {
    "a": "a",
    "address menu pre": "p ul",
    f"blockquote body caption dir div frameset {_H} head hr listing ol title xmp": "p",
    "center": "b font i p",
    "col": "caption p",
    "colgroup": "caption colgroup p",
    "dd dl": "address dir dt listing menu p pre",
    "dt": "address dd dir listing menu p pre",
    "fieldset": f"a {_H} legend listing p pre",
    "form": f"address dir dl form {_H} listing menu ol p pre ul",
    "li": f"address dl {_H} li listing p pre",
    "optgroup option": "option",
    "p": f"b big {_H} i p s small strike tt u",
    "table": f"a {_H} listing p pre",
    "tbody": "caption colgroup p tbody td tfoot th thead tr",
    "td th": _CELL,
    "tfoot": "caption colgroup p tbody td th thead tr",
    "thead": "caption colgroup",
    "tr": "caption colgroup p td th tr",
    "ul": "address dir listing menu p pre",
    f"""a abbr acronym address b bdo big blockquote body br center cite code dd dfn dir div dl dt em
    fieldset font form frameset {_H} hr i iframe img kbd li listing map menu ol p pre q s samp small
    span strike strong sub sup table tt u ul var xmp""": "head",
}
# The open elements that a start tag closes, as long as one of them is the innermost.
CLOSED_BY: dict[str, frozenset[str]] = {}
for _tags, _closed in _CLOSED.items():
    for _tag in _tags.split():
        CLOSED_BY[_tag] = CLOSED_BY.get(_tag, frozenset()) | _names(_closed)

_RANKS = ("div", "td th", "tr", "thead tbody tfoot", "table", "head body", "html")
ALL_BARRIERS = _names(" ".join(_RANKS))
# An end tag is ignored if it would also close an element of a higher rank.
BARRIERS = {
    tag: _names(" ".join(_RANKS[rank + 1 :]))
    for rank, tags in enumerate(_RANKS)
    for tag in tags.split()
}

_ATTRIBUTE = re.compile(r"""([^\s/=]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]{0,60}")


def parse_attributes(source: str) -> dict[str, str]:
    pairs = reversed(_ATTRIBUTE.findall(source))
    if "&" not in source:
        return {name.lower(): a or b or c for name, a, b, c in pairs}
    return {name.lower(): unescape_attribute(a or b or c) for name, a, b, c in pairs}


class Element:
    """``start`` is the source offset of its tag. It holds the runs from first to before end."""

    __slots__ = ("depth", "end_run", "first_run", "index", "parent", "source", "start", "tag")

    def __init__(
        self, index: int, tag: str, source: str, start: int, parent: "Element | None", run: int
    ) -> None:
        self.index = index
        self.tag = tag
        self.source = source  # the attributes as written
        self.start = start
        self.parent = parent
        self.depth: int = parent.depth + 1 if parent else 0
        self.first_run = self.end_run = run

    @property
    def attributes(self) -> dict[str, str]:
        """Parsed anew each time; test ``source`` first where most elements are of no interest."""
        return parse_attributes(self.source)

    def lineage(self) -> Iterator["Element"]:
        """This element, then its ancestors from the inside out."""
        element: Element | None = self
        while element:
            yield element
            element = element.parent

    def __repr__(self) -> str:
        return f"<{self.tag} at {self.start}>"


def common_ancestor(first: Element, second: Element) -> Element:
    while first is not second:
        if first.depth < second.depth:
            first, second = second, first
        assert first.parent, "all elements of a page share its root"
        first = first.parent
    return first


class XPaths:
    """The XPath of each element. ``unknown`` are the elements that lxml does not have."""

    def __init__(self, elements: list[Element], unknown: set[int]) -> None:
        self._unknown = unknown
        self._paths: dict[Element, str] = {}
        self._children: dict[Element | None, list[Element]] = defaultdict(list)
        self._by_tag: dict[Element, dict[str, list[int]]] = {}
        children = self._children
        for element in [e for e in elements if e.index not in unknown] if unknown else elements:
            children[element.parent].append(element)

    def of(self, element: Element) -> str | None:
        if element.index in self._unknown or not element.parent:
            return None
        return self._paths.get(element) or self._path(element, element.parent)

    def _path(self, element: Element, parent: Element) -> str:
        step, siblings = element.tag, self._children[parent]
        if step not in BREAKING and not _PLAIN_TAG.fullmatch(step):
            step = f"*[{bisect_right(siblings, element.index, key=attrgetter('index'))}]"
        elif len(siblings) > 1:
            if not (by_tag := self._by_tag.get(parent)):
                by_tag = self._by_tag[parent] = defaultdict(list)
                for sibling in siblings:
                    by_tag[sibling.tag].append(sibling.index)
            if len(by_tag[step]) > 1:
                step = f"{step}[{bisect_right(by_tag[step], element.index)}]"
        above = (
            (self._paths.get(parent) or self._path(parent, parent.parent)) if parent.parent else ""
        )
        path = self._paths[element] = f"{above}/{step}"
        return path
