"""E-mail addresses and phone numbers, from the text and from links."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from scrapy_webstruct.contacts.candidates.cloaks import HIDDEN, cloaked_links, reversed_emails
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
from scrapy_webstruct.values.emails import emails_in_mailto, find_emails, is_of_host
from scrapy_webstruct.values.phones import dialled_digits, is_placeholder_number, phone_in_link

_LINK_HINT = re.compile(
    r"""=(?<=[fF\s]=)["']?\s*+"""
    r"""(?:(?i:mailto|tel|callto|fax|whatsapp|\w{0,5}&#)|[^\s"'=]{0,12}(?:wa\.me|whatsapp))"""
)
_FAX_ICON = re.compile(r"(?<![a-z])(?:fax|print)", re.IGNORECASE)
_NOT_A_NUMBER = frozenset({"STREET", "ZIPCODE", "HOURS"})
_LONGEST_DISGUISE = 200
_LOCAL_DIGITS = 6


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
    links = _links(page)
    by_place: dict[tuple[int, int, str], list[Mention]] = {}
    for link in links:
        by_place.setdefault((link.start, link.end, link.type), []).append(link)
    alone: list[Mention] = []
    belied: set[str] = set()
    for (start, end, kind), targets in by_place.items():
        first = bisect_right(ends, start)
        inside = shown[first : min(bisect_left(starts, end), first + 5)]
        inside = [m for m in inside if (m.type == "EMAIL") == (kind == "EMAIL")]
        twins = [next((m for m in inside if _are_one(m, link)), None) for link in targets]
        if inside and not any(twins):
            # The text was changed and the link forgotten. The site's own mailboxes stay real.
            belied.update(link.key for link in targets if not is_of_host(link.value, page.host))
            continue
        for link, twin in zip(targets, twins, strict=True):
            if twin:
                link.type = twin.type
                twin.links.append(link)
            else:
                alone.append(link)
    belied -= {link.key for mention in shown for link in mention.links}
    return shown + [link for link in alone if link.key not in belied]


def _are_one(shown: Mention, link: Mention) -> bool:
    """A link may add a country code or an extension to the number that its text gives."""
    if link.type == "EMAIL":
        return shown.value == link.value
    one, other = dialled_digits(shown.text), dialled_digits(link.text)
    return one[-_LOCAL_DIGITS:] in other or other[-_LOCAL_DIGITS:] in one


def _emails(page: Page, tagged: _Overlaps) -> Iterator[Mention]:
    unfilled = _Overlaps(sorted(set(_emails_with_filler(page)), key=lambda span: span.start))
    plain = [
        Span(e.address, e.start, e.end) for e in page.emails if not unfilled.of(e.start, e.end)
    ]
    backwards = _Overlaps(list(reversed_emails(page)))
    forwards = [s for s in plain + unfilled.spans if not backwards.of(s.start, s.end)]
    for address, start, end, _ in forwards + backwards.spans:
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
                if tree.run_count(element) == 1 and HIDDEN.search(tree.sources[element]):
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
        if is_placeholder_number(page.text[start:end]):
            continue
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


def _links(page: Page) -> list[Mention]:
    sources = page.tree.sources
    plain = [
        element_mention(page, kind, text, link, "link")
        for link in page.links
        if _may_be_channel(sources[link])
        for kind, text in _link_values(page, link)
    ]
    cloaked = list(cloaked_links(page))
    # A cloaked link may hold a cloaked text, which is then what the page shows.
    of_parent = {page.tree.parents[m.element]: m for m in cloaked if m.start < m.end}
    cloaked = [
        m for m in cloaked if m.element not in of_parent or of_parent[m.element].key == m.key
    ]
    return plain + cloaked


def _may_be_channel(attributes: str) -> bool:
    is_web_link = ' href="http' in attributes or ' href="/' in attributes
    if is_web_link and "wa.me" not in attributes and "whatsapp" not in attributes:
        return False
    return bool(_LINK_HINT.search(attributes))


def _link_values(page: Page, element: Element) -> list[tuple[str, str]]:
    href = page.tree.attributes(element).get("href", "").strip()
    if href[:7].lower() == "mailto:":
        return [("EMAIL", address) for address in emails_in_mailto(href, page.host)]
    number = phone_in_link(href)
    if not number or is_placeholder_number(number):
        return []
    return [("FAX" if href[:4].lower() == "fax:" else "TEL", number)]
