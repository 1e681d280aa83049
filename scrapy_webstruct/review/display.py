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

from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.page.tree import BREAKING, HEADINGS, Element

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
    position = 0
    for (*_, element, _, _), start, end in zip(
        page.runs, page.run_starts, page.run_ends, strict=True
    ):
        if start == end:
            continue
        entered: list[Element] = []
        for each in element.lineage():
            if each.depth < len(opened) and opened[each.depth][0] is each:
                break
            entered.append(each)
        shared = element.depth + 1 - len(entered)
        changed = [each for each, _ in opened[shared:]] + entered
        parts += [end_tag for _, end_tag in reversed(opened[shared:])]
        del opened[shared:]
        if position < start:
            is_new_block = any(each.tag in BREAKING for each in changed)
            parts.append("<br>" if text[position] == "\n" and not is_new_block else " ")
        for each in reversed(entered):
            start_tag, end_tag = _tags(each)
            parts.append(start_tag)
            opened.append((each, end_tag))
        parts.append(f'<span data-at="{start}">{escape(text[start:end])}</span>')
        position = end
    return "".join(parts + [end_tag for _, end_tag in reversed(opened)])


def _tags(element: Element) -> tuple[str, str]:
    tag = element.tag
    # A browser would drop these, and the break between their texts with them.
    is_stray = tag in _TABLE_PARTS and all(each.tag != "table" for each in element.lineage())
    if tag in _STAND_INS:
        tag, style = _STAND_INS[tag]
        return f'<{tag} class="{style}">', f"</{tag}>"
    if tag in _KEPT and not is_stray:
        return f"<{tag}>", f"</{tag}>"
    return ("<div>", "</div>") if tag in BREAKING else ("", "")
