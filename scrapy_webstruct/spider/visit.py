"""The visit of one site: find its front page, read its best pages, and say how it went."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urldefrag, urlsplit

from scrapy.http import HtmlResponse, Response

from scrapy_webstruct.components.extension import WebstructExtension, header_encoding
from scrapy_webstruct.components.filtering import records_of
from scrapy_webstruct.components.pipelines import ContactPipeline
from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.inputs.targets import Target
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.outline import Outline, refresh_target
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.page_kinds import MAIN_KINDS, rate_path
from scrapy_webstruct.site.reports import KeptPage, SiteReport
from scrapy_webstruct.site.scope import page_key, section_of
from scrapy_webstruct.site.urls import variants, web_url
from scrapy_webstruct.spider.download.failures import BOT_WALL, Failure, NotFollowed, OutOfBudget
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order
from scrapy_webstruct.spider.frontier import Frontier, Link, language_entrances
from scrapy_webstruct.spider.sitemaps import sitemap_urls

if TYPE_CHECKING:
    from scrapy_webstruct.spider.download.render import Renderer

_MAX_REFRESHES = 3
_PAGES_SAVED_FOR_SITEMAP = 2


@dataclass(frozen=True)
class Tools:
    """What all visits of a crawl share."""

    extension: WebstructExtension
    pipeline: ContactPipeline
    renderer: "Renderer | None"
    keeps_pages: bool


class FetchedPage(NamedTuple):
    """``url`` differs from the response's only by a script's route, such as ``#/contact``."""

    url: str
    response: Response
    private: bool
    html: str
    outline: Outline

    @classmethod
    def of(cls, url: str, response: Response, private: bool) -> "FetchedPage":
        is_html = isinstance(response, HtmlResponse)
        html = decode_html(response.body, header_encoding(response)) if is_html else ""
        return cls(url, response, private, html, Outline(html))


class Visit:
    def __init__(self, target: Target, fetcher: Fetcher, tools: Tools) -> None:
        self._target = target
        self._fetcher = fetcher
        self._tools = tools
        self._config = tools.extension.config
        self._frontier = Frontier(target.scope)
        self._report = SiteReport(target.key, reports.NO_CONTACTS, home=target.key)
        self._private = True
        self._has_read_main_page = False
        self._front_page: KeptPage | None = None
        self._mishap: Failure | None = None

    async def run(self) -> SiteReport:
        report = self._report
        try:
            await self._read_front_page()
            await self._read_best_pages()
        except Failure as failure:
            report.final_url = report.final_url or failure.url
            self._mishap = failure
        except Exception as error:
            self._tools.extension.fail(self._target.key, error)
            self._mishap = Failure(reports.HTTP_ERROR, f"could not be read: {error!r:.200}")
        report.records = self._tools.pipeline.release(report.key, report.home)
        if self._mishap and not report.records:
            report.status, report.reason = self._mishap.status, self._mishap.reason
        elif report.records:
            report.status = reports.FOUND
        if self._front_page and not report.kept_pages:
            report.kept_pages.append(self._front_page)
        return report

    async def _read_front_page(self) -> None:
        page = await self._open()
        self._report.final_url = page.url
        scope = self._target.scope.moved_to(page.url)
        if scope is None:
            raise Failure(reports.NO_CONTACTS, "redirects to a page of the shared host itself")
        self._frontier = Frontier(scope)
        page = await self._read(page, rate_path(urlsplit(page.url).path)[1])
        for address in self._target.addresses[1:]:
            self._frontier.offer([(address, "")], page.url)
        if not self._frontier:
            for href in language_entrances(page.outline.links())[:1]:
                self._frontier.add(href, page.url, 0.3)
        if not scope.is_part_of_host and (section := section_of(page.url)):
            self._frontier.narrow_to(section)
        self._report.home = self._frontier.scope.key

    async def _open(self) -> FetchedPage:
        """Try the site's URLs in turn; those that could not be reached get further rounds."""
        failures: dict[str, Failure] = {}
        waiting = {url: address for address in self._target.addresses for url in variants(address)}
        for tries in range(1, self._fetcher.rules.retries + 2):
            answered: set[str] = set()
            for url, address in waiting.items():
                # An answer to a full URL stands. For a bare domain it may be a default host's.
                if address in answered and not address.startswith("//"):
                    continue
                try:
                    return await self._get(Order(url, private=True, reconnects=False))
                except Failure as failure:
                    failures.setdefault(url, failure)
                    if failure.status != reports.UNREACHABLE:
                        failures[url] = failure
                        answered.add(address)
                    if failure.refusal or isinstance(failure, OutOfBudget):
                        raise (failure if failure.url else _most_telling(failures)) from None
            waiting = {
                url: address
                for url, address in waiting.items()
                if url in failures and failures[url].retries >= tries
            }
            if answered or not waiting or not self._fetcher.back_off(tries):
                break
        raise _most_telling(failures)

    async def _get(self, order: Order) -> FetchedPage:
        route = urldefrag(order.url).fragment
        page = None
        for _ in range(_MAX_REFRESHES + 1):
            try:
                response, private = await self._fetcher.fetch(order)
            except Failure:
                # A full page that forwards to a dead address is still worth reading.
                if page is None or page.outline.is_short():
                    raise
                return page
            page = FetchedPage.of(
                f"{response.url}#{route}" if route else response.url, response, private
            )
            if page.outline.is_bot_wall():
                raise Failure(reports.BLOCKED, BOT_WALL, page.url, refusal=True)
            header = (response.headers.get("Refresh") or b"").decode("latin-1")
            href = refresh_target(header) or page.outline.refresh_target()
            url = urldefrag(web_url(href, page.url) or "").url if href else None
            if not url or url == response.url or not order.follows(url):
                return page
            order = order._replace(url=url, private=private)
        raise Failure(reports.HTTP_ERROR, "too many redirects", order.url)

    async def _read_best_pages(self) -> None:
        has_asked_sitemap = False
        for pages_left in range(self._config.site_pages - 1, 0, -1):
            is_stuck = not self._frontier or pages_left <= _PAGES_SAVED_FOR_SITEMAP
            has_lead = self._has_read_main_page or self._frontier.has_main_page()
            if is_stuck and not has_lead and not has_asked_sitemap:
                has_asked_sitemap = True
                await self._ask_sitemap()
            link = self._frontier.pop()
            if link is None:
                return
            try:
                page = await self._get(Order(link.url, self._private, self._frontier.accepts))
            except NotFollowed:
                continue
            except Failure as failure:
                self._note_lost_page(link, failure)
                if isinstance(failure, OutOfBudget):
                    return
            else:
                await self._read(page, link.kind)

    async def _ask_sitemap(self) -> None:
        home = self._report.final_url
        urls = await sitemap_urls(
            self._fetcher,
            self._frontier.scope,
            home,
            private=self._private,
            max_bytes=self._config.max_bytes,
        )
        self._frontier.offer(((url, "") for url in urls), home)

    async def _read(self, page: FetchedPage, kind: str) -> FetchedPage:
        self._private &= page.private
        self._frontier.mark_read(page.url)
        self._report.pages += 1
        self._has_read_main_page |= kind in MAIN_KINDS
        result = await self._extract(page)
        is_rendered = False
        is_shell = not (result and records_of(result)) and page.outline.needs_javascript()
        if is_shell and (rendered := await self._render(page)):
            page, is_rendered = rendered, True
            self._frontier.mark_read(page.url)
            result = await self._extract(page)
        if result:
            self._keep(page, result, kind)
        if page.outline.has_contact_form() and (
            not self._report.contact_form_url
            or (kind == "contact" and self._report.contact_form_url == self._report.final_url)
        ):
            self._report.contact_form_url = page.url
        base = web_url(page.outline.base, page.url) or page.url
        self._frontier.offer(page.outline.links(), base, routes=is_rendered)
        for source in page.outline.frames():
            self._frontier.add(source, base, 0.8)
        return page

    async def _extract(self, page: FetchedPage) -> Result | None:
        response = page.response
        if page.url != response.url:
            response = response.replace(url=page.url)
        with self._fetcher.clock_stopped():
            result = await self._tools.extension.extract_response(response)
        if result is None and not isinstance(response, HtmlResponse):
            self._note(Failure(reports.NO_CONTACTS, f"{page.url} is not an HTML page"))
        elif result is None and self._config.wants_url(page.url):
            self._note(Failure(reports.NO_CONTACTS, f"extraction failed on {page.url}"))
        return result

    async def _render(self, page: FetchedPage) -> FetchedPage | None:
        if self._tools.renderer is None:
            self._note(Failure(reports.NEEDS_JAVASCRIPT, "the page is built by scripts"))
            return None
        order = Order(page.url, page.private, self._frontier.scope.contains)
        try:
            response = await self._tools.renderer.render(self._fetcher, order, page.html)
        except Failure as failure:
            self._note(failure)
            return None
        moved = page_key(response.url).partition("#")[0] != page_key(page.url).partition("#")[0]
        page = FetchedPage.of(response.url if moved else page.url, response, page.private)
        if page.outline.is_blank():
            self._note(Failure(reports.NEEDS_JAVASCRIPT, "the page stays blank in the browser"))
        return page

    def _keep(self, page: FetchedPage, result: Result, kind: str) -> None:
        records = records_of(result)
        self._tools.pipeline.hold(self._report.key, records)
        if not self._tools.keeps_pages:
            return
        if records or kind in MAIN_KINDS:
            self._report.kept_pages.append(KeptPage.of(page.url, result.html, records))
        elif self._report.pages == 1:
            self._front_page = KeptPage.of(page.url, result.html, records)

    def _note_lost_page(self, link: Link, failure: Failure) -> None:
        """A site counts as failed if another try could bring the page, or its contacts are shut."""
        may_pass = failure.retries or isinstance(failure, OutOfBudget)
        is_shut = failure.status == reports.BLOCKED and link.kind in MAIN_KINDS
        status = failure.status if may_pass or is_shut else reports.NO_CONTACTS
        self._note(Failure(status, f"{link.url}: {failure.reason}"))

    def _note(self, mishap: Failure) -> None:
        """Keep the first thing that may explain an empty result; a failure outranks a remark."""
        is_graver = self._mishap and self._mishap.status == reports.NO_CONTACTS != mishap.status
        if self._mishap is None or is_graver:
            self._mishap = mishap


def _most_telling(failures: dict[str, Failure]) -> Failure:
    """An answer from the site, if there was one; else the first failure."""
    return min(failures.values(), key=lambda failure: failure.status == reports.UNREACHABLE)
