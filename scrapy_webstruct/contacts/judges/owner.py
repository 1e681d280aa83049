"""What speaks for a name being that of the page's owner."""

import re
from bisect import bisect_left
from functools import lru_cache
from operator import sub

from scrapy_webstruct.contacts.candidates.firms import without_legal_form
from scrapy_webstruct.contacts.candidates.names import Name
from scrapy_webstruct.contacts.judges.forest import Row
from scrapy_webstruct.contacts.layout import FAR, FOOTER, Layout
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention, key_of
from scrapy_webstruct.model.features.words import BIT
from scrapy_webstruct.values.characters import fold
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
_WORD_CLASSES = ("org_word", "legal_form", "given_name", "town", "common", "role", "honorific")
_CLASS_BITS = [BIT[name] for name in _WORD_CLASSES]
_PART = re.compile(r"[^\W_]+")
_LONG_WORD = re.compile(r"\w{3,}")
_ODD_SIGN = re.compile(r"[,:|@(]| - ")


def describe_names(
    layout: Layout, mentions: list[Mention], names: list[Name], lexicon: dict[str, int]
) -> list[Row]:
    page = layout.page
    host = page.host or ""
    domains = {m.value.rpartition("@")[2] for m in mentions if m.type == "EMAIL"}
    site, mail_sites = _label(host), [_label(domain) for domain in sorted(domains)[:5]]
    streets = [m.line for m in mentions if m.type == "STREET"][:20]
    others = {m.key: m.type for m in mentions if m.type != "ORG" and m.tagged > 0.5}
    text, title = page.lower_text[:30_000], key_of(page.title)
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
