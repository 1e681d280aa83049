"""What an element's tag, class and id say of its content.

Stored models refer to these classes by position, so new ones go at the end.
"""

import re
from functools import lru_cache

from scrapy_webstruct.page.parsing.rules import HEADINGS
from scrapy_webstruct.page.parsing.tree import Element, Tree
from scrapy_webstruct.values.phrases import any_of

# A zone covers all inside an element; a hint covers an element and its inline content.
_ZONE_WORDS = {
    "footer": "foot colophon",
    "header": "header masthead topbar",
    "menu": "nav menu breadcrumb",
    "contact": "contact kontakt contat impre impri",
    "team": "team staff member person people profil author equip vcard",
    "place": "addr adres location office standort",
    "hours": "hour open horai horar orari zeiten tijden godzin",
    "quote": "testimon review comment quote",
    "news": "post news blog article event",
}
_HINT_WORDS = {
    "name": "name naam",
    "role": "role position job funct funkt designation cargo subtitle",
    "heading": "title head titre titel",
    "brand": "logo brand copyr",
    "phone": "phone tel",
    "fax": "fax",
}
_ZONE_TAGS = {
    "footer": "footer", "header": "header", "nav": "menu", "address": "place", "form": "form",
    "select": "select", "table": "table", "li": "list", "blockquote": "quote", "a": "link",
    "b": "bold", "strong": "bold", "i": "italic", "em": "italic", "title": "title",
    "label": "label", "button": "label", **dict.fromkeys(HEADINGS, "h"),
}  # fmt: skip
ELEMENT_CLASSES = (
    *_ZONE_WORDS, "form", "select", "table", "list", "link", "bold", "italic", "title", "label",
    "h", "mailto", "tel", *_HINT_WORDS,
)  # fmt: skip
ELEMENT_BIT = {name: 1 << position for position, name in enumerate(ELEMENT_CLASSES)}

_TAG_BITS = {tag: ELEMENT_BIT[zone] for tag, zone in _ZONE_TAGS.items()}
_MAILTO, _TEL = ELEMENT_BIT["mailto"], ELEMENT_BIT["tel"]
_ZONES = ELEMENT_BIT["name"] - 1
_CONTAINERS = frozenset({"div", "ul", "ol", "li", "table", "section", "article"})
_WORD_BITS = {
    word: ELEMENT_BIT[name]
    for name, words in (_ZONE_WORDS | _HINT_WORDS).items()
    for word in words.split()
}
_NAMING_WORD = re.compile(any_of(_WORD_BITS))
_NAMING_ATTRIBUTE = re.compile(
    r""" (class|id|itemprop|CLASS|ID)=(?:"([^"]{1,200})|'([^']{1,200})|([^\s"']{1,200}))"""
)
_DIGITS = re.compile(r"\d\d*")  # unlike "\d+", this start is sought without trying a match


class Looks:
    """Each element's classes and style, worked out when first asked for.

    A style is the first CSS class of an element, or of its parent.
    """

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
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
                own = self._of_source[source] = _read_attributes(source)
            own_bits, own_style = own
            if tag in _CONTAINERS:
                bits &= _ZONES
            bits |= own_bits | _TAG_BITS.get(tag, 0)
            style = style if own_style is None else own_style
            self._known[element] = bits, style
        return bits, style


def _read_attributes(source: str) -> tuple[int, str | None]:
    bits, style = 0, None
    if ":" in source:
        bits = _MAILTO if "mailto:" in source else _TEL if "tel:" in source else 0
    for attribute, quoted, single_quoted, bare in _NAMING_ATTRIBUTE.findall(source):
        own_bits, own_style = _read_names(quoted or single_quoted or bare)
        bits |= own_bits
        if attribute in ("class", "CLASS"):
            style = own_style
    return bits, style


@lru_cache(maxsize=8192)
def _read_names(names: str) -> tuple[int, str]:
    names, bits = names.lower(), 0
    for word in _NAMING_WORD.findall(names):
        bits |= _WORD_BITS[word]
    style = names.strip().partition(" ")[0]
    return bits, style if style.isalpha() else _DIGITS.sub("", style)
