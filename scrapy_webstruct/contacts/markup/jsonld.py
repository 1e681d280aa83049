"""JSON-LD scripts, read as far as they make sense.

A JSON library gives no offsets, and stops at the first fault or at deep nesting.
"""

import re
from collections.abc import Iterator

from scrapy_webstruct.contacts.markup.nodes import (
    MAX_TEXT_LENGTH,
    TEXT_PROPERTIES,
    Node,
    Text,
    local_name,
)
from scrapy_webstruct.contacts.markup.script_text import decoded, trimmed_range, unquoted
from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.parsing.references import unescape

# A quote ends a string only before what can follow one.
_STRING_BODY = r"""(?:[^Q\\]++|\\.|Q(?![ \t]*+(?:[,:;}\]\r\n]|[ \t]?Q[\w@]|/[/*]|\Z)))*+"""
_DOUBLE, _SINGLE = (_STRING_BODY.replace("Q", quote) for quote in "\"'")
# The commonest keys that we do not use are passed over without a step of their own.
_UNUSED_KEYS = (
    "url|item|position|description|image|width|height|caption|contentUrl|thumbnailUrl|inLanguage"
    "|headline|datePublished|dateModified|@context|price|priceCurrency|availability|sku"
)
_STEP = re.compile(
    rf"""[\s,]*+(?:"(?:{_UNUSED_KEYS})"\s*+:\s*+(?:"[^"\\]*+(?:\\.[^"\\]*+)*+"|\d++)\s*+,\s*+)*+
    (?: (?: "([^"\\]{{0,200}}+)" | '?([\w@]{{1,60}}+)'? ) \s*+:\s*+ )?+
    (?: "({_DOUBLE})"? | ([{{}}\[\]]) | '({_SINGLE})'? | ([\d+][\d ()+.-]*+)
      | /\*.*?(?:\*/|\Z) | //[^\n{{]*+ | <!\[CDATA\[ | \w++ | . | \Z )""",
    re.VERBOSE | re.DOTALL,
)
_CONTEXT = re.compile(r"""@context(\\*+)["']\s?:\s?\\*+["']https?:[\\/]++(?:www\.)?schema\.org""")
_DEEPEST_QUOTING = 2
_OF_INTEREST = ("Organization", "WebSite", "ublisher", "ddress", "elephone", "mail", "Person",
                "sameAs", "openingHours", "Business", "axNumber")  # fmt: skip


def read_nodes(doc: HTMLDoc) -> Iterator[Node]:
    """Each object of each script, holders before what they hold."""
    for element in doc.tree.with_tag("script"):
        if "ld+json" in _type_of(doc.tree.sources[element]):
            start, end = doc.raw_range(element)
            source = doc.html[start:end]
            if any(word in source for word in _OF_INTEREST):
                yield from _parse(source, start, element)[0]


def read_injected_nodes(doc: HTMLDoc) -> Iterator[Node]:
    """The objects that other scripts hand over, as literals or quoted within a string."""
    for element in doc.tree.with_tag("script"):
        start, end = doc.raw_range(element)
        context = _CONTEXT.search(doc.html, start, end)
        if not context or "ld+json" in _type_of(doc.tree.sources[element]):
            continue
        source = doc.html[start:end]
        # Each level of quoting doubles the backslashes before a quote, and adds one.
        for _ in range(min(len(context[1]).bit_length(), _DEEPEST_QUOTING)):
            source = unquoted(source)
        done = 0
        for context in _CONTEXT.finditer(doc.html, start, end):
            place = context.start() - start
            if (first := source.rfind("{", max(done, place - 200), place)) >= 0:
                nodes, done = _parse(source, start, element, first)
                yield from nodes


def _type_of(attributes: str) -> str:
    return (unescape(attributes) if "&#" in attributes else attributes).lower()


def _parse(
    source: str, offset: int, element: int, first: int | None = None
) -> tuple[list[Node], int]:
    """The objects, and where they end. With ``first``, only the one that starts there."""
    # A template may have escaped the whole script; then offsets can only point at the script.
    is_escaped = first is None and '"' not in source and "&" in source
    whole = (offset, offset + len(source)) if is_escaped else None
    nodes: list[Node] = []
    node: Node | None = None
    key = ""
    # Lists need no state: their values all go to the last key.
    outer: list[tuple[Node | None, str]] = []
    for step in _STEP.finditer(unescape(source) if whole else source, first or 0):
        quoted_key, bare_key, double, bracket, single, number = step.groups()
        if new_key := quoted_key or bare_key:
            key = local_name(new_key)
        if bracket == "{":
            is_listed = node is None or key == "@graph"
            inner = Node() if is_listed else Node(node, key)
            if node and not is_listed:
                node.add(key, inner)
            nodes.append(inner)
            outer.append((node, key))
            node, key = inner, ""
        elif bracket == "}":
            node, key = outer.pop() if outer else (None, "")
            if first is not None and not outer:
                return nodes, step.end()
        elif node and key in TEXT_PROPERTIES:
            raw = double or single or number
            if raw and len(raw) <= MAX_TEXT_LENGTH and (text := decoded(raw)):
                start = offset + step.start(3 if double else 5 if single else 6)
                start, end = whole or trimmed_range(raw, start)
                node.add(key, Text(text, start, end, element))
    return nodes, len(source)
