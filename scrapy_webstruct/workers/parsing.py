"""What a worker does for the contacts spider: one parse gives a page's outline and its records."""

from collections import Counter
from typing import NamedTuple

from scrapy_webstruct.contacts.extractor import ContactExtractor, count_entities
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline


class ParsedPage(NamedTuple):
    """``error`` says why the page could not be read; all else is empty then."""

    html: str
    outline: Outline
    result: Result | None = None
    error: str = ""
    entity_counts: Counter[str] | None = None

    @classmethod
    def empty(cls, error: str = "") -> "ParsedPage":
        return cls("", Outline(""), None, error)


def parse_page(
    extractor: ContactExtractor,
    body: bytes | str,
    url: str,
    encoding: str | None,
    extracts: bool,
    with_entities: bool = False,
) -> ParsedPage:
    page = extractor._parse(decode_html(body, encoding), url)
    outline = Outline(page)
    if not extracts or outline.is_bot_wall():
        return ParsedPage(page.html, outline)
    result = extractor._read(page)
    counts = count_entities(result)
    # Now, where a failure counts against this page alone.
    result.entities = result.entities if with_entities else []
    return ParsedPage(page.html, outline, result, entity_counts=counts)
