"""Where on a site each value of its records was seen."""

from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from urllib.parse import urlsplit

from scrapy_webstruct.contacts.candidates.firms import domain_label, without_legal_form
from scrapy_webstruct.contacts.items import Contact, Evidence
from scrapy_webstruct.languages import words
from scrapy_webstruct.site.page_kinds import folded_words, rate_path, words_of
from scrapy_webstruct.values.mail_providers import is_free_mail

_ALIKE = 0.8
_SHORTEST_STEM = 4


class SiteRecords:
    """A site's records, with what they show of the site as a whole."""

    def __init__(self, contacts: list[Contact]) -> None:
        self.contacts = contacts
        self.label = domain_label(next((c.site for c in contacts if c.site), "").partition(":")[0])
        self.pages = {url for contact in contacts for url in pages_of(contact)}
        self.name = ""  # the owner's, once it is chosen

    def is_own_mailbox(self, email: str) -> bool:
        """Whether its domain is the site's, or spells the owner's name."""
        label = domain_label(email.rpartition("@")[2])
        names = self.label, without_legal_form(self.name)
        return label == self.label or (
            not is_free_mail(email) and any(are_alike(label, name) for name in names)
        )

    def has_only_foreign_mailboxes(self, contact: Contact) -> bool:
        """Those of another firm's domain, on a site that has mailboxes of its own."""
        are_foreign = (not self.is_own_mailbox(e) and not is_free_mail(e) for e in contact.emails)
        return bool(contact.emails) and all(are_foreign) and self._has_own_mailbox

    def is_other_firm(self, contact: Contact) -> bool:
        """Its name is set beside the owner's on one page, or has nothing in common with it."""
        if not contact.organization or not self.name:
            return False
        own, other = without_legal_form(self.name), without_legal_form(contact.organization)
        if own == other:
            return False
        return not self._pages_with_name.isdisjoint(pages_of(contact)) or not (
            are_alike(own, other) or are_alike(self.label, other)
        )

    @cached_property
    def _has_own_mailbox(self) -> bool:
        return any(self.is_own_mailbox(e) for contact in self.contacts for e in contact.emails)

    @cached_property
    def _pages_with_name(self) -> set[str | None]:
        core = without_legal_form(self.name)
        named = (p for c in self.contacts for p in c.evidence if p["field"] == "organization")
        return {proof["url"] for proof in named if without_legal_form(proof["value"]) == core}


def pages_of(contact: Contact) -> set[str | None]:
    return {proof["url"] for proof in contact.evidence} or {contact.url}


def is_confirmed(proofs: Iterable[Evidence]) -> bool:
    """Whether a user has set or accepted any of these."""
    return any(proof["confidence"] == 1 for proof in proofs)


@lru_cache(maxsize=4096)
def are_alike(one: str, other: str) -> bool:
    """Of two keys, whether one holds the other or is a near spelling of it."""
    short, long = sorted((one[:80], other[:80]), key=len)
    if len(short) < _SHORTEST_STEM:
        return bool(short) and long.startswith(short)
    return short in long or SequenceMatcher(None, short, long).ratio() >= _ALIKE


@lru_cache(maxsize=4096)
def kind_of_page(url: str | None) -> str:
    """A kind of ``page_kinds``, or "front", "privacy", "aside" or "other"."""
    try:
        parts = urlsplit(url or "")
    except ValueError:
        return "other"
    segments = [each.rpartition(".")[0] or each for each in parts.path.split("/") if each]
    named = [each for each in segments if len(each) > 2 and each not in words("index_pages")]
    if url and not named and not parts.query:
        return "front"
    kind, spelt = rate_path(parts.path, parts.query)[1], " ".join(words_of(parts.path[:200]))
    if kind in ("contact", "imprint"):
        return kind
    if any(f" {word}" in f" {spelt}" for word in folded_words("privacy_links")):
        return "privacy"
    return kind or ("other" if folded_words("aside_links").isdisjoint(spelt.split()) else "aside")
