"""What an element's tag, class and id say of its content.

Stored models refer to these classes by position, so new ones go at the end.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.tree import HEADINGS

# A zone covers all inside an element; a hint covers an element and its inline content.
_ZONE_WORDS = {
    "footer": "foot|colophon",
    "header": "header|masthead|topbar",
    "menu": "nav|menu|breadcrumb",
    "contact": "contact|kontakt|contat|impr[ei]",
    "team": "team|staff|member|person|people|profil|author|equip|vcard",
    "place": "addr|adres|\\badr\\b|location|office|standort",
    "hours": "hour|open|horai|horar|orari|zeiten|tijden|godzin",
    "quote": "testimon|review|comment|quote",
    "news": "post|news|blog|article|event",
}
_HINT_WORDS = {
    "name": "name|\\bn[ao]a?m|\\bfn\\b",
    "role": "role|position|job|fun[ck]t|designation|cargo|subtitle",
    "heading": "title|head|titre|titel",
    "brand": "logo|brand|copyr|\\borg\\b",
    "phone": "phone|\\btel",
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
_ZONES = ELEMENT_BIT["name"] - 1
_CONTAINERS = frozenset({"div", "ul", "ol", "li", "table", "section", "article"})
_NAMING_WORD = re.compile(
    "|".join(f"(?P<{name}>{words})" for name, words in (_ZONE_WORDS | _HINT_WORDS).items())
)
_NAMING_ATTRIBUTE = re.compile(
    r"""\s(class|id|itemprop|CLASS|ID)=(?:"([^"]{1,200})|'([^']{1,200})|([^\s"']{1,200}))"""
)


class Looks(NamedTuple):
    """By element index. A style is the first CSS class of an element, or of its parent."""

    classes: list[int]
    styles: list[str]


def describe_elements(doc: HTMLDoc) -> Looks:
    classes = [0] * len(doc.elements)
    styles = [""] * len(doc.elements)
    for element in doc.elements:
        parent = element.parent
        if not parent or element.first_run == element.end_run or element.depth < 3:
            continue
        tag, source = element.tag, element.source
        bits = classes[parent.index]
        if tag in _CONTAINERS:
            bits &= _ZONES
        bits |= _TAG_BITS.get(tag, 0)
        style = styles[parent.index]
        if source:
            for attribute, quoted, single_quoted, bare in _NAMING_ATTRIBUTE.findall(source):
                own_bits, own_style = _read_names(quoted or single_quoted or bare)
                bits |= own_bits
                style = own_style if attribute in ("class", "CLASS") else style
            if tag == "a" and "mailto:" in source:
                bits |= ELEMENT_BIT["mailto"]
            elif tag == "a" and "tel:" in source:
                bits |= ELEMENT_BIT["tel"]
        classes[element.index] = bits
        styles[element.index] = style
    return Looks(classes, styles)


@lru_cache(maxsize=8192)
def _read_names(names: str) -> tuple[int, str]:
    names = names.lower()
    bits = 0
    for name in names.split():
        bits |= _read_name(name)
    return bits, re.sub(r"\d+", "", names.strip().partition(" ")[0])


@lru_cache(maxsize=8192)
def _read_name(name: str) -> int:
    return sum({ELEMENT_BIT[match.lastgroup or ""] for match in _NAMING_WORD.finditer(name)})
