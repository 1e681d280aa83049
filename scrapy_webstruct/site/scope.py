"""Which URLs belong to a site, also where many sites share one host."""

import re
from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from scrapy_webstruct.languages import words
from scrapy_webstruct.site.page_kinds import LANGUAGE_SEGMENT, PAGE_ENDING, names_a_page
from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.values.sites import is_tenant, site_of

# Hosts known to be shared, with the number of path segments that name a tenant; None for all.
_SHARED_HOSTS: dict[str, int | None] = {
    "about.me": 1,
    "etsy.com": None,
    "facebook.com": None,
    "github.com": 1,
    "instagram.com": 1,
    "linkedin.com": 2,
    "linktr.ee": 1,
    "medium.com": 1,
    "sites.google.com": 2,
    "tiktok.com": 1,
    "twitter.com": 1,
    "wixsite.com": 1,
    "x.com": 1,
    "xing.com": 2,
    "yelp.com": 2,
    "youtube.com": None,
}
_IDLE_PARAMETER = re.compile(
    r"utm_.*|mc_.*|.*clid|srsltid|_ga|_gl|ref|source|lang|language|locale|hl|phpsessid|jsessionid"
)
_DEAD_END = re.compile(r"log-?in|sign-?in|\b404\b|not-?found|\berror\b")


@dataclass(frozen=True, slots=True)
class Scope:
    """A host, or the part of it under ``path`` and with ``query``.

    ``fenced`` holds the keys of other listed sites inside that part. ``whole_domain`` lets the
    site reach over the other hosts of its registered domain.
    """

    host: str
    path: str = ""
    query: str = ""
    fenced: frozenset[str] = frozenset()
    whole_domain: bool = False

    @classmethod
    def around(cls, url: str, known_keys: Container[str] = ()) -> Self:
        """The narrowest site that has this URL as its front page or its contact page.

        New words in the language files widen some scopes; ``known_keys`` stay as they are.
        """
        parts, host = urlsplit(url), host_of(url)
        segments = _segments(parts.path)
        depth = _tenant_depth(host, segments)
        if depth:
            return cls(host, _path(segments[:depth]))
        query = urlencode(sorted(_parameters(parts.query)))
        while segments and (_is_front_page(segments[-1]) or names_a_page(segments[-1])):
            if cls(host, _path(segments), query).key in known_keys:
                break
            segments.pop()
        return cls(host, _path(segments), query)

    @property
    def key(self) -> str:
        return self.host + self.path + (f"?{self.query}" if self.query else "")

    @property
    def is_part_of_host(self) -> bool:
        return bool(self.path or self.query)

    def is_same_as(self, other: "Scope") -> bool:
        """A tenant has the same pages whether or not it may reach over its domain."""
        if is_tenant(self.host):
            other = replace(other, whole_domain=self.whole_domain)
        return self == other

    def is_on_shared_host(self) -> bool:
        return _shared_host(self.host) is not None or self.path.startswith("/~")

    def enclosing_keys(self) -> list[str]:
        """The keys of the scopes that would hold this one, itself included."""
        segments = self.path.split("/")
        keys = [self.host + "/".join(segments[: end + 1]) for end in range(len(segments))]
        return [*keys, self.key] if self.query else keys

    def contains(self, url: str) -> bool:
        host = host_of(url)
        if host != self.host:
            if not self.whole_domain or _shared_host(host):
                return False
            return host.endswith(f".{self.host}") or site_of(url) == site_of(self.host)
        parts = urlsplit(url)
        if not f"{_path(_segments(parts.path))}/".startswith(f"{self.path}/"):
            return False
        if self.query and not set(parse_qsl(self.query)) <= _parameters(parts.query):
            return False
        return not self.fenced or self.fenced.isdisjoint(Scope.around(url).enclosing_keys())

    def moved_to(self, url: str) -> "Scope | None":
        """The site after its start URL redirected; None if that led to the host's own pages."""
        there = Scope.around(url)
        if there.host == self.host and self.contains(url):
            return self
        if self.is_part_of_host:
            is_above = there.key in self.enclosing_keys()
            if is_above or (there.host == self.host and _DEAD_END.search(there.path)):
                return None
            return replace(there, whole_domain=not there.is_part_of_host)
        if there.is_on_shared_host():
            return there if there.is_part_of_host else None
        if there.host == self.host:
            return replace(self, fenced=self.fenced.difference(there.enclosing_keys()))
        has_new_domain = site_of(url) != site_of(self.host)
        return Scope(there.host, whole_domain=self.whole_domain or has_new_domain)


def section_of(url: str) -> Scope | None:
    """The part of a host that a deep start URL points to, unless it is just a language."""
    scope = Scope(host_of(url), Scope.around(url).path)
    names = [name for name in scope.path.split("/") if name]
    return None if all(LANGUAGE_SEGMENT.fullmatch(name) for name in names) else scope


def shared_host_key(url: str) -> str | None:
    """The tenant that a page on a well-known shared host belongs to."""
    try:
        if "~" not in unquote(url) and _shared_host(host_of(url)) is None:
            return None
        scope = Scope.around(url)
    except ValueError:
        return None
    return scope.key if scope.is_on_shared_host() else None


def page_key(url: str) -> str:
    """Equal for URLs that will give the same page."""
    parts = urlsplit(url)
    path = re.sub(r"/(?:index\.\w+)?$", "", parts.path)
    pairs = sorted(_parameters(parts.query, keep_blank=True))
    return f"{host_of(url)}{path}?{urlencode(pairs)}#{parts.fragment}"


def _is_front_page(segment: str) -> bool:
    return segment in words("front_pages") or segment in words("index_pages")


def _segments(path: str) -> list[str]:
    return [name for name in PAGE_ENDING.sub("", unquote(path).lower()).split("/") if name]


def _path(segments: list[str]) -> str:
    return "".join(f"/{name}" for name in segments)


def _parameters(query: str, keep_blank: bool = False) -> set[tuple[str, str]]:
    pairs = parse_qsl(query, keep_blank_values=keep_blank) if query else []
    return {pair for pair in pairs if not _IDLE_PARAMETER.fullmatch(pair[0].lower())}


def _shared_host(host: str) -> str | None:
    names = (host, host.partition(".")[2])
    return next((name for name in names if name in _SHARED_HOSTS), None)


def _tenant_depth(host: str, segments: list[str]) -> int | None:
    if segments and segments[0].startswith("~"):
        return 1
    if host == "sites.google.com" and segments[:1] == ["a"]:
        return 3
    return _SHARED_HOSTS.get(_shared_host(host) or "")
