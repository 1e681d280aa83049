"""Telling a page that stands in for a site: a sale offer, a suspension notice, a placeholder."""

import re
from functools import cache

from scrapy_webstruct.languages import words
from scrapy_webstruct.page.outline import Outline
from scrapy_webstruct.site.page_kinds import words_of
from scrapy_webstruct.site.urls import host_of, web_url
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.phrases import any_of
from scrapy_webstruct.values.sites import site_of

FOR_SALE = "the domain is for sale or has expired"
SUSPENDED = "the account is suspended"
PLACEHOLDER = "a host's or server's placeholder"

_NOTICES = {
    FOR_SALE: "for_sale_notices",
    SUSPENDED: "suspension_notices",
    PLACEHOLDER: "placeholder_notices",
}
_MARKETS = """
afternic.com atom.com bodis.com brandbucket.com buydomains.com dan.com domainmarket.com dovendi.com
efty.com elitedomains.de aftermarket.pl hugedomains.com parkingcrew.net sav.com sedo.com sedo.de
sedoparking.com squadhelp.com undeveloped.com godaddy.com
"""
_PARKING_SOURCE = re.compile(
    r"sedoparking\.com|parkingcrew\.net|parking-lander|parklogic\.com|window\.park\s?="
    r"|/adsense/domains/caf\.js|location\.href\s?=\s?[\"']/lander\b"
)
_OWN_NAME = "owndomain"
_HOSTS_MAILBOXES = ("webmaster", "postmaster", "hostmaster", "root")
_LINKS_OF_A_REAL_SITE = 5


def is_domain_market(url: str) -> bool:
    return site_of(url) in _MARKETS.split()


def parking_reason(outline: Outline, html: str, url: str, listed_url: str) -> str | None:
    """Why the front page at ``url`` is not the site that was listed as ``listed_url``."""
    if outline.is_short() and _PARKING_SOURCE.search(html):
        return FOR_SALE
    host = host_of(listed_url).partition(":")[0]
    headlines = [_plain(line, host) for line in outline.headlines()]
    text = _plain(outline.text, host)
    in_headline = _notice(" | ".join(headlines)) or _placeholder_title(headlines)
    whole = " | ".join([*headlines, text])
    if any(_OWN_NAME in notice for notice in _phrases(_NOTICES[FOR_SALE]).findall(whole)):
        return FOR_SALE
    reason = in_headline or (None if outline.is_long() else _notice(text) or _hosts_promise(whole))
    if reason is None or _has_own_mailbox(html, host):
        return None
    # A market's page about the domain has the market's menu.
    is_at_home = site_of(url) == site_of(listed_url)
    if (is_at_home or not in_headline) and _own_links(outline, url) >= _LINKS_OF_A_REAL_SITE:
        return None
    name = "".join(words_of((site_of(listed_url) or "").partition(".")[0]))
    is_named = len(name) > 3 and name in whole.replace(" ", "")
    return None if is_named and not in_headline else reason


def _plain(text: str, host: str) -> str:
    if host in (text := fold(text)):  # or every site would compile a pattern
        text = re.sub(rf"(?<![\w.-])(?:www\.)?{re.escape(host)}\b", f" {_OWN_NAME} ", text)
    return " ".join(words_of(text))


@cache
def _phrases(key: str) -> re.Pattern[str]:
    phrases = (" ".join(words_of(each.replace("{domain}", _OWN_NAME))) for each in words(key))
    return re.compile(rf"\b{any_of(phrases)}\b")


def _notice(text: str) -> str | None:
    # "The domain firm.test is parked" says the same as "The domain is parked".
    text = text.replace(f" {_OWN_NAME} ", " ")
    return next((reason for reason, key in _NOTICES.items() if _phrases(key).search(text)), None)


def _placeholder_title(headlines: list[str]) -> str | None:
    titles = _phrases("placeholder_titles")
    return PLACEHOLDER if any(map(titles.fullmatch, headlines[:2])) else None


def _hosts_promise(text: str) -> str | None:
    """A firm's own "coming soon" does not speak of domains and control panels."""
    is_hosts = _phrases("soon_notices").search(text) and _phrases("hosting_words").search(text)
    return PLACEHOLDER if is_hosts else None


def _has_own_mailbox(html: str, host: str) -> bool:
    before = html.lower().split(f"@{host}")[:-1]
    return any(not text.endswith(_HOSTS_MAILBOXES) for text in before)


def _own_links(outline: Outline, url: str) -> int:
    targets = (web_url(anchor.href.partition("#")[0], url) for anchor in outline.links[:200])
    return len(
        {each for each in targets if each and "?" not in each and host_of(each) == host_of(url)}
    )
