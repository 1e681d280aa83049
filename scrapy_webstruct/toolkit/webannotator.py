"""Write trees in the format of the WebAnnotator extension for Firefox."""

import copy
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

from lxml import etree

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.training.colors import DEFAULT_COLORS as DEFAULT_COLORS
from scrapy_webstruct.model.training.colors import type_colors
from scrapy_webstruct.toolkit._markers import MARKER, unescape
from scrapy_webstruct.toolkit._trees import Element, Slot, Tree, root_of, slots, writable
from scrapy_webstruct.toolkit.utils import html_document_fromstring

_Colors = tuple[str, str, int]

_TITLE_STYLE = "box-shadow:0 0 1em black;border:2px solid blue;padding:0.5em;"
# A parser reads tags in these as text.
_TEXT_ONLY = frozenset({"plaintext", "script", "style", "textarea", "xmp"})


class EntityColors(dict[str, _Colors]):
    """Maps an entity type to ``(foreground, background, index)``; new types get new colours."""

    def __init__(self, **kwargs: _Colors) -> None:
        super().__init__(kwargs)

    def __missing__(self, entity_type: str) -> _Colors:
        index = len(self)
        self[entity_type] = *type_colors(index), index
        return self[entity_type]

    @classmethod
    def from_htmlfile(cls, path: str | os.PathLike[str], encoding: str | None = None) -> Self:
        """The colours of an annotated page."""
        return cls.from_htmlbytes(Path(path).read_bytes(), encoding)

    @classmethod
    def from_htmlbytes(cls, html_bytes: bytes, encoding: str | None = None) -> Self:
        colors = cls()
        for color in html_document_fromstring(html_bytes, encoding).xpath("//wa-color[@type]"):
            digits = re.search(r"\d{1,9}$", color.get("id", ""))
            index = int(digits[0]) if digits else len(colors)
            colors[color.get("type")] = color.get("fg", ""), color.get("bg", ""), index
        return colors


def apply_wa_title(tree: Tree) -> None:
    """Move the annotated copy of the title, ``<wa-title>``, into ``<title>``."""
    root = root_of(tree)
    annotated, title = root.find(".//wa-title"), _title(root)
    if annotated is not None and title is not None:
        title.text = annotated.text
        title[:] = list(annotated)
    etree.strip_elements(root, "wa-title", with_tail=False)


def to_webannotator(
    tree: Tree, entity_colors: Mapping[str, _Colors] | None = None, url: str | None = None
) -> Tree:
    """A copy of a tree with markers, as WebAnnotator saves it. ``url`` becomes its ``<base>``."""
    colors = EntityColors() if entity_colors is None else entity_colors
    tree = copy.deepcopy(tree)
    root = root_of(tree)
    used = _replace_markers(root, colors)
    for entity_type in used:
        foreground, background, index = colors[entity_type]
        attributes = {
            "id": f"WA-color-{index}",
            "bg": background,
            "fg": foreground,
            "class": f"WebAnnotator_{entity_type}",
            "type": entity_type,
        }
        etree.SubElement(root, "wa-color", attributes)
    if (title := _title(root)) is not None:
        annotated: Element = etree.SubElement(root, "wa-title", style=_TITLE_STYLE)
        annotated.text, title.text = title.text, "".join(title.itertext())
        annotated.extend(list(title))
    if url is not None and root.find(".//base") is None:
        if root.find("head") is None:
            root.insert(0, root.makeelement("head"))
        root.find("head").insert(0, root.makeelement("base", href=writable(url)))
    return tree


def _title(root: Element) -> Element | None:
    return next(iter(root.xpath("//title[not(ancestor::svg)]")), None)


def _replace_markers(root: Element, colors: Mapping[str, _Colors]) -> list[str]:
    """Put a span around each piece of text between markers. Returns the types it met."""
    types: list[str] = []
    is_open = False
    for slot in list(slots(root)):
        text = slot.text
        if slot.is_code or not ("__" in text or (is_open and text.strip())):
            continue
        takes_spans = slot.is_tail or slot.elem.tag not in _TEXT_ONLY
        # The text of each slot that there will be: this one, then the tail of each new span.
        texts: list[list[str]] = [[]]
        spans: list[Element] = []
        parts = MARKER.split(text)
        for piece, kind, entity_type in zip(
            parts[::3], [*parts[1::3], ""], [*parts[2::3], ""], strict=True
        ):
            if is_open and takes_spans and piece.strip():
                spans.append(_span(root, len(types) - 1, types[-1], colors))
                Slot(spans[-1], False).write(unescape(piece))
                texts.append([])
            else:
                texts[-1].append(unescape(piece))
            if kind == "START" and not is_open:
                types.append(entity_type)
                is_open = True
            elif kind == "END" and is_open and entity_type == types[-1]:
                is_open = False
            elif kind:
                raise InputError(f"unbalanced or nested annotations at __{kind}_{entity_type}__")
        _fill(slot, spans, ["".join(pieces) for pieces in texts])
    if is_open:
        raise InputError(f"unbalanced annotations: {types[-1]} is not closed")
    return list(dict.fromkeys(types))


def _span(root: Element, number: int, entity_type: str, colors: Mapping[str, _Colors]) -> Element:
    foreground, background, _ = colors[entity_type]
    attributes = {
        "wa-id": str(number),
        "wa-type": entity_type,
        "wa-subtypes": "",
        "style": f"color:{foreground}; background-color:{background};",
        "class": f"WebAnnotator_{entity_type}",
    }
    return root.makeelement("span", attributes)


def _fill(slot: Slot, spans: list[Element], texts: list[str]) -> None:
    # From the last span back, since addnext moves the text after an element along.
    slot.write("")
    for span, tail in zip(reversed(spans), reversed(texts), strict=False):
        Slot(span, True).write(tail)
        if slot.is_tail:
            slot.elem.addnext(span)
        else:
            slot.elem.insert(0, span)
    slot.write(texts[0])
