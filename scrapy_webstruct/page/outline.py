"""What a crawl needs to know of a page besides its contacts: its links, forms and walls."""

import re
from collections.abc import Iterator
from functools import cached_property

from lxml import etree

_PARSER = etree.HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True)
# The parser would put all that follows these outside the tree.
_EARLY_END = re.compile(r"</(?:html|body)\s{0,9}>", re.IGNORECASE)
_LINKS_AT_EACH_END = 1500
_UNSEEN = frozenset(("script", "style", "noscript", "template", "title", "svg"))
_SHORT_TEXT = 600
_NO_TEXT = 40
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

    def links(self) -> Iterator[tuple[str, str]]:
        """(href, label); of a page with thousands, those of its head and its foot."""
        anchors = list(self._root.iter("a", "area"))
        del anchors[_LINKS_AT_EACH_END:-_LINKS_AT_EACH_END]
        for anchor in anchors:
            if href := anchor.get("href"):
                yield href, _label(anchor)

    def frames(self) -> list[str]:
        """Inline frames count only where the page has little of its own."""
        tags = ("frame", "iframe") if self.is_short() else ("frame",)
        return [source for frame in self._root.iter(*tags) if (source := frame.get("src"))]

    def is_blank(self) -> bool:
        return not self._text

    def is_short(self) -> bool:
        return len(self._text) < _SHORT_TEXT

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
        title = self._root.findtext(".//title") or ""
        words = f"{title[:200]} {self._text}"
        return bool(_WALL_TEXT.search(words) or _WALL_SOURCE.search(self._html))

    def needs_javascript(self) -> bool:
        """Scripts, and either next to no text or little text and a place for them to fill."""
        if not self.is_short():
            return False
        if not any(map(_is_program, self._root.iter("script"))):
            return False
        if len(self._text) < _NO_TEXT:
            return True
        notices = ("".join(each.itertext()) for each in self._root.iter("noscript"))
        if any("javascript" in notice.lower() for notice in notices):
            return True
        return any(map(_is_mount_point, self._root.iter(etree.Element)))

    @cached_property
    def _text(self) -> str:
        """The visible text, as far as needed to tell whether it is short."""
        words: list[str] = []
        length = 0
        walk = etree.iterwalk(self._root, events=("start", "end"))
        for event, element in walk:
            if event == "start" and element.tag in _UNSEEN:
                walk.skip_subtree()
            elif text := ((element.text if event == "start" else element.tail) or "").strip():
                words.append(" ".join(text[: 20 * _SHORT_TEXT].split()))
                length += len(words[-1])
                if length >= _SHORT_TEXT:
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


def _is_program(script: etree._Element) -> bool:
    kind = script.get("type", "").lower()
    return not kind or kind == "module" or "script" in kind


def _is_mount_point(element: etree._Element) -> bool:
    tag = str(element.tag)
    is_named = "-" in tag or (tag in ("div", "main", "section") and element.get("id") is not None)
    text = (element.text or "").strip().lower()
    return is_named and len(element) == 0 and (not text or text.startswith("loading"))
