"""The pages of one site that are still worth reading, best first."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from scrapy_webstruct.site.page_kinds import LANGUAGE_SEGMENT, MAIN_KINDS, rate_label, rate_path
from scrapy_webstruct.site.scope import Scope, page_key
from scrapy_webstruct.site.urls import MAX_URL_LENGTH, web_url

# Each page read of a kind makes the next one worth less, so fifty branches leave room for the rest.
_REPEAT_FACTOR = 0.55
_MAX_LINKS = 500
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|jpe?g|png|gif|webp|avif|svg|ico|tiff?|mp[34]|mov|avi|webm|zip|rar|7z|gz|exe|dmg|apk"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|vcf|ics|css|js|json|xml|rss)$|/(?:feed|wp-json)(?:/|$)",
    re.IGNORECASE,
)
_HOST_PART = re.compile(r"^(?:https?:)?//[^/]*", re.IGNORECASE)
_ENTRANCE = "entrance"


class Link(NamedTuple):
    url: str
    worth: float
    kind: str


class Frontier:
    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        self._waiting: dict[str, Link] = {}
        self._taken: set[str] = set()
        self._read: set[str] = set()
        self._taken_of_kind: Counter[str] = Counter()

    def offer(self, links: Iterable[tuple[str, str]], base: str, *, routes: bool = False) -> None:
        """Take the promising ones of (href, label). ``routes`` keeps a script's ``#/contact``."""
        for href, label in links:
            address, _, fragment = href.strip()[: MAX_URL_LENGTH + 1].partition("#")
            is_route = routes and fragment.startswith(("/", "!"))
            path, _, query = _HOST_PART.sub("", address).partition("?")
            if not (address or is_route) or _NOT_A_PAGE.search(path):
                continue
            worth, kind = _rate(label, fragment if is_route else path, query)
            if worth:
                self.add(href if is_route else address, base, worth, kind)

    def add(self, href: str, base: str, worth: float, kind: str = _ENTRANCE) -> None:
        if len(self._waiting) >= _MAX_LINKS and kind not in MAIN_KINDS:
            return
        url = web_url(href, base)
        if url is None or not self.scope.contains(url):
            return
        key = page_key(url)
        known = self._waiting.get(key)
        if key not in self._taken and (known is None or known.worth < worth):
            self._waiting[key] = Link(url, worth, kind)

    def narrow_to(self, section: Scope) -> None:
        """Stay in a section of the host if it has a contact page of its own."""
        inside = {key: link for key, link in self._waiting.items() if section.contains(link.url)}
        if any(link.kind in MAIN_KINDS for link in inside.values()):
            self._waiting = inside
            self.scope = Scope(section.host, section.path, fenced=self.scope.fenced)

    def pop(self) -> Link | None:
        if not self._waiting:
            return None
        key = max(self._waiting, key=lambda key: self._worth_now(self._waiting[key]))
        link = self._waiting.pop(key)
        self._taken.add(key)
        self._taken_of_kind[link.kind] += 1
        return link

    def mark_read(self, url: str) -> None:
        key = page_key(url)
        self._read.add(key)
        self._taken.add(key)
        self._waiting.pop(key, None)

    def accepts(self, url: str) -> bool:
        """Whether a redirect to it is worth following."""
        return self.scope.contains(url) and page_key(url) not in self._read

    def has_main_page(self) -> bool:
        return any(link.kind in MAIN_KINDS for link in self._waiting.values())

    def __bool__(self) -> bool:
        return bool(self._waiting)

    def _worth_now(self, link: Link) -> float:
        return link.worth * _REPEAT_FACTOR ** self._taken_of_kind[link.kind]


def _rate(label: str, path: str, query: str) -> tuple[float, str]:
    by_label, by_path = rate_label(label), rate_path(path, query)
    worth, kind = max(by_label, by_path)
    return worth + 0.1 * min(by_label[0], by_path[0]), kind


def language_entrances(links: Iterable[tuple[str, str]]) -> list[str]:
    """The links of a splash page that only asks for a language."""
    return [
        href
        for href, _ in links
        if LANGUAGE_SEGMENT.fullmatch(
            re.sub(r"/index\.\w+$", "", _HOST_PART.sub("", href)).strip("/")
        )
    ]
