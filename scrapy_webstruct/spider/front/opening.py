"""Finding a site's front page among the forms of its address, or why it has none."""

import re
from collections.abc import Callable
from urllib.parse import urlsplit

from scrapy_webstruct.inputs.targets import Target
from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site import reports
from scrapy_webstruct.site.urls import host_of, variants, web_url
from scrapy_webstruct.spider.download.failures import (
    ErrorPage,
    Failure,
    NotPublic,
    OutOfBudget,
    TimedOut,
    WrongCertificate,
)
from scrapy_webstruct.spider.download.fetcher import Fetcher, Order
from scrapy_webstruct.spider.front.parking import FOR_SALE, is_domain_market, parking_reason
from scrapy_webstruct.spider.front.platforms import known_platform, looks_like_an_entry
from scrapy_webstruct.spider.pages import FetchedPage, fetch_page
from scrapy_webstruct.spider.scripts import script_target
from scrapy_webstruct.values.sites import site_of

_MAX_FORWARDING_PAGES = 2
_TEXT_OF_A_FORWARDER = 300
_TEXT_AROUND_A_FRAME = 40
_DETAILS = re.compile(r"@|\d[\d ()./-]{6}\d")
_WHOLE_HEIGHT = re.compile(r"height\W{0,3}100(?:%|vh)")
_WIDGET = re.compile(r"embed|player|widget|/maps|/forms|googletagmanager")


async def open_front_page(
    target: Target, fetcher: Fetcher, may_be_private: Callable[[str], bool]
) -> FetchedPage:
    """A certificate for another name marks a host's default page, so that form comes last."""
    failures: dict[str, Failure] = {}
    fetcher.checks_certificates = True
    try:
        return await _open_any(target, fetcher, may_be_private, failures)
    except Failure as failure:
        misnamed = {url for url, each in failures.items() if isinstance(each, WrongCertificate)}
        if not (misnamed and _says_nothing_of_the_site(failure)):
            raise
    fetcher.checks_certificates = False
    return await _open_any(target, fetcher, may_be_private, {}, misnamed)


async def _open_any(
    target: Target,
    fetcher: Fetcher,
    may_be_private: Callable[[str], bool],
    failures: dict[str, Failure],
    only: set[str] | None = None,
) -> FetchedPage:
    """Try the site's URLs in turn; those that could not be reached get further rounds."""
    waiting = {url: address for address in target.addresses for url in variants(address)}
    waiting = {url: address for url, address in waiting.items() if only is None or url in only}
    for tries in range(1, fetcher.retries + 2):
        answered: set[str] = set()
        settled: set[str] = set()
        for url, address in waiting.items():
            if address in settled:
                continue
            try:
                return await _open(url, fetcher, may_be_private(address))
            except Failure as failure:
                failures.setdefault(url, failure)
                if isinstance(failure, WrongCertificate):
                    failures[url] = failure
                elif failure.status != reports.UNREACHABLE:
                    failures[url] = failure
                    answered.add(address)
                    if not _may_be_a_default_page(failure, address):
                        settled.add(address)
                if failure.refusal or isinstance(failure, OutOfBudget):
                    raise (failure if failure.url else _most_telling(failures)) from None
        waiting = {
            url: address
            for url, address in waiting.items()
            if url in failures and _is_worth_another_round(failures[url], tries)
        }
        if answered or not waiting or not fetcher.back_off(tries):
            break
    raise _most_telling(failures)


def _is_worth_another_round(failure: Failure, tries: int) -> bool:
    """A silent host waits for the site's last try; asking again at once only holds up others."""
    return failure.retries >= tries and not isinstance(failure, TimedOut)


async def _open(listed_url: str, fetcher: Fetcher, private: bool) -> FetchedPage:
    passed: set[str] = set()

    def is_worth_asking(url: str) -> bool:
        """Ends the visit before a platform or a domain market gets a request."""
        if name := known_platform(url):
            raise Failure(reports.PLATFORM, f"a page on {name}", url, refusal=True)
        if is_domain_market(url) and not is_domain_market(listed_url):
            raise Failure(reports.PARKED, FOR_SALE, url, refusal=True)
        return True

    def forward(page: FetchedPage) -> str | None:
        passed.add(page.url)
        url = _forwarding_frame(page) or _forwarding_script(page)
        if not url or url in passed or len(passed) > _MAX_FORWARDING_PAGES:
            return None
        return None if parking_reason(page.outline, page.html, page.url, listed_url) else url

    is_worth_asking(listed_url)
    order = Order(listed_url, private, follows=is_worth_asking, reconnects=False)
    try:
        page = await fetch_page(fetcher, order, forward)
    except ErrorPage as error:
        _check_is_not_parked(await fetcher.outline_of(error), error.html, error.url, listed_url)
        raise
    except NotPublic as failure:
        if failure.address != listed_url:
            raise
        host = urlsplit(listed_url).hostname
        reason = f"{host} is a private address, which needs --allow-private"
        raise Failure(reports.BLOCKED, reason) from None
    _check_is_not_parked(page.outline, page.html, page.url, listed_url)
    if looks_like_an_entry(page.outline, page.url, listed_url):
        raise Failure(reports.PLATFORM, f"a page on {site_of(page.url)}", page.url, refusal=True)
    return page


def _check_is_not_parked(outline: Outline, html: str, url: str, listed_url: str) -> None:
    if reason := parking_reason(outline, html, url, listed_url):
        raise Failure(reports.PARKED, reason, url)


def _may_be_a_default_page(failure: Failure, address: str) -> bool:
    """Whether another form of the address may have the site. Else an answer to a URL stands."""
    if address.startswith("//") or failure.status == reports.PARKED:
        return True
    return isinstance(failure, ErrorPage) and failure.code == 404 and urlsplit(address).path == "/"


def _says_nothing_of_the_site(failure: Failure) -> bool:
    is_missing = isinstance(failure, ErrorPage) and failure.code in (400, 404)
    return is_missing or failure.status == reports.UNREACHABLE


def _most_telling(failures: dict[str, Failure]) -> Failure:
    """An answer from the site, if there was one; else the first failure that may pass."""
    return min(
        failures.values(),
        key=lambda failure: (
            failure.status == reports.UNREACHABLE,
            failure.status != reports.PARKED,
            failure.status == reports.UNREACHABLE and not failure.retries,
        ),
    )


def _forwarding_frame(page: FetchedPage) -> str | None:
    """The page of another host that fills this one."""
    if len(page.outline.text) > _TEXT_AROUND_A_FRAME:
        return None
    urls = []
    for frame in page.outline.all_frames:
        is_alone = not page.outline.text and not page.outline.links
        fills_page = not frame.is_inline or is_alone or _WHOLE_HEIGHT.search(frame.size)
        url = web_url(frame.source, page.base)
        if url and fills_page and frame.is_shown and not _WIDGET.search(url):
            urls.append(url)
    # Hosts pad a forwarding frame with a blank one of their own.
    foreign = [url for url in urls if host_of(url) != host_of(page.url)]
    is_forwarder = len(foreign) == len(urls) or (len(urls) == 2 and "100%" in page.html)
    return foreign[0] if foreign and is_forwarder else None


def _forwarding_script(page: FetchedPage) -> str | None:
    outline = page.outline
    if len(outline.text) > _TEXT_OF_A_FORWARDER or _DETAILS.search(outline.text):
        return None
    href, is_conditional = script_target(outline) or ("", False)
    url = web_url(href, page.base) if href else None
    if url and is_conditional:
        # An application sends some readers to its login, or to a page about old browsers.
        is_more = bool(outline.mount_points) or len(outline.links) > 1
        return None if is_more or site_of(url) != site_of(page.url) else url
    return url
