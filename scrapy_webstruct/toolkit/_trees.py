"""Parse, walk, copy and pickle lxml trees."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import lxml.html
from lxml import etree

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.page.decoding import decode_html

# Users pass elements and element trees, of lxml.html and of lxml.etree, in the same arguments.
Element: TypeAlias = Any
Tree: TypeAlias = Any

# lxml parses these characters, but refuses to write a text that holds one.
_UNWRITABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Slot(NamedTuple):
    """A place for text: just inside an element, or just after it."""

    elem: Element
    is_tail: bool

    @property
    def text(self) -> str:
        return (self.elem.tail if self.is_tail else self.elem.text) or ""

    @property
    def is_code(self) -> bool:
        return not self.is_tail and self.elem.tag in ("script", "style")

    def write(self, text: str) -> None:
        setattr(self.elem, "tail" if self.is_tail else "text", writable(text) or None)


class _SourceParser(lxml.html.HTMLParser):
    """A tree and its copies keep their parser, which makes it the place for their source."""

    source: str | None = None


def decode(data: bytes | str, encoding: str | None) -> str:
    """A given encoding is obeyed; without one it is found as a browser finds it."""
    if isinstance(data, str) or not encoding:
        return decode_html(data)
    try:
        return data.decode(encoding, "replace").removeprefix("\ufeff")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}") from None


def parse(html: str, source: str | None = None) -> Element:
    """The root of a page. ``source`` is what offsets refer to, if that is not ``html``."""
    parser = _SourceParser(encoding="utf-8", huge_tree=True)
    parser.source = html if source is None else source
    root = etree.fromstring(html.encode("utf-8", "replace"), parser)
    if root is None:
        return parser.makeelement("html")
    if "&#" in html or _UNWRITABLE.search(html):
        for slot in slots(root):
            if _UNWRITABLE.search(slot.text):
                slot.write(slot.text)
    return root


def source_of(root: Element) -> str | None:
    return getattr(root.getroottree().parser, "source", None)


def root_of(tree: Tree) -> Element:
    return tree.getroot() if hasattr(tree, "getroot") else tree


def writable(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def is_element(node: Element) -> bool:
    """False for comments and processing instructions."""
    return isinstance(node.tag, str)


def slots(root: Element) -> Iterator[Slot]:
    """Every place for text, in reading order. What a comment says is not text."""
    for event, node in etree.iterwalk(root, events=("start", "end", "comment", "pi")):
        yield Slot(node, event != "start")


def drop_tags(root: Element, nodes: Iterable[Element], keep_content: bool = True) -> None:
    """Remove nodes below the root, and keep the text after them.

    The text is joined here first, since lxml takes quadratic time to read it in many pieces.
    """
    dropped = {node for node in nodes if node is not root}
    if not dropped:
        return
    if not keep_content:
        for node in filter(is_element, dropped):
            node.clear(keep_tail=True)
        dropped.intersection_update(root.iter())
    kept = Slot(root, False)
    joined: dict[Slot, list[str]] = {}
    for slot in slots(root):
        if slot.elem not in dropped:
            kept = slot
        elif text := slot.text:
            if kept not in joined:
                joined[kept] = [kept.text]
            joined[kept].append(text)
            slot.write("")
    for slot, pieces in joined.items():
        slot.write("".join(pieces))
    for node in dropped:
        if is_element(node):
            node.tag = "webstruct-dropped"
        else:
            node.getparent().remove(node)
    etree.strip_tags(root, "webstruct-dropped")


def freeze(root: Element) -> list[tuple[Any, ...]]:
    """A tree as plain data. HTML would not do: parsing it again can move elements."""
    numbers = {node: number for number, node in enumerate(root.iter())}
    return [
        (
            numbers.get(node.getparent()),
            node.tag if is_element(node) else None,
            node.items() if is_element(node) else [],
            node.text,
            node.tail,
        )
        for node in numbers
    ]


def thaw(frozen: list[tuple[Any, ...]], source: str | None) -> list[Element]:
    """The nodes of a frozen tree, in the order of ``iter()``."""
    parser = _SourceParser()
    parser.source = source
    nodes: list[Element] = []
    for parent, tag, attributes, text, tail in frozen:
        node: Element = lxml.html.HtmlComment("") if tag is None else parser.makeelement("span")
        # Broken pages have names that lxml reads but will not write.
        with suppress(ValueError):
            if tag is not None:
                node.tag = tag
        for name, value in attributes:
            with suppress(ValueError):
                node.set(name, writable(value))
        Slot(node, False).write(text or "")
        Slot(node, True).write(tail or "")
        if parent is not None:
            nodes[parent].append(node)
        nodes.append(node)
    return nodes
