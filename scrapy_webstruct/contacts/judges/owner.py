"""What speaks for a name being that of the page's owner."""

from bisect import bisect_left
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from scrapy_webstruct.contacts.candidates.firms import (
    domain_label,
    domain_likeness,
    initials_of,
    without_legal_form,
)
from scrapy_webstruct.contacts.candidates.names import Name
from scrapy_webstruct.contacts.judges.features import Features, Table
from scrapy_webstruct.contacts.layout import FAR, FOOTER, Layout
from scrapy_webstruct.contacts.mentions import CHANNELS, Mention, key_of
from scrapy_webstruct.model.features.words import BIT

_SOURCES = (
    "tagged", "title", "copyright", "site name", "author", "logo", "heading", "above street",
    "guessed", "domain", "before town",
)  # fmt: skip
_WORD_CLASSES = ("org_word", "legal_form", "given_name", "town", "common", "role", "honorific")


class _PageFacts:
    """What all names of a page are compared with."""

    def __init__(self, layout: Layout, mentions: list[Mention], names: list[Name]) -> None:
        self.layout, self.names = layout, names
        self.cores = [without_legal_form(name.best.text) for name in names]
        self.initials = [initials_of(name.best.text) for name in names]
        self.title = key_of(layout.page.title)
        self.text = layout.page.lower_text[:30_000]
        self.domain = domain_label(layout.page.host or "")
        mail_hosts = {m.value.rpartition("@")[2] for m in mentions if m.type == "EMAIL"}
        self.mail_domains = [domain_label(host) for host in sorted(mail_hosts)[:5]]
        self.street_lines = [m.line for m in mentions if m.type == "STREET"][:20]
        self.channel_lines = [m.line for m in mentions if m.type in CHANNELS][:40]
        self.other_types = {m.key: m.type for m in mentions if m.type != "ORG" and m.tagged > 0.5}


class _Claim:
    """One name's claim to the page. Its ``core`` is its key without a legal form.

    Its ``twins`` have the same core; ``longer`` names hold its core, and it holds ``shorter``.
    """

    def __init__(self, page: _PageFacts, place: int, lexicon: dict[str, int]) -> None:
        self.page, self.name, self.core = page, page.names[place], page.cores[place]
        self.initials, self.best = page.initials[place], self.name.best
        self.words = self.best.text.split()
        self.classes = [lexicon.get(word.lower().strip(".,"), 0) for word in self.words]
        self.shown = [mention for mention in self.name.mentions[:20] if mention.origin == "text"]
        self.likeness = domain_likeness(self.best.text, page.domain)
        self.twins: list[Name] = []
        self.longer: list[Name] = []
        self.shorter: list[Name] = []
        for other, core in zip(page.names, page.cores, strict=True):
            if core == self.core:
                self.twins.append(other)
            elif self.core in core:
                self.longer.append(other)
            elif core in self.core:
                self.shorter.append(other)
        self.twins_sources = [source for twin in self.twins for source in twin.sources]


# Each merit also counts by how far it lies behind the best of the page's names.
merit = Features[_Claim]()
feature = Features[_Claim]()


@merit
def kinds_of_source(claim: _Claim) -> int:
    return len(set(claim.twins_sources))


@merit
def sum_of_crf_confidences(claim: _Claim) -> float:
    return sum([mention.tagged for twin in claim.twins for mention in twin.mentions])


@merit
def share_of_domain_explained(claim: _Claim) -> float:
    return claim.likeness.of_domain


@merit
def repeats_in_text(claim: _Claim) -> int:
    return min(claim.page.text.count(claim.best.text.lower()), 20)


@feature.each(_SOURCES)
def found_as(claim: _Claim) -> Iterable[int]:
    return map(claim.name.sources.count, _SOURCES)


@feature.each(_SOURCES[:4])
def twins_found_as(claim: _Claim) -> Iterable[int]:
    return map(claim.twins_sources.count, _SOURCES[:4])


@feature
def best_crf_confidence(claim: _Claim) -> float:
    return max([mention.tagged for mention in claim.name.mentions])


@feature.each(("longer", "shorter"))
def related_names(claim: _Claim) -> Iterable[int]:
    return len(claim.longer), len(claim.shorter)


@feature.each(("longer", "shorter"))
def kinds_of_source_of_related(claim: _Claim) -> Iterable[int]:
    return _most_sources(claim.longer), _most_sources(claim.shorter)


@feature.each(("itself", "a twin", "a longer name"))
def has_legal_form(claim: _Claim) -> Iterable[bool]:
    twin, longer = (any(map(_has_legal_form, names)) for names in (claim.twins, claim.longer))
    return claim.core != claim.best.key, twin, longer


@feature
def word_count(claim: _Claim) -> int:
    return claim.likeness.word_count


@feature
def length(claim: _Claim) -> int:
    return len(claim.best.key)


@feature
def share_of_small_words(claim: _Claim) -> float:
    return len([word for word in claim.words if word[0].islower()]) / len(claim.words)


@feature
def has_digit(claim: _Claim) -> bool:
    return claim.best.has_digit()


@feature
def is_in_capitals(claim: _Claim) -> bool:
    return claim.best.text.isupper()


@feature
def share_of_name_in_domain(claim: _Claim) -> float:
    return claim.likeness.of_name


@feature
def initials_are_in_domain(claim: _Claim) -> float:
    return claim.likeness.by_initials


@feature
def share_of_mail_domain_explained(claim: _Claim) -> float:
    shares = [domain_likeness(claim.best.text, each).of_domain for each in claim.page.mail_domains]
    return max(shares, default=-1)


@feature
def place_in_title(claim: _Claim) -> float:
    return claim.name.title_place


@feature
def is_in_title(claim: _Claim) -> bool:
    return claim.core in claim.page.title


@feature.each(("a person", "any other type"))
def is_also_tagged_as(claim: _Claim) -> Iterable[bool]:
    other = claim.page.other_types.get(claim.best.key)
    return other == "PER", other is not None


@feature.each(_WORD_CLASSES)
def words_of_class(claim: _Claim) -> Iterable[int]:
    return _class_counts(tuple(filter(None, claim.classes)))


@feature
def starts_with_org_word(claim: _Claim) -> bool:
    return claim.classes[0] & BIT["org_word"] > 0


@feature
def is_abbreviated_on_page(claim: _Claim) -> bool:
    return len(claim.initials) > 1 and claim.initials in claim.page.cores


@feature
def is_abbreviation(claim: _Claim) -> bool:
    return len(claim.core) > 1 and claim.core in claim.page.initials


@feature
def lines_down_to_street(claim: _Claim) -> int:
    return _lines_down(claim.shown, claim.page.street_lines)


@feature
def lines_down_to_phone_or_mailbox(claim: _Claim) -> int:
    return _lines_down(claim.shown[:4], claim.page.channel_lines)


@feature
def streets_above(claim: _Claim) -> int:
    """An imprint gives its owner's address first, and those of sister firms after it."""
    lines = [mention.line for mention in claim.shown if mention.line]
    return bisect_left(claim.page.street_lines, min(lines)) if lines else -1


@feature
def lines_after_third_party(claim: _Claim) -> int:
    layout = claim.page.layout
    return min([layout.lines_after_third_party(m.line) for m in claim.shown], default=FAR)


@feature
def share_of_line(claim: _Claim) -> float:
    return max(map(claim.page.layout.share_of_line, claim.shown), default=-1)


@feature
def mentions_in_footer(claim: _Claim) -> int:
    return sum([claim.page.layout.is_in(mention.element, FOOTER) for mention in claim.shown])


@feature.each(("front", "imprint", "privacy"))
def page_is(claim: _Claim) -> Iterable[bool]:
    kinds = claim.page.layout.page_kinds
    return kinds["front"], kinds["imprint"], kinds["privacy"]


NAMES = [*feature.names, *merit.names, *(f"behind_the_best:{name}" for name in merit.names)]


def describe_names(
    layout: Layout, mentions: list[Mention], names: list[Name], lexicon: dict[str, int]
) -> Table:
    page = _PageFacts(layout, mentions, names)
    claims = [_Claim(page, place, lexicon) for place in range(len(names))]
    merits = merit.table(claims)
    behind = merits - np.maximum.reduce(merits, initial=-1)
    return np.concatenate([feature.table(claims), merits, behind], axis=1)


def _most_sources(names: list[Name]) -> int:
    return max([len(set(name.sources)) for name in names]) if names else 0


def _has_legal_form(name: Name) -> bool:
    return without_legal_form(name.best.text) != name.best.key


def _lines_down(mentions: list[Mention], targets: list[int]) -> int:
    lines = [mention.line for mention in mentions if targets and mention.line <= targets[-1]]
    return min([targets[bisect_left(targets, line)] - line for line in lines]) if lines else FAR


@lru_cache(maxsize=1024)
def _class_counts(classes: tuple[int, ...]) -> list[int]:
    return [sum(word & BIT[name] > 0 for word in classes) for name in _WORD_CLASSES]
