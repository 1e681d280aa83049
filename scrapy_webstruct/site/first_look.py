"""Tell whether a page may hold a value that its site has not given, before its values are judged.

What is known of a site is a set of marks. Each is the hash of a page, of a value that a record
gave, or of a sighting with the text around it.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple
from urllib.parse import urlsplit

from scrapy_webstruct.contacts.extras import find_extras
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.contacts.mentions import CHANNELS, Guess, Mention
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.page_kinds import rate_path

# Prose is full of towns and firms, and they make no record without one of these.
_TELLING_TYPES = CHANNELS | {"PER", "FUNC", "SUBJ", "STREET", "ZIPCODE", "HOURS"}
# Nearly every page has other guesses, and few of them become values.
_TELLING_GUESSES = (None, Guess.LIKELY, Guess.TITLED, Guess.FORM)
_CONTEXT = 80


class _Sighting(NamedTuple):
    """In another ``context``, a judge may accept a text that it has turned down."""

    field: str
    text: str
    context: str = ""


class FirstLook:
    """At one page; ``known`` are the marks of its site."""

    def __init__(self, html: str, known: Iterable[int]) -> None:
        self._known = set(known)
        self._found = {_mark(html)}
        self.is_repeat = self._found <= self._known
        self.has_stopped = False

    def finds_news(self, reading: Reading) -> bool:
        sighted = {
            _mark(*sighting)
            for sighting in set(_sightings(reading))
            if _mark(sighting.field, sighting.text) not in self._known
        }
        self._found |= sighted
        self.has_stopped = sighted <= self._known and not _is_named_for_contacts(reading.page)
        return not self.has_stopped

    def new_marks(self, contacts: list[Contact]) -> set[int]:
        """Values are marked as the records give them, and as the page spells them."""
        proofs = [proof for contact in contacts for proof in contact.evidence]
        given = {_mark(it["field"], text) for it in proofs for text in {it["value"], it["text"]}}
        return (self._found | given) - self._known


def _mark(*texts: str) -> int:
    data = "\0".join(texts).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def _is_named_for_contacts(page: Page) -> bool:
    """On a contact, team or about page, a mere guess often is a value."""
    parts = urlsplit(page.url or "")
    return bool(rate_path(parts.path, parts.query)[1])


def _sightings(reading: Reading) -> Iterator[_Sighting]:
    if reading.owner:
        yield _Sighting("organization", reading.owner.value)
    for it in reading.candidates:
        if it.type in _TELLING_TYPES and it.guess in _TELLING_GUESSES:
            yield _Sighting(FIELD_OF_TYPE[it.type], it.value, _around(reading.page, it))
    for extra in find_extras(reading):
        yield _Sighting(extra.field, extra.mention.value)
    for record in reading.declared:
        for it in (*record.mentions, *record.extras):
            yield _Sighting(FIELD_OF_TYPE.get(it.type, it.type), it.value)
        yield _Sighting("opening_hours", record.opening_hours or "")


def _around(page: Page, mention: Mention) -> str:
    """As far as its line goes."""
    before = page.text[max(mention.start - _CONTEXT, 0) : mention.start].rpartition("\n")[2]
    after = page.text[mention.end : mention.end + _CONTEXT].partition("\n")[0]
    return f"{before}\n{after}"
