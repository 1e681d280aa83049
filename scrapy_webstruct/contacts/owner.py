"""Names that might be the page's owner, and what speaks for each."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise
from operator import sub

from scrapy_webstruct.contacts.forest import Row
from scrapy_webstruct.contacts.layout import FAR, FOOTER, Layout, keys_of
from scrapy_webstruct.contacts.mentions import (
    CHANNELS,
    Mention,
    element_mention,
    key_of,
    text_mention,
)
from scrapy_webstruct.model.words import BIT
from scrapy_webstruct.page.tags import table_of_names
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
_CLASS_BITS = [BIT[name] for name in _WORD_CLASSES]
_PART = re.compile(r"[^\W_]+")
_BETWEEN_WORDS = re.compile(r"[\s,]+")
_LONG_WORD = re.compile(r"\w{3,}")
_MAILBOX = re.compile(r"@\S+\.\w")
_ODD_SIGN = re.compile(r"[,:|@(]| - ")
_NAMING_META = re.compile("site_name|application-name|author")
_IS_NAMING = table_of_names({"meta", "img", "h1", "a"})
_TOP_ELEMENTS = 600
_MOST_NAMES = 24
_SIGNS = " \n-–—|:,·•/"


class Name:
    """The mentions of one name, with where they come from."""

    def __init__(self, first: Mention) -> None:
        self.mentions: list[Mention] = []
        self.sources: list[str] = []
        self.title_place = -1.0
        self.best = first

    def add(self, source: str, mention: Mention) -> None:
        self.mentions.append(mention)
        self.sources.append(source)
        if mention is not self.best and _merit(mention) > _merit(self.best):
            self.best = mention


def _merit(mention: Mention) -> tuple[bool, bool, float]:
    return mention.origin == "text", not mention.text.isupper(), mention.tagged


def find_names(layout: Layout, mentions: list[Mention], declared: list[Mention]) -> list[Name]:
    """``declared`` are the names that the page's markup gives its owner."""
    names: dict[str, Name] = {}
    found = [("site name", mention) for mention in declared]
    found += _in_title(layout.page)
    found += _in_copyright_lines(layout)
    found += _in_elements(layout.page)
    found += _above_streets(layout, [mention for mention in mentions if mention.tagged])
    tagged = [m for m in mentions if m.type == "ORG" and not m.guess]
    if len(tagged) > 1:
        counts = Counter([mention.key for mention in tagged])
        tagged.sort(key=lambda m: -counts[m.key] * m.tagged)
    found += [("tagged", mention) for mention in tagged]
    found += [("guessed", m) for m in mentions if m.type == "ORG" and m.guess]
    for source, mention in found:
        if (
            _is_name(mention)
            and _may_be_owner(layout, mention)
            and (mention.key in names or len(names) < _MOST_NAMES)
        ):
            name = names.get(mention.key) or names.setdefault(mention.key, Name(mention))
            name.add(source, mention)
            if source == "title":
                name.title_place = mention.start / len(layout.page.title)
    return list(names.values())


def _is_name(mention: Mention) -> bool:
    is_generic = mention.key in keys_of("generic_titles") or mention.key in _legal_ends()
    return (
        1 < len(mention.key) < 120
        and not is_generic
        and not ("@" in mention.text and _MAILBOX.search(mention.text))
    )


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
    kin = list(zip(names, cores, strict=True))
    rows: list[Row] = []
    merits: list[Row] = []
    for place, (name, core) in enumerate(kin):
        best, split = name.best, name.best.text.split()
        parts = _PART.findall(fold(best.text))
        of_twins, tagged, relations = _relations(core, kin)
        classes = [lexicon.get(word.lower().strip(".,"), 0) for word in split]
        likeness, to_mail = _likeness(parts, core, site), -1.0
        for label in mail_sites:
            to_mail = max(
                to_mail, (likeness if label == site else _likeness(parts, core, label))[0]
            )
        to_street, after_cue, *in_line, to_detail = _places(layout, name, streets, details)
        repeats = text.count(best.text.lower())
        merits.append([len(set(of_twins)), tagged, likeness[0], repeats if repeats < 20 else 20])
        rows.append(
            [
                *map(name.sources.count, _SOURCES),
                *map(of_twins.count, _SOURCES[:4]),
                *relations[:2],
                max([mention.tagged for mention in name.mentions]),
                core != best.key,
                *relations[2:4],
                len(parts),
                len(best.key),
                len([word for word in split if word[0].islower()]) / len(split),
                "." in best.text[:-1] and " " not in best.text,
                best.has_digit(),
                *likeness[1:],
                to_mail,
                name.title_place,
                core in title,
                to_street,
                after_cue,
                others.get(best.key) == "PER",
                best.key in others,
                *_class_counts(tuple(filter(None, classes))),
                classes[0] & BIT["org_word"] > 0,
                (classes[0] | classes[-1]) & BIT["particle"] > 0,
                len(initials[place]) > 1 and initials[place] in cores,
                len(core) > 1 and core in initials,
                best.text.isupper(),
                bool(_ODD_SIGN.search(best.text)),
                *in_line,
                to_detail,
                *relations[4:],
            ]
        )
    # A name is judged against the page's other names.
    tops = list(map(max, zip(*merits, strict=True)))
    return [[*row, *own, *map(sub, own, tops)] for row, own in zip(rows, merits, strict=True)]


def _relations(core: str, kin: list[tuple[Name, str]]) -> tuple[list[str], float, list[int]]:
    """The sources and the CRF's confidence of names with this core; what others hold of it."""
    sources: list[str] = []
    tagged = 0.0
    longer = shorter = best_longer = best_shorter = 0
    twin_has_form = longer_has_form = False
    for other, other_core in kin:
        if other_core == core:
            sources += other.sources
            twin_has_form |= other.best.key != core
            for mention in other.mentions:
                tagged += mention.tagged
        elif core in other_core:
            longer, best_longer = longer + 1, max(best_longer, len(set(other.sources)))
            longer_has_form |= other.best.key != other_core
        elif other_core in core:
            shorter, best_shorter = shorter + 1, max(best_shorter, len(set(other.sources)))
    relations = [best_longer, best_shorter, twin_has_form, longer_has_form, longer, shorter]
    return sources, tagged, relations


def _places(layout: Layout, name: Name, streets: list[int], details: list[int]) -> Row:
    """Lines to a street, and from a third party; share of line, footers, and lines to a detail."""
    shown = [mention for mention in name.mentions[:20] if mention.origin == "text"]
    if not shown:
        return [FAR, FAR, -1, 0, FAR]
    lines = [mention.line for mention in shown]
    return [
        _lines_down(lines, streets),
        min(map(layout.lines_after_third_party, lines)),
        max(map(layout.share_of_line, shown)),
        len([mention for mention in shown if layout.is_in(mention.element, FOOTER)]),
        _lines_down(lines[:4], details),
    ]


def _lines_down(lines: list[int], targets: list[int]) -> int:
    gaps = [targets[bisect_left(targets, n)] - n for n in lines if targets and n <= targets[-1]]
    return min(gaps) if gaps else FAR


@lru_cache(maxsize=1024)
def _class_counts(classes: tuple[int, ...]) -> Row:
    kinds = [bit for word in classes for bit in _CLASS_BITS if word & bit]
    return list(map(kinds.count, _CLASS_BITS))


def is_owner(mention: Mention, owner: Mention | None) -> bool:
    if not owner:
        return False
    one, other = without_legal_form(mention.text), without_legal_form(owner.text)
    return one in other or other in one


@lru_cache(maxsize=4096)
def without_legal_form(name: str) -> str:
    """The key of a name, less the "Ltd" or "GmbH & Co. KG" at its end."""
    if not (key := key_of(name)).endswith(_legal_endings()):
        return key
    parts, ends = list(map(key_of, _BETWEEN_WORDS.split(name))), _legal_ends()
    while len(parts) > 1:
        sizes = [n for n in range(1, len(parts))[:5] if "".join(parts[-n:]) in ends]
        if not sizes:
            break
        del parts[-sizes[-1] :]
    return "".join(parts)


@cache
def _legal_ends() -> frozenset[str]:
    return keys_of("legal_forms") | {""}


@cache
def _legal_endings() -> tuple[str, ...]:
    return tuple(filter(None, keys_of("legal_forms")))


def _initials(name: str) -> str:
    return fold("".join([word[0] for word in _LONG_WORD.findall(name) if word[0].isupper()]))


@lru_cache(maxsize=4096)
def _label(host: str) -> str:
    return key_of((registered_domain(host) or host.removeprefix("www.")).partition(".")[0])


def _likeness(parts: list[str], core: str, label: str) -> list[float]:
    """How much of a domain's label the name explains, and the other way round."""
    if not label:
        return [-1, -1, -1]
    shared, initials = 0, ""
    for place, part in enumerate(parts):
        if len(part) > 2:
            initials += part[0]
        if len(part) > 1 and part in label and part not in parts[:place]:
            shared += len(part)
    return [
        1.0 if label in core or shared > len(label) else shared / len(label),
        shared / len(core) if shared < len(core) else float(shared > 0),
        len(initials) > 1 and initials in label,
    ]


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
        phrases = list(filter(lower.__contains__, words("rights_phrases")))
        for start, end in ((notice.end(), len(text)), (0, notice.start())):
            if start == end:
                continue
            cuts = [lower.find(phrase, start) for phrase in phrases]
            cuts += [cut.start()] if (cut := _NAME_END.search(text, start)) else []
            end = min([end, *(cut for cut in cuts if cut >= 0)])
            # A sentence's full stop is no part of the name, but that of "Ltd." is.
            end = start + len(re.sub(r"(?<=\w{4})\.\s*$|(?<=\.)\.\s*$", "", text[start:end]))
            for mention in _stripped(layout.page, offset + start, offset + end):
                yield "copyright", mention


def _in_elements(page: Page) -> Iterator[tuple[str, Mention]]:
    tree, sources = page.tree, page.tree.sources
    headings = logos = 0
    for element in (
        _IS_NAMING.take(tree.tag_numbers[:_TOP_ELEMENTS], mode="clip").nonzero()[0].tolist()
    ):
        tag, written = tree.tags[element], sources[element]
        if tag == "meta":
            attributes = tree.attributes(element) if _NAMING_META.search(written) else {}
            kind = attributes.get("property") or attributes.get("name") or ""
            if kind in ("og:site_name", "application-name", "author"):
                text = " ".join(attributes.get("content", "").split())
                source = "author" if kind == "author" else "site name"
                yield source, element_mention(page, "ORG", text, element, "markup")
        elif tag == "img":
            if logos == 2:
                continue
            parent = tree.parents[element]
            around = written[:300] + sources[parent][:300] + sources[tree.parents[parent]][:300]
            if "logo" in around.lower() or "brand" in around:
                logos += 1
                alt = " ".join(tree.attributes(element).get("alt", "")[:200].split())
                text = _LOGO_WORD.sub("", alt).strip(_SIGNS)
                yield "logo", element_mention(page, "ORG", text, element, "markup")
        else:
            is_brand = ("logo" in written or "brand" in written) and tree.depths[element] > 2
            if (is_brand or tag == "h1") and headings < 3 and 0 < tree.run_count(element) < 4:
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
