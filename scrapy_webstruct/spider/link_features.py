"""What a link shows of the page behind it, as named features.

Most features name a class of words and not a word, so a word that is added to a language file
counts without new weights.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from scrapy_webstruct.languages import words
from scrapy_webstruct.page.outline import Anchor
from scrapy_webstruct.site.page_kinds import (
    PAGE_ENDING,
    WORTH,
    folded_words,
    rate_label,
    rate_path,
    words_of,
)
from scrapy_webstruct.site.urls import host_of

STEM_PREFIX = "stem:"
_STEM_LENGTH = 6
_MOST_WORDS = 6
_ANY_LANGUAGE = re.compile(r"[a-z]{2}(?:[-_][a-z]{2})?", re.IGNORECASE)
_NO_PAGE = ("#", "mailto:", "tel:", "javascript:")


class LinkText(NamedTuple):
    """``segments`` are the path's, without a language, an index page or a file's ending."""

    label: str
    segments: list[str]
    query: str
    language: str
    zone: str

    @classmethod
    def of(cls, anchor: Anchor, url: str) -> "LinkText":
        parts = urlsplit(url)
        path = (parts.fragment.lstrip("!") or parts.path).partition("?")[0]
        names = [PAGE_ENDING.sub("", unquote(name[:100])) for name in path.split("/") if name]
        if names and names[-1].lower() in words("index_pages"):
            names.pop()
        language = names.pop(0)[:2] if names and _ANY_LANGUAGE.fullmatch(names[0]) else ""
        return cls(anchor.label, names, parts.query, language.lower(), anchor.zone)

    @property
    def slug(self) -> str:
        return self.segments[-1] if self.segments else ""

    def ratings(self) -> tuple[tuple[float, str], tuple[float, str]]:
        """The worth and kind that the word lists give to the label, and to the path."""
        return rate_label(self.label), rate_path("/".join(self.segments), self.query)


def layout_features(anchors: Sequence[Anchor], url: str) -> dict[str, set[str]]:
    """By ``href``, where a page has each of its own links. Contacts tend to end a menu."""
    host = host_of(url)
    zones = defaultdict(set)
    for href, _, zone in anchors:
        if zone and not href.startswith(_NO_PAGE) and ("//" not in href or host in href):
            zones[href].add(zone)
    menu = [href for href in zones if "menu" in zones[href]]
    size = "few" if len(zones) < 9 else "some" if len(zones) < 25 else "many"
    found = {
        href: {f"links:{size}", *(f"zone:{zone}" for zone in its_zones)}
        for href, its_zones in zones.items()
    }
    for place, href in zip(("last", "last_but_one", "late", "late"), menu[::-1], strict=False):
        found[href].add(f"in_menu:{place}")
    return found


def link_features(link: LinkText) -> set[str]:
    found = {
        "bias",
        f"depth:{min(len(link.segments), 3)}",
        *_text_features(link.label),
        *_text_features(link.slug),
    }
    if len(link.label.split()) > 3:
        found.add("long_label")
    for place, (worth, kind) in zip(("label", "path"), link.ratings(), strict=True):
        if kind:
            found |= {f"kind:{kind}", f"{place}:{kind}"}
            if worth > 0.88 * WORTH[kind]:
                found.add(f"exactly:{kind}")
    if len(words_of(link.slug)) > 3:
        found.add("long_slug")
    if link.query:
        found.add("query")
    if any(map(str.isdigit, "".join(link.segments))):
        found.add("digits")
    for folder in link.segments[:-1][-3:]:
        if kind := rate_label(folder)[1]:
            found.add(f"folder:{kind}")
        if "aside" in _text_features(folder):
            found.add("folder:aside")
    return found


@lru_cache(maxsize=20_000)
def _text_features(text: str) -> tuple[str, ...]:
    return tuple(_describe(text))


def _describe(text: str) -> Iterator[str]:
    folded = words_of(text)[:_MOST_WORDS]
    phrases = {*folded, *map(" ".join, pairwise(folded))}
    for name, key in (("privacy", "privacy_links"), ("aside", "aside_links"), ("our", "our_words")):
        if not phrases.isdisjoint(folded_words(key)):
            yield name
    if len(folded) <= 4:
        yield from (STEM_PREFIX + word[:_STEM_LENGTH] for word in folded if len(word) > 2)
