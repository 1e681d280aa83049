"""What an element's tag, class and id say of its content.

Stored models refer to these classes by position, so new ones go at the end.
"""

import re
from functools import cache, lru_cache
from typing import Any

from scrapy_webstruct.languages import word_table
from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.parsing.tree import Element, Tree
from scrapy_webstruct.values.phrases import any_of

# A zone covers all inside an element; a hint covers an element and its inline content.
_NAMED_ZONES = ("footer", "header", "menu", "contact", "team", "place", "hours", "quote", "news")
_HINTS = ("name", "role", "heading", "brand", "phone", "fax")
_ZONE_TAGS = {
    "footer": "footer", "header": "header", "nav": "menu", "address": "place", "form": "form",
    "select": "select", "table": "table", "li": "list", "blockquote": "quote", "a": "link",
    "b": "bold", "strong": "bold", "i": "italic", "em": "italic", "title": "title",
    "label": "label", "button": "label", **dict.fromkeys(HEADINGS, "h"),
}  # fmt: skip
ELEMENT_CLASSES = (
    *_NAMED_ZONES, "form", "select", "table", "list", "link", "bold", "italic", "title", "label",
    "h", "mailto", "tel", *_HINTS,
)  # fmt: skip
ELEMENT_BIT = {name: 1 << position for position, name in enumerate(ELEMENT_CLASSES)}

_TAG_BITS = {tag: ELEMENT_BIT[zone] for tag, zone in _ZONE_TAGS.items()}
_MAILTO, _TEL = ELEMENT_BIT["mailto"], ELEMENT_BIT["tel"]
_ZONES = ELEMENT_BIT["name"] - 1
_CONTAINERS = frozenset({"div", "ul", "ol", "li", "table", "section", "article"})
_NAMING_ATTRIBUTE = re.compile(
    r""" (class|id|itemprop|CLASS|ID)=(?:"([^"]{1,200})|'([^']{1,200})|([^\s"']{1,200}))"""
)
_DIGITS = re.compile(r"\d\d*")  # unlike "\d+", this start is sought without trying a match


class ElementNames:
    """Finds, in a class or id, the parts of words that stand for ``ELEMENT_CLASSES``."""

    def __init__(self, words: frozenset[tuple[str, str]]) -> None:
        self._words = words
        self._bits: dict[str, int] = {}
        for name, word in words:
            self._bits[word] = self._bits.get(word, 0) | ELEMENT_BIT[name]
        self._word = re.compile(any_of(self._bits) or "(?!)")
        # The pages of a site share most of their class names.
        self.read = lru_cache(maxsize=8192)(self._read)

    def __reduce__(self) -> tuple[Any, ...]:
        """Training sends pages and encoders to other processes."""
        return _shared_names, (self._words,)

    def _read(self, names: str) -> tuple[int, str]:
        """The classes as bits, and the style."""
        names, bits = names.lower(), 0
        for word in self._word.findall(names):
            bits |= self._bits[word]
        style = names.strip().partition(" ")[0]
        return bits, style if style.isalpha() else _DIGITS.sub("", style)


@lru_cache(maxsize=8)
def _shared_names(words: frozenset[tuple[str, str]]) -> ElementNames:
    return ElementNames(words)


def element_names(table: dict[str, list[str]]) -> ElementNames:
    """Equal tables give one object, so that a model and the judges share a page's looks."""
    return _shared_names(frozenset((name, word) for name in table for word in table[name]))


@cache
def current_element_names() -> ElementNames:
    return element_names(word_table("element_names"))


class Looks:
    """Each element's classes and style, worked out when first asked for.

    A style is the first CSS class of an element, or of its parent.
    """

    def __init__(self, tree: Tree, names: ElementNames) -> None:
        self._tree = tree
        self._names = names
        self._known: list[tuple[int, str] | None] = [None] * len(tree)
        self._of_source: dict[str, tuple[int, str | None]] = {"": (0, None)}

    def of(self, element: Element) -> tuple[int, str]:
        if look := self._known[element]:
            return look
        tree, unknown = self._tree, []
        # What the html and the body say of themselves is said of the whole page.
        while not look and tree.depths[element] > 2:
            unknown.append(element)
            element = tree.parents[element]
            look = self._known[element]
        bits, style = look or (0, "")
        while unknown:
            element = unknown.pop()
            tag, source = tree.tags[element], tree.sources[element]
            if not (own := self._of_source.get(source)):
                own = self._of_source[source] = _read_attributes(source, self._names)
            own_bits, own_style = own
            if tag in _CONTAINERS:
                bits &= _ZONES
            bits |= own_bits | _TAG_BITS.get(tag, 0)
            style = style if own_style is None else own_style
            self._known[element] = bits, style
        return bits, style


def _read_attributes(source: str, names: ElementNames) -> tuple[int, str | None]:
    bits, style = 0, None
    if ":" in source:
        bits = _MAILTO if "mailto:" in source else _TEL if "tel:" in source else 0
    for attribute, quoted, single_quoted, bare in _NAMING_ATTRIBUTE.findall(source):
        own_bits, own_style = names.read(quoted or single_quoted or bare)
        bits |= own_bits
        if attribute in ("class", "CLASS"):
            style = own_style
    return bits, style
