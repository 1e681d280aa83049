"""Limit extraction to the parts of a page that a CSS or XPath selector matches."""

from bisect import bisect_right
from collections.abc import Iterator

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page


def compile_scope(selector: str) -> str:
    """The selector as XPath. It is XPath already if it starts with a slash, "./" or a bracket."""
    from cssselect import SelectorError
    from parsel import Selector, css2xpath

    selector = selector.strip()
    try:
        xpath = selector if selector.startswith(("/", "./", "(")) else css2xpath(selector)
        Selector(text="<p></p>").xpath(xpath)
    except (SelectorError, ValueError) as error:
        reason = " ".join(str(error).split())
        raise InputError(f"the scope {selector!r} is no CSS or XPath selector: {reason}") from None
    if xpath.endswith("text()") or xpath.rpartition("/")[2].startswith("@"):
        raise InputError(f"the scope {selector!r} must select elements, not text or attributes")
    return xpath


class SelectedParts:
    def __init__(self, page: Page, xpath: str) -> None:
        from parsel import Selector

        # lxml cannot take a lone surrogate.
        selector = Selector(text=page.html.encode("utf-8", "replace").decode(), type="html")
        # lxml has the same elements in the same order, as far as it reads.
        ours_of = dict(zip(selector.root.iter("*"), _outside_noframes(page), strict=False))
        found = (match.root for match in selector.xpath(xpath))
        chosen = {ours_of[node] for node in found if not isinstance(node, str) and node in ours_of}
        self._inside: set[Element] = set()
        self._starts: list[int] = []
        self._ends: list[int] = []
        for element, parent in enumerate(page.tree.parents):
            if parent in self._inside:
                self._inside.add(element)
            elif element in chosen:
                self._inside.add(element)
                start, end = page.range_of(element)
                self._starts.append(start)
                self._ends.append(end)

    def has_element(self, element: Element) -> bool:
        return element in self._inside

    def has_text(self, index: int) -> bool:
        place = bisect_right(self._starts, index)
        return bool(place) and index < self._ends[place - 1]


def _outside_noframes(page: Page) -> Iterator[Element]:
    skipped: set[Element] = set()
    for element, parent in enumerate(page.tree.parents[1:], 1):
        if parent in skipped or page.tree.tags[parent] == "noframes":
            skipped.add(element)
        else:
            yield element
