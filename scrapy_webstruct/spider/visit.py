"""The visit of one site: find its front page, read its best pages, and say how it went."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from heapq import nlargest
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from scrapy.http import HtmlResponse

from scrapy_webstruct.components.extension import WebstructExtension
from scrapy_webstruct.components.filtering import records_of
from scrapy_webstruct.components.pipelines import ContactPipeline
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.inputs.targets import Target
from scrapy_webstruct.page.outline import Anchor
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.page_kinds import MAIN_KINDS, rate_path
from scrapy_webstruct.site.reports import KeptPage, SiteReport
from scrapy_webstruct.site.scope import page_key, section_of
from scrapy_webstruct.site.urls import web_url
from scrapy_webstruct.spider.download.failures import (
    Failure,
    NotFollowed,
    OutOfBudget,
    WrongCertificate,
)
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order
from scrapy_webstruct.spider.download.outages import NetworkDownError
from scrapy_webstruct.spider.findings import Findings
from scrapy_webstruct.spider.front.opening import open_front_page
from scrapy_webstruct.spider.front.platforms import is_lodger
from scrapy_webstruct.spider.frontier import ENTRANCE, GUESS, OTHER, Frontier, Link, Source
from scrapy_webstruct.spider.guesses import entrances, usual_paths
from scrapy_webstruct.spider.mishaps import PART, SITEMAP, Mishaps
from scrapy_webstruct.spider.pages import FetchedPage, fetch_page, with_included_parts
from scrapy_webstruct.spider.sitemaps import sitemap_urls

if TYPE_CHECKING:
    from scrapy_webstruct.spider.download.render import Renderer

_PAGES_SAVED_FOR_SEARCH = 3
_WORTH_OF_FRAME, _WORTH_OF_ENTRANCE, _WORTH_OF_GUESS = 9.0, 1.0, 0.4
_MAX_GUESSES = 2
_MAX_SITEMAP_LINKS = 200
_URLS_A_TURN = 500


@dataclass(frozen=True)
class Tools:
    """What all visits of a crawl share. ``typed_private`` are private addresses from no list."""

    extension: WebstructExtension
    pipeline: ContactPipeline
    renderer: "Renderer | None"
    keeps_pages: bool
    typed_private: frozenset[str] = frozenset()
    link_words: Sequence[str] = ()
    show_page: Callable[[Target, FetchedPage], Awaitable[None]] | None = None


class Visit:
    def __init__(self, target: Target, fetcher: Fetcher, tools: Tools) -> None:
        self._target = target
        self._fetcher = fetcher
        self._tools = tools
        self._config = tools.extension.config
        self._findings = Findings(wants_people=not self._config.no_people)
        self._frontier = Frontier(target.scope, self._findings, tools.link_words)
        self._usual_paths: list[str] = []
        self._report = SiteReport(target.key, reports.NO_CONTACTS, home=target.key)
        self._private = True
        self._has_read_main_page = False
        self._front_page: KeptPage | None = None
        self._pages_left = self._config.site_pages - 1
        self._has_searched = False
        self._front_failure: Failure | None = None
        self._mishaps = Mishaps()

    async def run(self) -> SiteReport:
        await self.read()
        return self.conclude()

    async def read(self) -> None:
        """Called again, it goes for what a passing failure has cost."""
        try:
            if self._report.pages:
                await self._read_lost_pages()
            else:
                await self._read_front_page()
            await self._read_best_pages()
        except Failure as failure:
            self._report.final_url = self._report.final_url or failure.url
            # A copy, as the failure's frames hold pages.
            self._front_failure = Failure(failure.status, failure.reason, retries=failure.retries)
        except NetworkDownError:
            raise
        except Exception as error:
            self._tools.extension.fail(self._target.key, error)
            self._front_failure = Failure(reports.HTTP_ERROR, f"could not be read: {error!r:.200}")

    def had_passing_failure(self) -> bool:
        if self._front_failure:
            return self._front_failure.retries > 0 and not self._report.pages
        return bool(self._mishaps.passing_losses())

    def conclude(self) -> SiteReport:
        report, failure = self._report, self._front_failure
        if self._tools.pipeline.has_left_out(report.key):
            report.kept_pages, self._front_page = [], None
        report.records = self._tools.pipeline.release(report.key, report.home)
        report.status, report.reason = self._mishaps.verdict(has_records=bool(report.records))
        if failure:
            report.status = reports.FOUND if report.records else failure.status
            report.reason = failure.reason
        if self._front_page and not report.kept_pages:
            report.kept_pages.append(self._front_page)
        return report

    def _may_be_private(self, address: str) -> bool:
        return self._config.allow_private or address in self._tools.typed_private

    async def _read_front_page(self) -> None:
        self._front_failure, self._report.final_url = None, ""
        page = await open_front_page(self._target, self._fetcher, self._may_be_private)
        self._report.final_url = page.url
        scope = self._target.scope.moved_to(page.url)
        if scope is None:
            raise Failure(reports.NO_CONTACTS, "redirects to a page of the shared host itself")
        section = None if scope.is_part_of_host else section_of(page.url)
        if section and is_lodger(page.url, self._target.addresses[0]):
            scope = section
        self._frontier = Frontier(scope, self._findings, self._tools.link_words)
        page = await self._read(page, rate_path(urlsplit(page.url).path)[1])
        self._frontier.offer([Anchor(url) for url in self._target.addresses[1:]], Source(page.url))
        own_links = self._own_links(page)
        if self._findings.lacks_a_way_to_reach():
            for href in entrances(page.outline, own_links):
                self._frontier.add(href, Source(page.base, url=page.url), _WORTH_OF_ENTRANCE)
        if section:
            self._frontier.narrow_to(section)
        self._usual_paths = usual_paths(page.outline, page.url, own_links)[:_MAX_GUESSES]
        self._report.home = self._frontier.scope.key

    def _own_links(self, page: FetchedPage) -> list[Anchor]:
        """The first few links to other pages of the site."""
        base = page.base
        return [
            anchor
            for anchor in page.outline.links[:30]
            if (url := web_url(anchor.href.partition("#")[0], base)) and self._frontier.accepts(url)
        ]

    async def _read_best_pages(self) -> None:
        while self._pages_left > 0:
            best = self._frontier.best()
            is_stuck = not best or best.kind == OTHER or self._pages_left <= _PAGES_SAVED_FOR_SEARCH
            has_lead = self._has_read_main_page or self._frontier.has_main_page()
            if is_stuck and not (has_lead or self._has_searched or self._findings.is_complete()):
                await self._search_for_contact_page()
            link = self._frontier.pop()
            if link is None:
                return
            self._pages_left -= 1
            await self._follow(link)

    async def _read_lost_pages(self) -> None:
        for loss in self._mishaps.passing_losses():
            self._mishaps.forget(loss)
            if loss.link.kind == SITEMAP:
                self._pages_left = max(1, self._pages_left)
                await self._search_for_contact_page()
            elif self._frontier.accepts(loss.link.url):
                await self._follow(loss.link)

    async def _follow(self, link: Link) -> None:
        order = Order(link.url, self._private, self._frontier.accepts, referrer=link.referrer)
        try:
            await self._read(await self._fetch_in_any_scheme(order), link.kind)
        except NotFollowed:
            pass
        except Failure as failure:
            self._mishaps.note(link, failure)
            if isinstance(failure, OutOfBudget):
                self._pages_left = 0

    async def _fetch_in_any_scheme(self, order: Order) -> FetchedPage:
        try:
            return await fetch_page(self._fetcher, order)
        except WrongCertificate:
            if not order.url.startswith("https:"):
                raise
        return await fetch_page(self._fetcher, order._replace(url=f"http{order.url[5:]}"))

    def _note_failure(self, kind: str, url: str, failure: Failure) -> None:
        self._mishaps.note(Link(url, kind, 0.0, {}), failure)

    async def _search_for_contact_page(self) -> None:
        """In the sitemap, or else under the usual paths."""
        self._has_searched = True
        home, scope = self._report.final_url, self._frontier.scope
        note = partial(self._note_failure, SITEMAP)
        urls = await sitemap_urls(
            self._fetcher, scope, home, private=self._private, note_failure=note
        )
        ratings: dict[str, float] = {}
        for start in range(0, len(urls), _URLS_A_TURN):
            some = urls[start : start + _URLS_A_TURN]
            ratings |= {url: rate_path(*url.partition("?")[::2])[0] for url in some}
            await asyncio.sleep(0)  # A long sitemap must not hold up the other sites.
        best = nlargest(_MAX_SITEMAP_LINKS, filter(ratings.get, ratings), key=ratings.__getitem__)
        self._frontier.offer([Anchor(url) for url in best], Source(home))
        if not self._frontier.has_main_page():
            # A site in a folder has its pages there.
            folder = f"{scope.path}/" if scope.path else "./"
            for path in self._usual_paths:
                self._frontier.add(folder + path, Source(home), _WORTH_OF_GUESS, GUESS)

    async def _read(self, page: FetchedPage, kind: str) -> FetchedPage:
        self._private &= page.private
        self._frontier.mark_read(page.url)
        self._report.pages += 1
        self._has_read_main_page |= kind in MAIN_KINDS
        if self._report.pages == 1 or kind == ENTRANCE:
            is_own, note = self._frontier.scope.contains, partial(self._note_failure, PART)
            page = await with_included_parts(self._fetcher, page, is_own, note)
        result = self._result_of(page)
        is_rendered = False
        is_shell = not (result and records_of(result)) and page.outline.needs_javascript()
        if is_shell and kind != GUESS and (rendered := await self._render(page)):
            page, is_rendered = rendered, True
            self._frontier.mark_read(page.url)
            result = self._result_of(page)
        contacts = result.contacts if result else []
        if self._findings.add(contacts) or (result and result.groups):
            self._frontier.mark_fruitful(kind)
        if result:
            self._keep(page, result, kind)
        if page.outline.has_contact_form() and (
            not self._report.contact_form_url
            or (kind == "contact" and self._report.contact_form_url == self._report.final_url)
        ):
            self._report.contact_form_url = page.url
        source = Source(page.base, kind, contacts, page.url)
        self._frontier.offer(page.outline.links, source, routes=is_rendered)
        for frame in page.outline.frames():
            self._frontier.add(frame, source, _WORTH_OF_FRAME)
        if self._tools.show_page:
            with self._fetcher.clock_stopped():
                await self._tools.show_page(self._target, page)
        return page

    def _result_of(self, page: FetchedPage) -> Result | None:
        self._tools.extension.count(page.response, page.result, page.entity_counts)
        if not isinstance(page.response, HtmlResponse):
            self._mishaps.remark(reports.NO_CONTACTS, f"{page.url} is not an HTML page")
        return page.result

    async def _render(self, page: FetchedPage) -> FetchedPage | None:
        if self._tools.renderer is None:
            self._mishaps.remark(reports.NEEDS_JAVASCRIPT, "the page is built by scripts")
            return None
        order = Order(page.url, page.private, self._frontier.scope.contains)
        try:
            response = await self._tools.renderer.render(self._fetcher, order, page.html)
        except Failure as failure:
            self._mishaps.note_unrendered(page.url, failure)
            return None
        moved = page_key(response.url).partition("#")[0] != page_key(page.url).partition("#")[0]
        url = response.url if moved else page.url
        page = await FetchedPage.of(self._fetcher, url, response, page.private)
        if page.outline.is_blank():
            self._mishaps.remark(reports.NEEDS_JAVASCRIPT, "the page stays blank in the browser")
        return page

    def _keep(self, page: FetchedPage, result: Result, kind: str) -> None:
        records = records_of(result)
        self._tools.pipeline.hold(self._report.key, records, result.hints)
        if not self._tools.keeps_pages:
            return
        if records or result.hints or kind in MAIN_KINDS:
            self._report.kept_pages.append(KeptPage.of(page.url, result.html, records))
        elif self._report.pages == 1:
            self._front_page = KeptPage.of(page.url, result.html, records)
