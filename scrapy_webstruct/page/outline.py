"""What a crawl needs to know of a page besides its contacts: its links, forms and walls."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import islice
from typing import NamedTuple

from scrapy_webstruct.languages import words
from scrapy_webstruct.page.document import HTMLDoc
from scrapy_webstruct.page.parsing.tree import ROOT, Element
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.phrases import any_of

LONGEST_SCRIPT = 200_000

_LINKS_AT_EACH_END = 1500
_MOST_OF_A_KIND = 50
_MOST_MOUNT_POINTS = 1000
_PIECES_OF_A_LABEL = 12
_UNSEEN = ("noscript", "template", "title", "svg", "noframes")
_SHORT_TEXT = 600
_NO_TEXT = 40
_OPENING_TEXT = 3000
_ZONE = re.compile(r"(?P<footer>foot)|(?P<menu>nav|menu|header)", re.IGNORECASE)
_ZONE_DEPTH = 8
# Only what stands on a wall itself: the same vendors add other scripts to ordinary pages.
_WALL_SOURCE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|/sgcaptcha/"
    r"|Incapsula incident|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|sucuri_cloudproxy_js"
    r"|wsidchk"  # Imunify360
    r"|Your support ID is"  # F5
    r"|bm-verify|sec-if-cpt-container|/_sec/cp_challenge/|errors(?:\.|&#46;)edgesuite"  # Akamai
    r"|gokuProps|AwsWafIntegration\.checkForceRefresh"
)
_WALL_MARK = re.compile(r"ddos-guard|by imunify360|#\d{1,2}\.[0-9a-f]{6,8}\.\d{10}\.[0-9a-f]")
_REFRESH = re.compile(r"\s*(\d{1,2})(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_LONGEST_REFRESH = 10
_INCLUDE_ATTRIBUTES = (
    "w3-include-html", "include-html", "data-include", "data-include-html", "data-load",
    "data-partial", "include", "ng-include", "hx-get",
)  # fmt: skip
_MAY_INCLUDE = re.compile("include|data-load|data-partial|hx-get")


class Anchor(NamedTuple):
    """``zone`` is ``menu``, ``footer`` or ``body``; it is empty for a link that is on no page."""

    href: str
    label: str = ""
    zone: str = ""


class Frame(NamedTuple):
    """``size`` is its height and its style, as written."""

    source: str
    is_inline: bool
    is_shown: bool
    size: str


class Script(NamedTuple):
    """``text`` is cut one character after ``LONGEST_SCRIPT``."""

    source: str
    text: str


class Outline:
    """Plain values and no tree, so that a worker can send it back.

    ``text`` is the visible text, or the opening of a long one. ``mount_points`` names the empty
    elements that a script may fill, and ``includes`` what attributes ask a script to bring in.
    ``refresh`` is where a page that only forwards sends the reader.
    """

    def __init__(self, page: HTMLDoc | str) -> None:
        source = _Source(HTMLDoc(page) if isinstance(page, str) else page)
        self.base = source.first("base", "href")
        self.language = source.first("html", "lang")[:2].lower()
        self.title = source.title()
        self.headings = [source.label(each) for each in source.elements("h1", "h2")[:3]]
        self.text = source.opening_text()
        self.links = source.links()
        self.all_frames = list(islice(source.frames(), _MOST_OF_A_KIND))
        self.scripts = list(islice(source.scripts(), _MOST_OF_A_KIND))
        self.onload = source.first("body", "onload")
        self.includes = list(islice(source.includes(), _MOST_OF_A_KIND))
        self.mount_points = list(islice(source.mount_points(), _MOST_MOUNT_POINTS))
        self.has_empty_margin = any(
            map(source.is_empty, source.elements("footer", "header", "nav"))
        )
        self.refresh = next(source.refresh_targets(), None)
        self._has_contact_form = source.has_contact_form()
        self._asks_for_javascript = self.is_short() and source.asks_for_javascript()
        self._has_wall_source = self.is_short() and bool(_WALL_SOURCE.search(source.html))

    def headlines(self) -> list[str]:
        """The title and the first large headings."""
        return [self.title, *self.headings]

    def frames(self) -> list[str]:
        """Inline frames count only where the page has little of its own."""
        return [each.source for each in self.all_frames if self.is_short() or not each.is_inline]

    def is_blank(self) -> bool:
        return not self.text

    def is_short(self) -> bool:
        return len(self.text) < _SHORT_TEXT

    def is_long(self) -> bool:
        return len(self.text) >= _OPENING_TEXT

    def has_contact_form(self) -> bool:
        return self._has_contact_form

    def is_bot_wall(self) -> bool:
        # A contact form may ask whether its sender is human.
        if not self.is_short() or self._has_contact_form:
            return False
        text = fold(f"{self.title} {self.text}").replace("’", "'")
        return self._has_wall_source or bool(
            _wall_notices().search(text) or _WALL_MARK.search(text)
        )

    def needs_javascript(self) -> bool:
        """Scripts, and either next to no text or little text and a place for them to fill."""
        if not (self.is_short() and self.scripts):
            return False
        return len(self.text) < _NO_TEXT or self._asks_for_javascript or bool(self.mount_points)


def refresh_target(value: str) -> str | None:
    """The address in a ``Refresh`` header or meta tag, if it is to be opened soon."""
    match = _REFRESH.match(value[:2000])
    return match[2] if match and int(match[1]) <= _LONGEST_REFRESH else None


@cache
def _wall_notices() -> re.Pattern[str]:
    return re.compile(rf"\b{any_of(map(fold, words('bot_wall_notices')))}(?!\w)")


class _Source:
    """Reads an outline's values from a parsed page, in time that is linear in its size."""

    def __init__(self, page: HTMLDoc) -> None:
        self.html = page.html
        self._page = page
        self._tree = page.tree
        self._zones: dict[Element, str] = {}
        self._with_tag: defaultdict[str, list[Element]] = defaultdict(list)
        for element, tag in enumerate(page.tree.tags):
            self._with_tag[tag].append(element)
        self._in_noscript = self._inside(self.elements("noscript"))

    def elements(self, *tags: str) -> list[Element]:
        return sorted(element for tag in tags for element in self._with_tag.get(tag, ()))

    def first(self, tag: str, attribute: str) -> str:
        values = (self._tree.attributes(each).get(attribute) for each in self.elements(tag))
        return next(filter(None, values), "")

    def title(self) -> str:
        return next((self._page.text_of(each)[:200] for each in self.elements("title")), "")

    def opening_text(self) -> str:
        unseen = self._inside(self.elements(*_UNSEEN))
        pieces: list[str] = []
        length = 0
        for run, element in enumerate(self._page.runs.elements):
            if element not in unseen and (text := self._run_text(run, 20 * _SHORT_TEXT)):
                pieces.append(text)
                length += len(text)
                if length >= _OPENING_TEXT:
                    break
        return " ".join(pieces)

    def links(self) -> list[Anchor]:
        """Of a page with thousands, those of its head and its foot."""
        anchors = self.elements("a", "area")
        del anchors[_LINKS_AT_EACH_END:-_LINKS_AT_EACH_END]
        links = []
        for anchor in anchors:
            attributes = self._tree.attributes(anchor)
            if href := attributes.get("href"):
                names = (attributes.get(name) for name in ("alt", "aria-label", "title"))
                label = self.label(anchor) or next(filter(None, names), "")[:100]
                links.append(Anchor(href, label, self._zone(anchor)))
        return links

    def label(self, element: Element) -> str:
        """Its text and its images' texts. Bounded, as an unclosed link may hold the whole page."""
        tree = self._tree
        runs = range(tree.first_runs[element], tree.end_runs[element])[:_PIECES_OF_A_LABEL]
        pieces = [(2 * run + 1, self._run_text(run, 400)) for run in runs]
        for inner in islice(self._descendants(element), _PIECES_OF_A_LABEL):
            if tree.tags[inner] == "img":
                alt = tree.attributes(inner).get("alt", "")
                pieces.append((2 * tree.first_runs[inner], alt[:400]))
        pieces.sort(key=lambda piece: piece[0])
        return " ".join(" ".join([text for _, text in pieces]).split())[:100]

    def frames(self) -> Iterator[Frame]:
        for frame in self.elements("frame", "iframe"):
            attributes = self._tree.attributes(frame)
            if source := attributes.get("src"):
                size = f"height={attributes.get('height')} {attributes.get('style')}"
                is_inline = self._tree.tags[frame] == "iframe"
                yield Frame(source, is_inline, frame not in self._in_noscript, size[:1000])

    def scripts(self) -> Iterator[Script]:
        for script in self.elements("script"):
            attributes = self._tree.attributes(script)
            kind = attributes.get("type", "").lower()
            if not kind or kind == "module" or "script" in kind:
                start, end = self._page.raw_range(script)
                text = self.html[start : min(end, start + LONGEST_SCRIPT + 1)]
                yield Script(attributes.get("src", "")[:500], text)

    def includes(self) -> Iterator[str]:
        for element in self._tree.with_source(_MAY_INCLUDE):
            if self._tree.tags[element] in ("div", "span", "section", "footer", "header", "nav"):
                attributes = self._tree.attributes(element)
                yield from filter(None, map(attributes.get, _INCLUDE_ATTRIBUTES))

    def mount_points(self) -> Iterator[str]:
        tree = self._tree
        custom = [tag for tag in self._with_tag if "-" in tag]
        for element in filter(self._is_leaf, self.elements("div", "main", "section", *custom)):
            text = self._page.text_of(element)
            if not text or text[:7].lower() == "loading":
                name = tree.attributes(element).get("id")
                if name is not None or "-" in tree.tags[element]:
                    yield f"{tree.tags[element]} {name or ''}"[:200]

    def refresh_targets(self) -> Iterator[str]:
        for meta in self.elements("meta"):
            if "refresh" in self._tree.sources[meta].lower() and meta not in self._in_noscript:
                attributes = self._tree.attributes(meta)
                is_refresh = attributes.get("http-equiv", "").lower() == "refresh"
                if is_refresh and (target := refresh_target(attributes.get("content", ""))):
                    yield target

    def has_contact_form(self) -> bool:
        boxes = self.elements("textarea")
        forms = list(filter(self._may_be_for_contact, self.elements("form"))) if boxes else []
        return not self._inside(forms).isdisjoint(boxes)

    def asks_for_javascript(self) -> bool:
        runs = self._page.runs
        return any(
            element in self._in_noscript and "javascript" in source.lower()
            for element, source in zip(runs.elements, runs.sources, strict=True)
        )

    def is_empty(self, element: Element) -> bool:
        return self._is_leaf(element) and not self._page.text_of(element)

    def _may_be_for_contact(self, form: Element) -> bool:
        attributes = self._tree.attributes(form)
        names = " ".join(attributes.get(name, "") for name in ("action", "id", "class")).lower()
        return not any(word in names for word in ("comment", "review", "search"))

    def _is_leaf(self, element: Element) -> bool:
        return element + 1 == len(self._tree) or self._tree.parents[element + 1] != element

    def _descendants(self, element: Element) -> Iterator[Element]:
        parents = self._tree.parents
        for inner in range(element + 1, len(parents)):
            if parents[inner] < element:
                return
            yield inner

    def _inside(self, elements: list[Element]) -> set[Element]:
        """These elements, in source order, and all that they hold."""
        inside: set[Element] = set()
        for element in elements:
            if element not in inside:
                inside.update((element,), self._descendants(element))
        return inside

    def _run_text(self, run: int, longest: int) -> str:
        start, end = self._page.run_starts[run], self._page.run_ends[run]
        return self._page.text[start : min(end, start + longest)]

    def _zone(self, anchor: Element) -> str:
        """A footer's menu counts as the footer."""
        zone, element, tree = "body", anchor, self._tree
        for _ in range(_ZONE_DEPTH):
            element = tree.parents[element]
            if element == ROOT or tree.tags[element] in ("body", "main", "article"):
                break
            if element not in self._zones:
                given = tree.attributes(element)
                names = f"{tree.tags[element]} {given.get('id', '')} {given.get('class', '')}"
                match = _ZONE.search(names[:200])
                self._zones[element] = (match and match.lastgroup) or ""
            if self._zones[element] == "footer":
                return "footer"
            zone = self._zones[element] or zone
        return zone
