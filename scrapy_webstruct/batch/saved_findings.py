"""What a worker reads from one saved page, for its site's row."""

from typing import NamedTuple

from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.inputs.page_content import SavedPage, page_bytes
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site.page_kinds import rate_label
from scrapy_webstruct.site.reports import Record
from scrapy_webstruct.site.scope import page_key
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.front.parking import parking_reason
from scrapy_webstruct.values.sites import site_of


class PageFindings(NamedTuple):
    """``contact_links`` are the keys of the pages that it calls contact pages, if it has a form."""

    name: str
    url: str
    saved_at: str
    records: list[Record]
    hints: list[Contact]
    has_contact_form: bool
    contact_links: set[str]
    needs_javascript: bool
    is_bot_wall: bool
    parking_reason: str | None


def read_findings(extractor: ContactExtractor, saved: SavedPage, max_bytes: int) -> PageFindings:
    data, url, encoding = page_bytes(saved, max_bytes)
    page = extractor._parse(decode_html(data, encoding), url)
    outline, result = Outline(page), extractor._read(page)
    url = url or ""
    records: list[Record] = [*result.contacts, *result.groups]
    has_form = outline.has_contact_form()
    links = outline.links if has_form else ()
    targets = (web_url(it.href, url) for it in links if rate_label(it.label)[1] == "contact")
    return PageFindings(
        saved.name,
        url,
        saved.saved_at,
        records,
        result.hints,
        has_form,
        {page_key(target.partition("#")[0]) for target in targets if target},
        needs_javascript=not records and outline.needs_javascript(),
        is_bot_wall=outline.is_bot_wall(),
        parking_reason=parking_reason(outline, page.html, url, url) if site_of(url) else None,
    )
