"""Real pages with other values in them, so that layouts are learnt and not names."""

import random
from html import escape
from pathlib import Path

from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.page.tokens import Page
from training.invention import Inventor


def swap_values(data: Path, labelled: LabelledPage, code: str, country: str) -> LabelledPage:
    inventor = Inventor(data, random.Random(labelled.name), code, country)
    makers = {
        "PER": inventor.name,
        "FUNC": inventor.role,
        "ORG": inventor.organisation,
        "CITY": inventor.town,
        "STREET": lambda: inventor.street(inventor.record("STREET")),
    }
    old, html, position = labelled.page, "", 0
    swapped: dict[tuple[str, str], str] = {}
    places = []
    for span in labelled.spans:
        start, end = old.source_range(span.start, span.end)
        source = old.html[start:end]
        if span.type in makers and "<" not in source:
            source = swapped.setdefault((span.type, source), escape(makers[span.type]()))
        html += old.html[position:start] + source
        places.append((span.type, len(html) - len(source), len(html)))
        position = end
    page = Page(html + old.html[position:], old.url)
    spans = [Span(kind, *page.text_range(start, end)) for kind, start, end in places]
    return LabelledPage(f"{labelled.name}-swapped", labelled.site, page, spans)
