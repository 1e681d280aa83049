"""Names that might be the page's owner, and what speaks for each."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from itertools import islice, pairwise, repeat
from operator import sub

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, Layout, keys_of
from scrapy_webstruct.contacts.mentions import (
    CHANNELS,
    Mention,
    element_mention,
    key_of,
    text_mention,
)
from scrapy_webstruct.model.words import BIT
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.characters import fold
from scrapy_webstruct.values.languages import words
from scrapy_webstruct.values.sites import registered_domain

_SOURCES = (
    "tagged",
    "title",
    "copyright",
    "site name",
    "author",
    "logo",
    "heading",
    "above street",
    "guessed",
)
_TITLE_PART = re.compile(r"(?:(?! [-–—/~] |[|·•»«›>–—]|: | ::).)+")
_NOTICE = re.compile(r"(?:©|\(c\)|copyright|(?<!\d)(?:19|20)\d\d|\bby\b|[\s,.:|–-])++", re.I)
_NAME_END = re.compile(
    r"\s[-–—/]\s|[|·•©(]|,?\s(?:19|20)\d\d\b|(?<=\w{4})\.\s|,\s(?!\S{2,5}(?:\s|$))"
)
_LOGO_WORD = re.compile(r"(?i)^logo(?:tipo)?\b(?: (?:de|of|von|van|di|do|da)\b)?|\b(?:logo|home)$")
_WORD_CLASSES = ("org_word", "legal_form", "given_name", "town", "common", "role", "honorific")
_MAILBOX = re.compile(r"@\S+\.\w")
_ODD_SIGN = re.compile(r"[,:|@(]| - ")
_NAMING_META = re.compile("site_name|application-name|author")
_NAMING_TAGS = frozenset({"meta", "img", "h1", "a"})
_TOP_ELEMENTS = 600
_MOST_NAMES = 24
_SIGNS = " \n-–—|:,·•/"


@dataclass
class Name:
    """The mentions of one name, with where they come from."""

    mentions: list[Mention] = field(default_factory=list)
    sources: Counter[str] = field(default_factory=Counter)
    title_place: float = -1

    @cached_property
    def best(self) -> Mention:
        return max(
            self.mentions, key=lambda m: (m.origin == "text", not m.text.isupper(), m.tagged)
        )


def find_names(layout: Layout, mentions: list[Mention], declared: list[Mention]) -> list[Name]:
    """``declared`` are the names that the page's markup gives its owner."""
    names: dict[str, Name] = {}
    found = [("site name", mention) for mention in declared]
    found += _in_title(layout.page)
    found += _in_copyright_lines(layout)
    found += _in_elements(layout.page)
    found += _above_streets(layout, [mention for mention in mentions if mention.tagged])
    tagged = [m for m in mentions if m.type == "ORG" and not m.guess]
    counts = Counter(mention.key for mention in tagged)
    found += [("tagged", m) for m in sorted(tagged, key=lambda m: -counts[m.key] * m.tagged)]
    found += [("guessed", m) for m in mentions if m.type == "ORG" and m.guess]
    for source, mention in found:
        if (
            _is_name(mention)
            and _may_be_owner(layout, mention)
            and (mention.key in names or len(names) < _MOST_NAMES)
        ):
            name = names.setdefault(mention.key, Name())
            name.mentions.append(mention)
            name.sources[source] += 1
            if source == "title":
                name.title_place = mention.start / len(layout.page.title)
    return list(names.values())


def _is_name(mention: Mention) -> bool:
    is_generic = mention.key in keys_of("generic_titles") or mention.key in _legal_ends()
    return 1 < len(mention.key) < 120 and not is_generic and not _MAILBOX.search(mention.text)


def _may_be_owner(layout: Layout, mention: Mention) -> bool:
    """Not a name in a credit, nor a piece of a title such as "Untitled Document"."""
    if mention.origin != "text":
        return True
    if not mention.line and key_of(layout.page.title[:40]) in keys_of("generic_titles"):
        return False
    return not layout.is_credited(mention)


def describe_names(
    layout: Layout, mentions: list[Mention], names: list[Name], lexicon: dict[str, int]
) -> list[Row]:
    page = layout.page
    host = page.host or ""
    domains = {m.value.rpartition("@")[2] for m in mentions if m.type == "EMAIL"}
    site, mail_sites = _label(host), [_label(domain) for domain in sorted(domains)[:5]]
    streets = [m.line for m in mentions if m.type == "STREET"][:20]
    others = {m.key: m.type for m in mentions if m.type != "ORG" and m.tagged > 0.5}
    text, title = layout.lower_text[:30_000], key_of(page.title)
    cores = [without_legal_form(name.best.text) for name in names]
    initials = [_initials(name.best.text) for name in names]
    details = [m.line for m in mentions if m.type in CHANNELS][:40]
    rows: list[Row] = []
    merits: list[Row] = []
    for name, core, short_form in zip(names, cores, initials, strict=True):
        best = name.best
        parts = re.findall(r"[^\W_]+", fold(best.text))
        shown = [m for m in name.mentions[:20] if m.origin == "text"]
        twins = [n for n, c in zip(names, cores, strict=True) if c == core]
        of_twins = [source for twin in twins for source in twin.sources.elements()]
        longer = [n for n, c in zip(names, cores, strict=True) if c != core and core in c]
        shorter = [n for n, c in zip(names, cores, strict=True) if c != core and c in core]
        classes = [lexicon.get(word.strip(".,"), 0) for word in best.text.lower().split()]
        kinds = [kind for word in classes if word for kind in _WORD_CLASSES if word & BIT[kind]]
        explained, *likeness = _likeness(parts, core, site)
        merits.append(
            [
                len(set(of_twins)),
                sum(mention.tagged for twin in twins for mention in twin.mentions),
                explained,
                min(text.count(best.text.lower()), 20),
            ]
        )
        rows.append(
            [
                *map(name.sources.get, _SOURCES, repeat(0)),
                *map(of_twins.count, _SOURCES[:4]),
                max((len(other.sources) for other in longer), default=0),
                max((len(other.sources) for other in shorter), default=0),
                max(mention.tagged for mention in name.mentions),
                core != best.key,
                any(twin.best.key != core for twin in twins),
                any(other.best.key != without_legal_form(other.best.text) for other in longer),
                len(parts),
                len(best.key),
                sum(word[0].islower() for word in best.text.split()) / len(best.text.split()),
                "." in best.text[:-1] and " " not in best.text,
                best.has_digit(),
                *likeness,
                max((_likeness(parts, core, label)[0] for label in mail_sites), default=-1),
                name.title_place,
                core in title,
                min((s - m.line for s in streets for m in shown if s >= m.line), default=FAR),
                min((layout.lines_after_third_party(m.line) for m in shown), default=FAR),
                others.get(best.key) == "PER",
                best.key in others,
                *map(kinds.count, _WORD_CLASSES),
                any(word & BIT["org_word"] for word in classes[:1]),
                any(word & BIT["particle"] for word in (*classes[:1], *classes[-1:])),
                len(short_form) > 1 and short_form in cores,
                len(core) > 1 and core in initials,
                best.text.isupper(),
                bool(_ODD_SIGN.search(best.text)),
                max((layout.share_of_line(m) for m in shown), default=-1),
                sum(layout.zones(m.element, "footer")[0] for m in shown),
                min((d - m.line for d in details for m in shown[:4] if d >= m.line), default=FAR),
                len(longer),
                len(shorter),
            ]
        )
    # A name is judged against the page's other names.
    tops = [max(column) for column in zip(*merits, strict=True)]
    return [[*row, *own, *map(sub, own, tops)] for row, own in zip(rows, merits, strict=True)]


def is_owner(mention: Mention, owner: Mention | None) -> bool:
    if not owner:
        return False
    one, other = without_legal_form(mention.text), without_legal_form(owner.text)
    return one in other or other in one


@lru_cache(maxsize=4096)
def without_legal_form(name: str) -> str:
    """The key of a name, less the "Ltd" or "GmbH & Co. KG" at its end."""
    parts = [key_of(part) for part in re.split(r"[\s,]+", name)]
    while len(parts) > 1:
        sizes = [n for n in range(1, min(len(parts), 6)) if "".join(parts[-n:]) in _legal_ends()]
        if not sizes:
            break
        del parts[-sizes[-1] :]
    return "".join(parts)


@cache
def _legal_ends() -> frozenset[str]:
    return keys_of("legal_forms") | {""}


def _initials(name: str) -> str:
    return fold("".join(word[0] for word in re.findall(r"\w{3,}", name) if word[0].isupper()))


@lru_cache(maxsize=4096)
def _label(host: str) -> str:
    return key_of((registered_domain(host) or host.removeprefix("www.")).partition(".")[0])


def _likeness(parts: list[str], core: str, label: str) -> list[float]:
    """How much of a domain's label the name explains, and the other way round."""
    if not label:
        return [-1, -1, -1]
    shared = sum(len(part) for part in set(parts) if len(part) > 1 and part in label)
    initials = "".join(part[0] for part in parts if len(part) > 2)
    explained = 1.0 if label in core else min(1.0, shared / len(label))
    return [explained, min(1.0, shared / (len(core) or 1)), len(initials) > 1 and initials in label]


def _stripped(page: Page, start: int, end: int) -> Iterator[Mention]:
    text = page.text[start:end]
    start += len(text) - len(text.lstrip(_SIGNS))
    if text := text.strip(_SIGNS):
        yield text_mention(page, "ORG", start, start + len(text))


def _in_title(page: Page) -> Iterator[tuple[str, Mention]]:
    if page.title and page.text.startswith(page.title):
        for part in _TITLE_PART.finditer(page.title[:300]):
            yield from (("title", mention) for mention in _stripped(page, *part.span()))


def _in_copyright_lines(layout: Layout) -> Iterator[tuple[str, Mention]]:
    for line in layout.copyright_lines[-4:]:
        text, offset = layout.page.lines[line][:300], layout.page.line_starts[line]
        lower = text.replace("İ", "I").lower()
        notices = (n for n in _NOTICE.finditer(lower) if re.search(r"©|\(c\)|copyright", n[0]))
        if not (notice := next(notices, None)):
            continue
        for start, end in ((notice.end(), len(text)), (0, notice.start())):
            cuts = [lower.find(phrase, start) for phrase in words("rights_phrases")]
            cuts += [cut.start()] if (cut := _NAME_END.search(text, start)) else []
            end = min([end, *(cut for cut in cuts if cut >= 0)])
            # A sentence's full stop is no part of the name, but that of "Ltd." is.
            end = start + len(re.sub(r"(?<=\w{4})\.\s*$|(?<=\.)\.\s*$", "", text[start:end]))
            for mention in _stripped(layout.page, offset + start, offset + end):
                yield "copyright", mention


def _in_elements(page: Page) -> Iterator[tuple[str, Mention]]:
    headings = logos = 0
    for element in [e for e in page.elements[:_TOP_ELEMENTS] if e.tag in _NAMING_TAGS]:
        if element.tag == "meta" and _NAMING_META.search(element.source):
            attributes = element.attributes
            kind = attributes.get("property") or attributes.get("name") or ""
            if kind in ("og:site_name", "application-name", "author"):
                text = " ".join(attributes.get("content", "").split())
                source = "author" if kind == "author" else "site name"
                yield source, element_mention(page, "ORG", text, element, "markup")
        elif element.tag == "img" and logos < 2:
            around = "".join([e.source[:300] for e in islice(element.lineage(), 3)])
            if "logo" in around.lower() or "brand" in around:
                logos += 1
                alt = " ".join(element.attributes.get("alt", "")[:200].split())
                text = _LOGO_WORD.sub("", alt).strip(_SIGNS)
                yield "logo", element_mention(page, "ORG", text, element, "markup")
        elif headings < 3 and 0 < element.end_run - element.first_run < 4:
            is_brand = element.depth > 2 and ("logo" in element.source or "brand" in element.source)
            if element.tag == "h1" or is_brand:
                headings += 1
                source = "logo" if is_brand else "heading"
                yield from ((source, m) for m in _stripped(page, *page.range_of(element)))


def _above_streets(layout: Layout, mentions: list[Mention]) -> Iterator[tuple[str, Mention]]:
    for street in [mention for mention in mentions if mention.type == "STREET"][:3]:
        starts = layout.page.line_starts[max(street.line - 2, 0) : street.line + 1]
        places = [*pairwise(starts), (starts[-1], street.start)]
        for start, end in [place for place in places if place[1] - place[0] > 2][-2:]:
            if end - start < 100:
                yield from (("above street", m) for m in _stripped(layout.page, start, end))
