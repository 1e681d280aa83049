"""Saved pages, gathered by site and concluded as a crawl of them would be."""

import pickle
import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlsplit

from scrapy.settings import Settings

from scrapy_webstruct.batch.outputs import Outputs, Tally
from scrapy_webstruct.batch.saved_findings import PageFindings
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.components.filtering import filtered
from scrapy_webstruct.contacts.items import EntityGroup
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.omissions import without_mobiles
from scrapy_webstruct.site.page_kinds import rate_path
from scrapy_webstruct.site.privacy import personal_mobiles
from scrapy_webstruct.site.reports import Record, SiteReport, contacts_among
from scrapy_webstruct.site.scope import page_key, shared_host_key
from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.spider.front.platforms import known_platform
from scrapy_webstruct.values.sites import site_of

_SCHEMA = """
CREATE TABLE pages (place INTEGER PRIMARY KEY, site TEXT, findings BLOB);
CREATE INDEX pages_of_site ON pages (site);
CREATE TABLE reports (place INTEGER PRIMARY KEY, report BLOB);
"""


class SavedSites:
    """A site's pages may lie anywhere in the input, so they wait in a temporary database."""

    def __init__(self, settings: Settings) -> None:
        self._config = Config.from_settings(settings)
        self._db = sqlite3.connect("")
        self._db.executescript(_SCHEMA)
        self._mobiles: dict[str, set[str]] = {}
        self.page_count = 0
        self._has_siteless_pages = False

    def close(self) -> None:
        self._db.close()

    def add(self, page: PageFindings) -> int:
        """Gives the number of its records."""
        self.page_count += 1
        if not (site := site_of(page.url) and (shared_host_key(page.url) or site_of(page.url))):
            # Nothing says that two such pages are of one firm.
            self._has_siteless_pages = True
            site = f"#{self.page_count}"
        if self._config.no_people and (mobiles := personal_mobiles(contacts_among(page.records))):
            self._mobiles.setdefault(site, set()).update(mobiles)
        self._db.execute("INSERT INTO pages VALUES (NULL, ?, ?)", (site, pickle.dumps(page)))
        return len(page.records)

    def write(self, outputs: Outputs, *, merge: bool) -> Tally:
        """The table and the people are always of merged records."""
        tally, addresses = Tally(), []
        if merge or outputs.table or outputs.people:
            for address, report in self._conclude_all():
                addresses.append(address)
                self._db.execute("INSERT INTO reports VALUES (NULL, ?)", (report.to_bytes(),))
                tally.rows_by_status[report.status] += 1
            if self._has_siteless_pages and self.page_count > 1:
                tally.notes.append("a page without a web address is a site of its own; see --url")
        if outputs.contacts:
            tally.records = outputs.contacts.write(self._reports if merge else self._by_page)
        site_list = SiteList(["url"], [[address] for address in addresses], addresses)
        outputs.write_tables(site_list, lambda: (it.outcome() for it in self._reports()), tally)
        return tally

    def _reports(self) -> Iterator[SiteReport]:
        for (data,) in self._db.execute("SELECT report FROM reports ORDER BY place"):
            yield SiteReport.from_bytes(data)

    def _by_page(self) -> Iterator[SiteReport]:
        for place, site, data in self._db.execute("SELECT * FROM pages ORDER BY place"):
            page: PageFindings = pickle.loads(data)
            if not self._config.excludes(page.url):
                records = self._allowed(page.records, site)
                yield SiteReport(site, reports.FOUND, home=str(place), records=records)

    def _allowed(self, records: list[Record], site: str) -> list[Record]:
        kept = filter(None, (filtered(record, self._config) for record in records))
        mobiles = self._mobiles.get(site, ())
        return list(filter(None, (without_mobiles(record, mobiles) for record in kept)))

    def _conclude_all(self) -> Iterator[tuple[str, SiteReport]]:
        for (site,) in self._db.execute("SELECT site FROM pages GROUP BY site ORDER BY min(place)"):
            query = "SELECT findings FROM pages WHERE site = ? ORDER BY place"
            saved = (pickle.loads(data) for (data,) in self._db.execute(query, (site,)))
            # Of a page that was saved twice, the later copy counts.
            latest = {site_of(page.url) and page_key(page.url): page for page in saved}
            pages = sorted(latest.values(), key=lambda page: not _is_root(page.url))
            report = self._conclude(site, pages)
            report.crawled_at = max(page.saved_at for page in pages)
            yield pages[0].url or pages[0].name, report

    def _conclude(self, site: str, pages: list[PageFindings]) -> SiteReport:
        front = pages[0]
        if self._config.excludes(front.url):
            return SiteReport(site, reports.BLOCKED, reports.EXCLUDED)
        report = SiteReport(site, reports.NO_CONTACTS, final_url=front.url, home=site)
        if platform := known_platform(front.url):
            return replace(report, status=reports.PLATFORM, reason=f"a page on {platform}")
        if front.is_bot_wall:
            return replace(report, status=reports.BLOCKED, reason="a bot wall")
        if front.parking_reason:
            return replace(report, status=reports.PARKED, reason=front.parking_reason)
        pages = [it for it in pages if not (it.is_bot_wall or self._config.excludes(it.url))]
        if any(page.needs_javascript for page in pages):
            report.status, report.reason = reports.NEEDS_JAVASCRIPT, "the page is built by scripts"
        report.pages, report.contact_form_url = len(pages), _contact_form_url(pages)
        records = self._allowed([record for page in pages for record in page.records], site)
        hints = (filtered(hint, self._config) for page in pages for hint in page.hints)
        merged = merge_contacts(contacts_among(records), contacts_among(filter(None, hints)))
        groups = [record for record in records if isinstance(record, EntityGroup)]
        return self._config.omissions.of_report(report.with_records([*merged, *groups]))


def _is_root(url: str) -> bool:
    return bool(site_of(url)) and page_key(url).endswith(f"{host_of(url)}?#")


def _contact_form_url(pages: list[PageFindings]) -> str:
    """The first page with a form, unless that is the front page and a contact page has one."""
    urls = [page.url for page in pages if page.has_contact_form]
    for url in urls[1:] if pages[0].has_contact_form else ():
        is_linked = site_of(url) and page_key(url) in pages[0].contact_links
        if is_linked or rate_path(urlsplit(url).path)[1] == "contact":
            return url
    return urls[0] if urls else ""
