"""A site as the crawl found it, and as a user accepted it."""

from typing import NamedTuple

from scrapy_webstruct.site.reports import Record


class AcceptedSite(NamedTuple):
    site: str
    pages: dict[str, str]
    found: list[Record]
    corrected: list[Record]
    found_row: dict[str, object]
    row: dict[str, object]
