"""Markup in the attributes of elements: microdata, RDFa and h-card."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from scrapy_webstruct.contacts.markup.nodes import (
    MAX_TEXT_LENGTH,
    TEXT_PROPERTIES,
    Node,
    Text,
    kind_of_type,
    local_name,
)
from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.values.emails import decode_cloudflare

CARD = "h-card"
_PROPERTY_OF_CLASS = {
    "fn": "name", "org": "worksfor", "organization-name": "worksfor", "given-name": "givenname",
    "family-name": "familyname", "title": "jobtitle", "job-title": "jobtitle", "role": "jobtitle",
    "tel": "telephone", "fax": "faxnumber", "tel-fax": "faxnumber", "email": "email",
    "street-address": "streetaddress", "extended-address": "extendedaddress",
    "post-office-box": "postofficeboxnumber", "locality": "addresslocality",
    "region": "addressregion", "postal-code": "postalcode", "country-name": "addresscountry",
    "p-name": "name", "author": "author", "comment-author": "author",
}  # fmt: skip
_LINK_PROPERTIES = ("sameas", "dayofweek")
_CONTACT_SCHEMES = ("tel:", "fax:", "callto:", "mailto:")
_CLOUDFLARE_LINK = "/email-protection#"


class _Marks(NamedTuple):
    """What one element says: its properties, and its types if it is a thing itself."""

    properties: list[str]
    types: list[str] | None = None
    id: str = ""


class _Syntax(NamedTuple):
    sign: re.Pattern[str]  # in the attributes of a thing; it starts with a rare letter, for speed
    hints: tuple[str, ...]  # one is in those of a property, in lower case
    marks: Callable[[dict[str, str]], _Marks]


def _microdata(attributes: dict[str, str]) -> _Marks:
    is_thing = "itemscope" in attributes or "itemtype" in attributes
    types = attributes.get("itemtype", "").split() if is_thing else None
    properties = [local_name(name) for name in attributes.get("itemprop", "").split()[:5]]
    return _Marks(properties, types, attributes.get("itemid", ""))


def _rdfa(attributes: dict[str, str]) -> _Marks:
    types = attributes["typeof"].split() if "typeof" in attributes else None
    names = attributes.get("property") or (attributes.get("rel", "") if types else "")
    properties = [local_name(name) for name in names.split()[:5] if not name.startswith("og:")]
    return _Marks(properties, types, attributes.get("resource") or attributes.get("about", ""))


def _card(attributes: dict[str, str]) -> _Marks:
    classes = attributes.get("class", "").split()
    names = (
        _PROPERTY_OF_CLASS.get(name)
        or _PROPERTY_OF_CLASS.get(name[2:] if name[:2] in ("p-", "u-") else "")
        for name in classes
    )
    is_thing = "vcard" in classes or CARD in classes
    return _Marks(list(dict.fromkeys(filter(None, names))), [CARD] if is_thing else None)


_TYPE = re.compile("ype(?:(?<=item[tT]ype)|of=)")
_SYNTAXES = (
    _Syntax(_TYPE, ("itemprop", "itemscope", "itemtype"), _microdata),
    _Syntax(_TYPE, ("property", "typeof"), _rdfa),
    _Syntax(re.compile("card(?:(?<=vcard)|(?<=h-card))"), ("class",), _card),
)


def read_nodes(doc: HTMLDoc) -> Iterator[Node]:
    """Each thing, holders before what they hold."""
    with_sign = {sign: doc.tree.with_source(sign) for sign in {syntax.sign for syntax in _SYNTAXES}}
    for syntax in _SYNTAXES:
        if roots := with_sign[syntax.sign]:
            yield from _Reader(doc, syntax).read(roots)


class _Reader:
    def __init__(self, doc: HTMLDoc, syntax: _Syntax) -> None:
        self.doc, self.tree = doc, doc.tree
        self.syntax = syntax
        self.nodes: list[Node] = []
        self.node_at: dict[Element, Node] = {}

    def read(self, roots: Iterable[Element]) -> list[Node]:
        done = 0
        for element in roots:
            if element < done:
                continue
            marks = self.syntax.marks(self.tree.attributes(element))
            if marks.types is None:
                continue
            outer = (self.node_at[e] for e in self.tree.lineage(element) if e in self.node_at)
            node = self.add_node(element, marks, next(outer, None) if marks.properties else None)
            # Of a product or an article we need only to know what it is.
            if any(kind_of_type(name) not in ("other", "event") for name in marks.types):
                done = self.read_inside(element, node)
        return self.nodes

    def read_inside(self, root: Element, root_node: Node) -> int:
        tree = self.tree
        open_nodes = [(tree.depths[root], root_node)]
        for element in range(root + 1, len(tree)):
            depth = tree.depths[element]
            if depth <= tree.depths[root]:
                return element
            while depth <= open_nodes[-1][0]:
                open_nodes.pop()
            if not any(map(tree.sources[element].lower().__contains__, self.syntax.hints)):
                continue
            attributes, holder = tree.attributes(element), open_nodes[-1][1]
            marks = self.syntax.marks(attributes)
            if marks.types is not None:
                node = self.add_node(element, marks, holder if marks.properties else None)
                open_nodes.append((depth, node))
                continue
            for name in marks.properties:
                if name in TEXT_PROPERTIES and (text := self.value(element, attributes, name)):
                    holder.add(name, text)
        return len(tree)

    def add_node(self, element: Element, marks: _Marks, holder: Node | None) -> Node:
        node = self.node_at[element] = Node(holder, marks.properties[0] if marks.properties else "")
        start = self.tree.starts[element]
        for name, texts in (("@type", marks.types or []), ("@id", [marks.id] if marks.id else [])):
            for text in texts:
                node.add(name, Text(text, start, start, element))
        if holder:
            for name in marks.properties:
                holder.add(name, node)
        self.nodes.append(node)
        return node

    def value(self, element: Element, attributes: dict[str, str], name: str) -> Text | None:
        link = attributes.get("href", "").strip()
        is_contact = name in ("telephone", "faxnumber", "email")
        if name == "email" and (hidden := self.hidden_email(element, link)):
            return hidden
        if link and (
            name in _LINK_PROPERTIES or (is_contact and link.lower().startswith(_CONTACT_SCHEMES))
        ):
            return self.attribute(element, link)
        is_data = self.tree.tags[element] == "data"
        for attribute in ("content", "datetime", "alt", *["value"] * is_data):
            if attributes.get(attribute, "").strip():
                return self.attribute(element, attributes[attribute])
        start, end = self.doc.range_of(element)
        if not 0 < end - start <= MAX_TEXT_LENGTH:
            return None
        return Text(self.doc.text[start:end], *self.doc.source_range(start, end), element)

    def hidden_email(self, element: Element, link: str) -> Text | None:
        code = link.partition(_CLOUDFLARE_LINK)[2]
        address = decode_cloudflare(code) if code else None
        written = self.attribute(element, code) if address else None
        return written._replace(text=address) if written and address else None

    def attribute(self, element: Element, value: str) -> Text | None:
        if len(value) > MAX_TEXT_LENGTH:
            return None
        value = value.strip()
        source, bracket = self.tree.sources[element], self.tree.brackets[element]
        start, end = self.tree.starts[element], bracket + 1
        if (found := source.find(value)) >= 0:
            start = bracket - len(source) + found
            end = start + len(value)
        return Text(" ".join(value.split()), start, end, element)
