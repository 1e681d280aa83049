"""Tell whether a page may hold a value that its site has not given, before it is read in full.

What is known of a site is a set of marks. Each is the hash of a page, of a value that a record
gave, or of a sighting with the text around it.
"""

import re
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.grouping.declared import declared_records
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.contacts.mentions import Guess, key_of
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.line_hints import hints_in
from scrapy_webstruct.site.page_kinds import rate_path
from scrapy_webstruct.site.sightings import are_alike, kind_of_page
from scrapy_webstruct.values.countries import region_of_host
from scrapy_webstruct.values.ids import find_ids
from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile

# Prose is full of towns and firms, and they make no record without one of these or a channel.
_TELLING_TYPES = frozenset({"PER", "FUNC", "SUBJ", "STREET", "ZIPCODE", "HOURS"})
# Nearly every page has other guesses, and few of them become values.
_TELLING_GUESSES = (None, Guess.LIKELY, Guess.TITLED, Guess.FORM)
_TITLE_BREAK = re.compile(r" [-–—|] |: ")
_CONTEXT = 80


class _Sighting(NamedTuple):
    """In another ``context``, a judge may accept a text that it has turned down."""

    field: str
    text: str
    context: str = ""


class FirstLook:
    """At one page, in three steps of rising cost; ``known`` are the marks of its site."""

    def __init__(self, html: str, known: Iterable[int]) -> None:
        self._known = set(known)
        self._found = {_mark(html)}
        self._is_sure = not self._known
        self.is_repeat = self._found <= self._known
        self.has_stopped = False

    def is_worth_tagging(self, page: Page) -> bool:
        self._is_sure |= self._has_new(_sure_sightings(page)) | _is_named_for_contacts(page)
        return self._has_new(_hints(page)) or self._is_sure

    def is_worth_judging(self, reading: Reading) -> bool:
        self.has_stopped = not (self._has_new(_candidates(reading)) or self._is_sure)
        return not self.has_stopped

    def new_marks(self, contacts: list[Contact]) -> set[int]:
        """Values are marked as the records give them, and as the page spells them."""
        proofs = [proof for contact in contacts for proof in contact.evidence]
        given = {_mark(it["field"], text) for it in proofs for text in {it["value"], it["text"]}}
        return (self._found | given) - self._known

    def _has_new(self, sightings: Iterable[_Sighting]) -> bool:
        known = self._known
        marks = {_mark(*it) for it in set(sightings) if _mark(it.field, it.text) not in known}
        self._found |= marks
        return not marks <= known


def _mark(*texts: str) -> int:
    data = "\0".join(texts).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def _is_named_for_contacts(page: Page) -> bool:
    """On a contact, team or about page, a mere guess often is a value."""
    parts = urlsplit(page.url or "")
    return bool(rate_path(parts.path, parts.query)[1])


def _sure_sightings(page: Page) -> Iterator[_Sighting]:
    """What rules find without the CRF."""
    for it in find_channels(page, []):
        yield _Sighting(FIELD_OF_TYPE[it.type], it.value, _around(page, it.start, it.end))
    for number in find_ids(page.text, region_of_host(page.host or "")):
        yield _Sighting("ids", number.value, _around(page, number.start, number.end))
    for link in page.tree.matching(SOCIAL_LINK, page.links):
        if profile := social_profile(page.tree.attributes(link).get("href", "")):
            yield _Sighting("social", profile[1])
    for record in declared_records(page):
        for it in (*record.mentions, *record.extras):
            yield _Sighting(FIELD_OF_TYPE.get(it.type, it.type), it.value)
        yield _Sighting("opening_hours", record.opening_hours or "")


def _hints(page: Page) -> Iterator[_Sighting]:
    yield from (_Sighting("hint", hint) for line in page.lines for hint in hints_in(line))
    # A title that spells the owner's name in a new way may make that spelling win.
    label = domain_label(page.host or "")
    parts = _TITLE_BREAK.split(page.title[:300])
    yield from (_Sighting("hint", part) for part in parts if are_alike(label, key_of(part)))
    if kind_of_page(page.url) in ("front", "privacy"):
        yield _Sighting("hint", page.url or "")


def _candidates(reading: Reading) -> Iterator[_Sighting]:
    if reading.owner:
        yield _Sighting("organization", reading.owner.value)
    for it in reading.candidates:
        if it.type in _TELLING_TYPES and it.guess in _TELLING_GUESSES:
            yield _Sighting(
                FIELD_OF_TYPE[it.type], it.value, _around(reading.page, it.start, it.end)
            )


def _around(page: Page, start: int, end: int) -> str:
    """As far as its line goes."""
    before = page.text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = page.text[end : end + _CONTEXT].partition("\n")[0]
    return f"{before}\n{after}"
