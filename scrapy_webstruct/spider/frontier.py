"""The pages of one site that are still worth reading, best first."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.page.outline import Anchor
from scrapy_webstruct.site.page_kinds import MAIN_KINDS, words_of
from scrapy_webstruct.site.scope import Scope, page_key
from scrapy_webstruct.site.urls import MAX_URL_LENGTH, web_url
from scrapy_webstruct.spider.findings import Findings
from scrapy_webstruct.spider.link_features import LinkText, layout_features, link_features
from scrapy_webstruct.spider.link_scorer import bundled_link_weights, chances

# Kinds of link besides those that the language files name.
ENTRANCE = "entrance"  # a frame, or the way in from a splash page
GUESS = "guess"  # a usual path, to which nothing links
PROFILE = "profile"  # one person of a list
BRANCH = "branch"  # one place of a list
PRIVACY = "privacy"
WANTED = "wanted"  # named by one of the user's own link words
OTHER = "other"

_PROMISING = 0.12
# A link that the word lists name is worth at least this share of their rating.
_SHARE_OF_RATING = 0.4
_RATING_OF_A_NAME = 0.45  # below this, a listed word is only part of a link's name
_HEAD_START = 8  # of the first contact page and imprint, so that a small page limit has them
_WORTH_OF_MEMBER = 0.3
_WORTH_OF_WANTED = 2.0
# Each page read of a kind makes the next worth less, so fifty branches leave room for the rest.
_AFTER_A_PAGE, _AFTER_A_BARREN_PAGE = 0.75, 0.5
_IN_ANOTHER_LANGUAGE = 0.3
_MAX_LINKS = 500
_NEVER_DROPPED = (*MAIN_KINDS, "team", GUESS, WANTED)
_NOT_A_PAGE = re.compile(
    r"\.(?:pdf|jpe?g|png|gif|webp|avif|svg|ico|tiff?|mp[34]|mov|avi|webm|zip|rar|7z|gz|exe|dmg|apk"
    r"|docx?|xlsx?|pptx?|od[tsp]|rtf|csv|vcf|ics|css|js|json|xml|rss)$"
    r"|/(?:feed|wp-json|wp-admin|cdn-cgi)(?:/|$)|/wp-login\.php",
    re.IGNORECASE,
)
# News, references and partners bring strangers.
_ASIDE = {"aside", "folder:aside"}
# A link that no word list names must not be one that does something.
_ACTION = re.compile(r"cart\b|log-?(?:in|out|off)|sign-?(?:in|out)|delete|subscribe|action=", re.I)
_HOST_PART = re.compile(r"^(?:https?:)?//[^/]*", re.IGNORECASE)


class Link(NamedTuple):
    """``floor`` is its worth whatever the row lacks; ``chances`` are by need."""

    url: str
    kind: str
    floor: float
    chances: dict[str, float]
    language: str = ""
    referrer: str = ""


class Source(NamedTuple):
    """The page that links stand on. ``base`` is the URL that they are relative to."""

    base: str
    kind: str = ""
    contacts: Sequence[Contact] = ()
    url: str = ""


class Frontier:
    def __init__(self, scope: Scope, findings: Findings, link_words: Sequence[str] = ()) -> None:
        self.scope = scope
        self._link_words = [f" {' '.join(words)}" for words in map(words_of, link_words) if words]
        self._findings = findings
        self._waiting: dict[str, Link] = {}
        self._offered: set[tuple[str, str]] = set()
        self._known: set[str] = set()
        self._taken: set[str] = set()
        self._read: set[str] = set()
        self._taken_of_kind: Counter[str] = Counter()
        self._fruitful_of_kind: Counter[str] = Counter()
        self._language: str | None = None
        self._language_of_kind: dict[str, str] = {}

    def offer(self, anchors: Sequence[Anchor], source: Source, *, routes: bool = False) -> None:
        """Rate the links of one page. ``routes`` keeps a script's ``#/contact``."""
        if self._language is None:
            self._language = LinkText.of(Anchor(""), source.base).language
        layout = layout_features(anchors, source.base)
        links = []
        for anchor in anchors:
            url = self._new_url(anchor, source.base, routes)
            if url and (key := page_key(url)) not in self._taken:
                links.append((key, url, LinkText.of(anchor, url), layout.get(anchor.href, set())))
        members = _members([(key, text) for key, _, text, _ in links], source, self._known)
        for key, url, text, placing in links:
            self._known.add(key)
            link = _rated(url, text, placing, members.get(key))
            if self._is_wanted(url, text) and not (link and link.kind in MAIN_KINDS):
                link = Link(url, WANTED, _WORTH_OF_WANTED, {})
            if link:
                self._put(key, link._replace(referrer=source.url))

    def add(self, href: str, source: Source, worth: float, kind: str = ENTRANCE) -> None:
        url = web_url(href, source.base)
        if url and self.scope.contains(url) and page_key(url) not in self._taken:
            self._put(page_key(url), Link(url, kind, worth, {}, referrer=source.url))

    def narrow_to(self, section: Scope) -> None:
        """Stay in a section of the host if it has a contact page of its own."""
        inside = {key: link for key, link in self._waiting.items() if section.contains(link.url)}
        if any(link.kind in MAIN_KINDS for link in inside.values()):
            self._waiting = inside
            self.scope = Scope(section.host, section.path, fenced=self.scope.fenced)

    def best(self) -> Link | None:
        """None if nothing promising is left."""
        worths = self._findings.worths()
        link = max(self._waiting.values(), key=lambda each: self._worth(each, worths), default=None)
        return link if link and self._worth(link, worths) >= _PROMISING else None

    def pop(self) -> Link | None:
        if link := self.best():
            self._taken.add(page_key(link.url))
            del self._waiting[page_key(link.url)]
            self._taken_of_kind[link.kind] += 1
            self._language_of_kind.setdefault(link.kind, link.language)
        return link

    def mark_read(self, url: str) -> None:
        key = page_key(url)
        self._read.add(key)
        self._taken.add(key)
        self._waiting.pop(key, None)

    def mark_fruitful(self, kind: str) -> None:
        """The last page of this kind told something new."""
        self._fruitful_of_kind[kind] += 1

    def accepts(self, url: str) -> bool:
        """Whether a redirect to it is worth following."""
        return self.scope.contains(url) and page_key(url) not in self._read

    def has_main_page(self) -> bool:
        return any(link.kind in MAIN_KINDS for link in self._waiting.values())

    def _is_wanted(self, url: str, text: LinkText) -> bool:
        if not self._link_words or _ACTION.search(_HOST_PART.sub("", url)):
            return False
        spelt = " ".join(["", *words_of(text.label), "|", *words_of(text.slug)])
        return any(phrase in spelt for phrase in self._link_words)

    def _new_url(self, anchor: Anchor, base: str, routes: bool) -> str | None:
        href = anchor.href.strip()[: MAX_URL_LENGTH + 1]
        address, _, fragment = href.partition("#")
        is_route = routes and fragment.startswith(("/", "!"))
        path = _HOST_PART.sub("", address).partition("?")[0]
        if not (address or is_route) or _NOT_A_PAGE.search(path):
            return None
        # A site's menu is on every page, and is rated once.
        if href.startswith(("/", "http")):
            if (href, anchor.label) in self._offered:
                return None
            self._offered.add((href, anchor.label))
        url = web_url(href if is_route else address, base)
        return url if url and self.scope.contains(url) else None

    def _put(self, key: str, link: Link) -> None:
        known = self._waiting.get(key)
        if known is None and len(self._waiting) >= _MAX_LINKS and link.kind not in _NEVER_DROPPED:
            return
        if (known is None or _promise(known) < _promise(link)) and _promise(link) >= _PROMISING:
            self._waiting[key] = link

    def _worth(self, link: Link, worths: dict[str, float]) -> float:
        kind, is_lacking = link.kind, self._findings.lacks_a_way_to_reach()
        taken = self._taken_of_kind[kind]
        is_translation = link.language != self._language_of_kind.get(kind, link.language)
        if (is_translation or kind in (GUESS, PRIVACY)) and not is_lacking:
            return 0.0
        if kind in (PROFILE, "team") and not (self._findings.wants_people or is_lacking):
            return 0.0
        worth = link.floor + sum(worths[need] * chance for need, chance in link.chances.items())
        if kind in MAIN_KINDS and is_lacking and not taken:
            worth += _HEAD_START * link.floor
        if kind == PRIVACY:
            # The small print names outsiders, so it comes last, and once.
            is_covered = taken or self._fruitful_of_kind["imprint"]
            return 0.0 if is_covered else min(worth, _PROMISING + worth / 100)
        if link.language not in ("", self._language) or is_translation:
            worth *= _IN_ANOTHER_LANGUAGE
        if kind in (OTHER, WANTED) or (kind in MAIN_KINDS and is_lacking):
            return worth * _AFTER_A_PAGE**taken
        if kind not in (PROFILE, BRANCH):
            worth *= _AFTER_A_PAGE**taken
        return worth * _AFTER_A_BARREN_PAGE ** max(0, taken - self._fruitful_of_kind[kind])


def _promise(link: Link) -> float:
    """The most that it can be worth."""
    return link.floor + sum(link.chances.values())


def _rated(url: str, text: LinkText, placing: set[str], member_kind: str | None) -> Link | None:
    features = link_features(text) | placing
    rating, kind = max(text.ratings())
    floor = _SHARE_OF_RATING * rating
    if "privacy" in features and rating < _RATING_OF_A_NAME:
        floor, kind = 0.0, PRIVACY
    elif not kind and (features & _ASIDE or _ACTION.search(_HOST_PART.sub("", url))):
        return None
    elif member_kind and rating < _RATING_OF_A_NAME:
        # Its folder of two letters, such as /dr/, is no language.
        floor, kind, text = _WORTH_OF_MEMBER, member_kind, text._replace(language="")
    elif "folder:aside" in features:
        floor /= 3
    return Link(url, kind or OTHER, floor, chances(features, bundled_link_weights()), text.language)


def _members(links: list[tuple[str, LinkText]], source: Source, known: set[str]) -> dict[str, str]:
    """By key, the links that lead to one of the people or places that their page lists."""
    names = [set(words_of(each.person)) for each in source.contacts[:200] if each.person]
    members = {}
    if source.kind in ("team", "location", "contact") or len(names) > 1:
        kind = PROFILE if source.kind == "team" or len(names) > 1 else BRANCH
        here = LinkText.of(Anchor(""), source.base).segments
        # The entries of a list are in no menu, and earlier pages did not link to them.
        new = {key: text for key, text in links if text.zone == "body" and key not in known}
        siblings = Counter(tuple(text.segments[:-1]) for text in new.values())
        for key, text in new.items():
            folder = text.segments[:-1]
            is_below = bool(here) and folder[: len(here)] == here
            has_siblings = siblings[tuple(folder)] > 1 and source.kind in ("team", "location")
            if is_below or has_siblings:
                members[key] = kind
    for key, text in links if names else ():
        spelt = set(words_of(f"{text.label} {text.slug}"))
        if len(spelt) < 9 and any(len(name & spelt) > 1 for name in names):
            members[key] = PROFILE
    return members
