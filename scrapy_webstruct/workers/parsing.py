"""What a worker does for the contacts spider: one parse gives a page's outline and its records."""

from typing import NamedTuple

from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline


class ParsedPage(NamedTuple):
    """``error`` says why the page could not be read; all else is empty then."""

    html: str
    outline: Outline
    result: Result | None = None
    error: str = ""

    @classmethod
    def empty(cls, error: str = "") -> "ParsedPage":
        return cls("", Outline(""), None, error)


def parse_page(
    extractor: ContactExtractor, body: bytes | str, url: str, encoding: str | None, extracts: bool
) -> ParsedPage:
    page = extractor._parse(decode_html(body, encoding), url)
    outline = Outline(page)
    if not extracts or outline.is_bot_wall():
        return ParsedPage(page.html, outline)
    result = extractor._read(page)
    _ = result.entities  # now, where a failure counts against this page alone
    return ParsedPage(page.html, outline, result)
