"""E-mail addresses and phone numbers, from the text and from links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from scrapy_webstruct.contacts.mentions import (
    NUMBERS,
    Mention,
    element_mention,
    start_of,
    text_mention,
)
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.parsing.tree import Element
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.emails import decode_cloudflare, emails_in_mailto, find_emails
from scrapy_webstruct.values.phones import phone_in_link

_LINK_HINT = re.compile(
    r"""=(?<=[fF\s]=)["']?\s*+"""
    r"""(?:(?i:mailto|tel|callto|fax|whatsapp|\w{0,5}&#)|[^\s"'=]{0,12}(?:wa\.me|whatsapp))"""
)
_CLOUDFLARE = re.compile("mail(?:(?<=data-cfemail)|(?<=/email)-protection#)")
_HIDDEN = re.compile(r"display\s*:\s*none|(?<![\w-])hidden(?![\w-])|displaynone", re.IGNORECASE)
_FAX_ICON = re.compile(r"(?<![a-z])(?:fax|print)", re.IGNORECASE)
_NOT_A_NUMBER = frozenset({"STREET", "ZIPCODE", "HOURS"})
_LONGEST_DISGUISE = 200


class _Overlaps:
    """Finds which of some ordered, disjoint spans overlap a range."""

    def __init__(self, spans: list[Span]) -> None:
        self.spans = spans
        self.starts = [span.start for span in spans]
        self.ends = [span.end for span in spans]

    def of(self, start: int, end: int) -> list[Span]:
        return self.spans[bisect_right(self.ends, start) : bisect_left(self.starts, end)]


def find_channels(page: Page, spans: list[Span]) -> list[Mention]:
    """Rules give the bounds and the veto; the CRF's spans add their confidence."""
    tagged = _Overlaps(spans)
    shown = sorted([*_emails(page, tagged), *_numbers(page, tagged)], key=start_of)
    starts, ends = [m.start for m in shown], [m.end for m in shown]
    mentions = shown.copy()
    for link in _links(page):
        first = bisect_right(ends, link.start)
        inside = shown[first : min(bisect_left(starts, link.end), first + 5)]
        if link.type == "EMAIL":
            twins = [mention for mention in inside if mention.value == link.value]
        else:
            twins = [mention for mention in inside if mention.type in NUMBERS]
        if twins:
            link.type = twins[0].type
            twins[0].links.append(link)
        else:
            mentions.append(link)
    return mentions


def _emails(page: Page, tagged: _Overlaps) -> Iterator[Mention]:
    unfilled = _Overlaps(sorted(set(_emails_with_filler(page)), key=lambda span: span.start))
    plain = [
        Span(e.address, e.start, e.end) for e in page.emails if not unfilled.of(e.start, e.end)
    ]
    for address, start, end, _ in plain + unfilled.spans:
        confidences = [span.confidence for span in tagged.of(start, end) if span.type == "EMAIL"]
        mention = text_mention(page, "EMAIL", start, end, max(confidences, default=0.0))
        mention.set_value(address)
        yield mention


def _emails_with_filler(page: Page) -> Iterator[Span]:
    """Addresses with hidden elements inside, put there to mislead; a span's type is its address."""
    tree = page.tree
    hidden: dict[int, list[tuple[int, int]]] = {}
    for line, text in enumerate(page.lines):
        if "@" in text and len(text) <= _LONGEST_DISGUISE:
            offset = page.line_starts[line]
            runs = range(
                bisect_right(page.run_ends, offset),
                bisect_left(page.run_starts, offset + len(text)),
            )
            for element in {page.runs.elements[run] for run in runs} if len(runs) > 1 else ():
                if tree.run_count(element) == 1 and _HIDDEN.search(tree.sources[element]):
                    hidden.setdefault(line, []).append(page.range_of(element))
    for line, ranges in hidden.items():
        offset = page.line_starts[line]
        places = range(offset, offset + len(page.lines[line]))
        # A space that only parts the filler from its neighbours goes with it.
        ranges = [(a - page.is_parted_at(a - 1), b + page.is_parted_at(b)) for a, b in ranges]
        kept = [place for place in places if not any(a <= place < b for a, b in ranges)]
        for email in find_emails("".join(page.text[place] for place in kept), page.host):
            start, end = kept[email.start], kept[email.end - 1] + 1
            if end - start > email.end - email.start:
                yield Span(email.address, start, end)


def _numbers(page: Page, tagged: _Overlaps) -> Iterator[Mention]:
    for start, end, cue in page.numbers:
        spans = tagged.of(start, end)
        if cue == "other" or (not cue and any(span.type in _NOT_A_NUMBER for span in spans)):
            continue
        best = max(
            (s for s in spans if s.type in NUMBERS), key=lambda s: s.confidence, default=None
        )
        if not cue and _has_fax_icon(page, start):
            cue = "fax"
        kinds = {"phone": ["TEL"], "fax": ["FAX"], "both": ["TEL", "FAX"]}.get(cue or "")
        for kind in kinds or [best.type if best else "TEL"]:
            mention = text_mention(page, kind, start, end, best.confidence if best else 0.0)
            mention.has_cue = bool(cue)
            yield mention


def _has_fax_icon(page: Page, start: int) -> bool:
    """Whether a tag between the previous text and this number names a fax."""
    run = bisect_right(page.run_ends, start)
    if start - page.run_starts[run] > 2:
        return False
    before = run - 1
    while before >= 0 and run - before < 4 and page.run_ends[before] - page.run_starts[before] < 2:
        before -= 1
    end = page.runs.offsets[run]
    first = page.runs.offsets[before] + len(page.runs.sources[before]) if before >= 0 else 0
    return bool(_FAX_ICON.search(page.html, max(first, end - 1000), end))


def _links(page: Page) -> Iterator[Mention]:
    sources = page.tree.sources
    hinted = [link for link in page.links if _may_be_channel(sources[link])]
    hidden = page.tree.with_source(_CLOUDFLARE)
    for element in dict.fromkeys([*hinted, *hidden]):
        for kind, text in _link_values(page, element):
            yield element_mention(page, kind, text, element, "link")


def _may_be_channel(attributes: str) -> bool:
    is_web_link = ' href="http' in attributes or ' href="/' in attributes
    if is_web_link and "wa.me" not in attributes and "whatsapp" not in attributes:
        return False
    return bool(_LINK_HINT.search(attributes))


def _link_values(page: Page, element: Element) -> list[tuple[str, str]]:
    attributes = page.tree.attributes(element)
    href = attributes.get("href", "").strip()
    code = attributes.get("data-cfemail") or href.partition("/email-protection#")[2]
    if code:
        href = f"mailto:{decode_cloudflare(code) or ''}"
    if href[:7].lower() == "mailto:":
        return [("EMAIL", address) for address in emails_in_mailto(href, page.host)]
    number = phone_in_link(href)
    return [("FAX" if href[:4].lower() == "fax:" else "TEL", number)] if number else []
