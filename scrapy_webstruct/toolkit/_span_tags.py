"""Tag the toolkit's tokens, also with a model that knows only spans of a page's text."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import Any

import lxml.html

from scrapy_webstruct.model.spans import SpanFinder
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.toolkit._markers import unescape
from scrapy_webstruct.toolkit._page import Alignment
from scrapy_webstruct.toolkit._trees import Slot
from scrapy_webstruct.toolkit.html_tokenizer import HtmlToken, HtmlTokenizer
from scrapy_webstruct.toolkit.infer_domain import get_base_href


def predict_tags(model: Any, tokens: Sequence[HtmlToken]) -> list[str]:
    """The tags of a page's tokens, from a pipeline or from a model file's ``Model``."""
    if hasattr(model, "find_spans"):
        return _tags_from_spans(model, tokens)
    return list(model.predict([tokens])[0])


def _tags_from_spans(model: SpanFinder, tokens: Sequence[HtmlToken]) -> list[str]:
    """Each token gets the type of the span that covers most of it."""
    # The tree and not its source: that may hold annotations, or parts that a cleaner removed.
    plain = HtmlTokenizer().cleanup_tree(tokens[0].root.getroot())
    page = Page(unescape(lxml.html.tostring(plain, encoding="unicode")), get_base_href(plain))
    spans = model.find_spans(page)
    ends = [span.end for span in spans]
    tags: list[str] = []
    previous = None
    for found in text_ranges(tokens, page):
        start, end = found or (0, 0)
        touched = spans[bisect_right(ends, start) : bisect_right(ends, end) + 1]
        overlaps = {span: min(span.end, end) - max(span.start, start) for span in touched}
        span = max((s for s in touched if overlaps[s] > 0), key=overlaps.__getitem__, default=None)
        tags.append(f"{'I' if span is previous else 'B'}-{span.type}" if span else "O")
        previous = span
    return tags


def text_ranges(tokens: Sequence[HtmlToken], page: Page) -> list[tuple[int, int] | None]:
    alignment = Alignment(tokens[0].root.getroot(), page)
    return [alignment.text_range(Slot(t.elem, t.is_tail), t.position, t.length) for t in tokens]
