"""What a crawl needs to know of a page besides its contacts: its links, forms and walls."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from lxml import etree

_PARSER = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
# The parser would put all that follows these outside the tree.
_EARLY_END = re.compile(r"</(?:html|body)\s{0,9}>", re.IGNORECASE)
_LINKS_AT_EACH_END = 1500
_UNSEEN = frozenset(("script", "style", "noscript", "template", "title", "svg", "noframes"))
_SHORT_TEXT = 600
_NO_TEXT = 40
_OPENING_TEXT = 3000
_ZONE = re.compile(r"(?P<footer>foot)|(?P<menu>nav|menu|header)", re.IGNORECASE)
_ZONE_DEPTH = 8
_WALL_TEXT = re.compile(
    r"just a moment\.\.\.|attention required! \| cloudflare|checking your browser"
    r"|verif(?:y|ying) (?:that )?you are (?:a )?human|are you a (?:robot|human)\b"
    r"|pardon our interruption|making sure you're not a bot|ddos-guard"
    r"|enable javascript and cookies to continue|complete the (?:captcha|security check)",
    re.IGNORECASE,
)
_WALL_SOURCE = re.compile(
    r"_cf_chl_opt|cf-browser-verification|captcha-delivery\.com|px-captcha|/sgcaptcha/"
    r"|Incapsula incident|_Incapsula_Resource\?(?:CWUDNSAI|SWUDNSAI)|sucuri_cloudproxy_js"
)
_REFRESH = re.compile(r"\s*(\d{1,2})(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?['\"]?([^'\"]+)", re.I)
_LONGEST_REFRESH = 10


class Anchor(NamedTuple):
    """``zone`` is ``menu``, ``footer`` or ``body``; it is empty for a link that is on no page."""

    href: str
    label: str = ""
    zone: str = ""


class Outline:
    def __init__(self, html: str) -> None:
        self._html = html
        source = _EARLY_END.sub("", html).encode("utf-8", "replace")
        try:
            root = etree.fromstring(source, _PARSER)
        except etree.XMLSyntaxError:
            root = None
        self._root = etree.Element("html") if root is None else root

    @property
    def base(self) -> str:
        return next((each.get("href", "") for each in self._root.iter("base")), "")

    @property
    def language(self) -> str:
        return self._root.get("lang", "")[:2].lower()

    @property
    def title(self) -> str:
        return " ".join((self._root.findtext(".//title") or "")[:200].split())

    def headlines(self) -> list[str]:
        """The title and the first large headings."""
        return [self.title, *map(_label, islice(self._root.iter("h1", "h2"), 3))]

    def elements(self, *tags: str) -> Iterator[etree._Element]:
        return self._root.iter(*tags) if tags else self._root.iter(etree.Element)

    @cached_property
    def links(self) -> list[Anchor]:
        """Of a page with thousands, those of its head and its foot."""
        anchors = list(self._root.iter("a", "area"))
        del anchors[_LINKS_AT_EACH_END:-_LINKS_AT_EACH_END]
        zones: dict[etree._Element, str] = {}
        return [
            Anchor(href, _label(anchor), _zone(anchor, zones))
            for anchor in anchors
            if (href := anchor.get("href"))
        ]

    def frames(self) -> list[str]:
        """Inline frames count only where the page has little of its own."""
        tags = ("frame", "iframe") if self.is_short() else ("frame",)
        return [source for frame in self._root.iter(*tags) if (source := frame.get("src"))]

    def is_blank(self) -> bool:
        return not self.text

    def is_short(self) -> bool:
        return len(self.text) < _SHORT_TEXT

    def is_long(self) -> bool:
        return len(self.text) >= _OPENING_TEXT

    def refresh_target(self) -> str | None:
        """Where a page that only forwards sends the reader."""
        for meta in self._root.iter("meta"):
            if meta.get("http-equiv", "").lower() == "refresh":
                target = refresh_target(meta.get("content", ""))
                in_noscript = next(meta.iterancestors("noscript"), None) is not None
                if target and not in_noscript:
                    return target
        return None

    def has_contact_form(self) -> bool:
        for box in self._root.iter("textarea"):
            for form in box.iterancestors("form"):
                names = " ".join(form.get(name, "") for name in ("action", "id", "class")).lower()
                if not any(word in names for word in ("comment", "review", "search")):
                    return True
        return False

    def is_bot_wall(self) -> bool:
        if not self.is_short():
            return False
        words = f"{self.title} {self.text}"
        return bool(_WALL_TEXT.search(words) or _WALL_SOURCE.search(self._html))

    def needs_javascript(self) -> bool:
        """Scripts, and either next to no text or little text and a place for them to fill."""
        if not self.is_short():
            return False
        if next(self.programs(), None) is None:
            return False
        if len(self.text) < _NO_TEXT:
            return True
        notices = ("".join(each.itertext()) for each in self._root.iter("noscript"))
        if any("javascript" in notice.lower() for notice in notices):
            return True
        return any(self.mount_points())

    def mount_points(self) -> Iterator[str]:
        """The names of the empty elements that a script may fill."""
        for element in filter(_is_mount_point, self.elements()):
            yield f"{element.tag!s} {element.get('id', '')}"

    def programs(self) -> Iterator[etree._Element]:
        return filter(_is_program, self._root.iter("script"))

    @cached_property
    def text(self) -> str:
        """The visible text, or the opening of a long one."""
        words: list[str] = []
        length = 0
        walk = etree.iterwalk(self._root, events=("start", "end"))
        for event, element in walk:
            if event == "start" and element.tag in _UNSEEN:
                walk.skip_subtree()
            elif text := ((element.text if event == "start" else element.tail) or "").strip():
                words.append(" ".join(text[: 20 * _SHORT_TEXT].split()))
                length += len(words[-1])
                if length >= _OPENING_TEXT:
                    break
        return " ".join(words)


def refresh_target(value: str) -> str | None:
    """The address in a ``Refresh`` header or meta tag, if it is to be opened soon."""
    match = _REFRESH.match(value[:2000])
    return match[2] if match and int(match[1]) <= _LONGEST_REFRESH else None


def _label(anchor: etree._Element) -> str:
    text = ""
    # Bounded, since an unclosed link may hold the rest of the page.
    for _, element in zip(range(12), anchor.iter(etree.Element), strict=False):
        if element.tag not in ("style", "script"):
            text += f" {(element.text or element.get('alt') or '')[:400]}"
        if element is not anchor:
            text += f" {(element.tail or '')[:400]}"
    text = " ".join(text.split()) or anchor.get("aria-label") or anchor.get("title") or ""
    return text[:100]


def _zone(anchor: etree._Element, known: dict[etree._Element, str]) -> str:
    """A footer's menu counts as the footer."""
    zone = "body"
    for element in islice(anchor.iterancestors(), _ZONE_DEPTH):
        if element.tag in ("body", "main", "article"):
            break
        if element not in known:
            names = f"{element.tag!s} {element.get('id', '')} {element.get('class', '')}"
            match = _ZONE.search(names[:200])
            known[element] = (match and match.lastgroup) or ""
        if known[element] == "footer":
            return "footer"
        zone = known[element] or zone
    return zone


def _is_program(script: etree._Element) -> bool:
    kind = script.get("type", "").lower()
    return not kind or kind == "module" or "script" in kind


def _is_mount_point(element: etree._Element) -> bool:
    tag = str(element.tag)
    is_named = "-" in tag or (tag in ("div", "main", "section") and element.get("id") is not None)
    text = (element.text or "").strip().lower()
    return is_named and len(element) == 0 and (not text or text.startswith("loading"))
