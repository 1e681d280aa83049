"""Tell whether a page may hold a value that its site has not given, before any judge is asked.

What is known of a site is a set of marks. Each is the hash of a page, of a value that a record
gave, or of a sighting in the text around it.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.grouping.declared import declared_records
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.page_kinds import rate_path
from scrapy_webstruct.site.sightings import are_alike
from scrapy_webstruct.values.countries import region_of_host
from scrapy_webstruct.values.ids import find_ids
from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile

# Prose is full of towns and firms, and they make no record without one of these or a channel.
_TELLING_TYPES = frozenset({"PER", "FUNC", "SUBJ", "STREET", "ZIPCODE", "HOURS"})
_CONTEXT = 80


class _Sighting(NamedTuple):
    """In another ``context``, a judge may accept a text that it has turned down."""

    field: str
    text: str
    context: str = ""


def mark_of(*texts: str) -> int:
    data = "\0".join(texts).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def is_named_for_contacts(url: str) -> bool:
    """On a contact, team or about page, the judges also find what the CRF has missed."""
    parts = urlsplit(url)
    return bool(rate_path(parts.path, parts.query)[1])


def new_sightings(page: Page, spans: list[Span], known: set[int]) -> set[int]:
    """The marks of those that no record has given, and that no page has had in the same place."""
    sightings = set(_sightings(page, spans))
    return {mark_of(*it) for it in sightings if mark_of(it.field, it.text) not in known} - known


def given_values(contacts: Iterable[Contact]) -> set[int]:
    """The marks of their values, as they are given and as the page spells them."""
    proofs = [proof for contact in contacts for proof in contact.evidence]
    return {mark_of(it["field"], text) for it in proofs for text in {it["value"], it["text"]}}


def _sightings(page: Page, spans: list[Span]) -> Iterator[_Sighting]:
    label = domain_label(page.host or "")
    for kind, start, end, _ in spans:
        text = page.text[start:end]
        if kind in _TELLING_TYPES:
            yield _Sighting(FIELD_OF_TYPE[kind], text, _around(page, start, end))
        elif kind == "ORG" and are_alike(label, key_of(text)):
            yield _Sighting("organization", text)  # another spelling of the owner's name
    for it in find_channels(page, spans):
        yield _Sighting(FIELD_OF_TYPE[it.type], it.value, _around(page, it.start, it.end))
    for start, end, _, number in find_ids(page.text, region_of_host(page.host or "")):
        yield _Sighting("ids", number, _around(page, start, end))
    for link in page.tree.matching(SOCIAL_LINK, page.links):
        if profile := social_profile(page.tree.attributes(link).get("href", "")):
            yield _Sighting("social", profile[1])
    for record in declared_records(page):
        for it in (*record.mentions, *record.extras):
            yield _Sighting(FIELD_OF_TYPE.get(it.type, it.type), it.value)
        yield _Sighting("opening_hours", record.opening_hours or "")


def _around(page: Page, start: int, end: int) -> str:
    """As far as its line goes."""
    before = page.text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = page.text[end : end + _CONTEXT].partition("\n")[0]
    return f"{before}\n{after}"
