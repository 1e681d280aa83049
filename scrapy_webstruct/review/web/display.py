"""A hostile page as a harmless one: its structure and its text, and nothing else.

The document is written anew from our own parse, so no attribute, style or address of the page
gets into it. nh3 then checks it as a browser would read it.
"""

import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path

import nh3

from scrapy_webstruct.page.parsing.rules import BREAKING, HEADINGS
from scrapy_webstruct.page.parsing.tree import Element, Tree
from scrapy_webstruct.page.tokens import Page

_KEPT = HEADINGS | {
    "address", "article", "aside", "b", "blockquote", "br", "caption", "dd", "div", "dl", "dt",
    "em", "footer", "h1", "header", "hr", "i", "li", "main", "nav", "ol", "p", "section", "small",
    "strong", "sub", "sup", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul",
}  # fmt: skip
_STAND_INS = {
    "a": ("u", ""),
    "title": ("div", "title"),
    "button": ("div", "control"),
    "option": ("div", "control"),
    "textarea": ("div", "control"),
}
_TABLE_PARTS = {"caption", "tbody", "td", "tfoot", "th", "thead", "tr"}
# One for one, so that offsets into the text hold.
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")
_STYLE = (Path(__file__).with_name("static") / "frame.css").read_text("utf-8")
_STYLE_HASH = b64encode(sha256(_STYLE.encode()).digest()).decode()

POLICY = (
    f"sandbox allow-same-origin; default-src 'none'; style-src 'sha256-{_STYLE_HASH}';"
    " base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def display(page: Page) -> str:
    """Each run of text stands in a span whose ``data-at`` is its offset in the page's text."""
    body = nh3.clean(
        _written(page),
        tags={*_KEPT, "span", "u"},
        attributes={"span": {"data-at"}, "div": {"class"}},
        link_rel=None,
    )
    return f'<!doctype html><meta charset="utf-8"><style>{_STYLE}</style><body>{body}</body>'


def _written(page: Page) -> str:
    text = _UNWRITABLE.sub("\ufffd", page.text)
    parts: list[str] = []
    opened: list[tuple[Element, str]] = []
    tree, position = page.tree, 0
    for element, start, end in zip(page.runs.elements, page.run_starts, page.run_ends, strict=True):
        if start == end:
            continue
        entered: list[Element] = []
        for each in tree.lineage(element):
            if tree.depths[each] < len(opened) and opened[tree.depths[each]][0] == each:
                break
            entered.append(each)
        shared = tree.depths[element] + 1 - len(entered)
        changed = [each for each, _ in opened[shared:]] + entered
        parts += [end_tag for _, end_tag in reversed(opened[shared:])]
        del opened[shared:]
        if position < start:
            is_new_block = any(tree.tags[each] in BREAKING for each in changed)
            parts.append("<br>" if text[position] == "\n" and not is_new_block else " ")
        for each in reversed(entered):
            start_tag, end_tag = _tags(tree, each)
            parts.append(start_tag)
            opened.append((each, end_tag))
        parts.append(f'<span data-at="{start}">{escape(text[start:end])}</span>')
        position = end
    return "".join(parts + [end_tag for _, end_tag in reversed(opened)])


def _tags(tree: Tree, element: Element) -> tuple[str, str]:
    tag = tree.tags[element]
    # A browser would drop these, and the break between their texts with them.
    is_stray = tag in _TABLE_PARTS and all(
        tree.tags[each] != "table" for each in tree.lineage(element)
    )
    if tag in _STAND_INS:
        tag, style = _STAND_INS[tag]
        return f'<{tag} class="{style}">', f"</{tag}>"
    if tag in _KEPT and not is_stray:
        return f"<{tag}>", f"</{tag}>"
    return ("<div>", "</div>") if tag in BREAKING else ("", "")
