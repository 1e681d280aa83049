"""Tell whether a page may hold a value that its site has not given, before it is read in full.

What is known of a site is a set of marks. Each is the hash of a page, of a value that a record
gave, or of a sighting with the text around it.
"""

import re
from collections.abc import Iterator
from hashlib import blake2b
from itertools import pairwise
from typing import NamedTuple

from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.candidates.firms import domain_label
from scrapy_webstruct.contacts.grouping.declared import declared_records
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.contacts.mentions import key_of
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.line_hints import hints_in, is_name
from scrapy_webstruct.site.sightings import are_alike, kind_of_page
from scrapy_webstruct.values.countries import region_of_host
from scrapy_webstruct.values.ids import find_ids
from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile

_TITLE_BREAK = re.compile(r" [-/~]|[-:] |[|·•»«›>–—]")
_LONGEST_NAME = 60
_LEAST_TEAM = 3
_CONTEXT = 80


class _Sighting(NamedTuple):
    """In another ``context``, a judge may accept a text that it has turned down."""

    field: str
    text: str
    context: str = ""


def mark_of_page(html: str) -> int:
    return _mark(html)


def new_sightings(page: Page, known: set[int]) -> set[int]:
    """The marks of those that no record has given, and no page has had in the same context."""
    sightings = {*_found_by_rules(page), *(_Sighting("hint", hint) for hint in _hints(page, known))}
    return {_mark(*it) for it in sightings if _mark(it.field, it.text) not in known} - known


def given_values(contacts: list[Contact]) -> set[int]:
    """The marks of their values, as the records give them and as the page spells them."""
    proofs = [proof for contact in contacts for proof in contact.evidence]
    return {_mark(it["field"], text) for it in proofs for text in {it["value"], it["text"]}}


def _mark(*texts: str) -> int:
    data = "\0".join(texts).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def _found_by_rules(page: Page) -> Iterator[_Sighting]:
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


def _hints(page: Page, known: set[int]) -> Iterator[str]:
    lines = page.lines[bool(page.title) :]
    for line in lines:
        yield from hints_in(line)
    names = [(line, below) for line, below in pairwise([*lines, ""]) if is_name(line)]
    # The line below a name may be a role that no list has.
    yield from (f"{name}\n{below[:_CONTEXT]}" for name, below in names)
    # A new spelling of the owner's name may win on this page.
    label = domain_label(page.host or "")
    for part in map(str.strip, _TITLE_BREAK.split(page.title[:300])):
        if len(part) < _LONGEST_NAME and are_alike(label, key_of(part)):
            yield f"title: {part}"
    # On a front, contact or team page the judges accept what they turn down elsewhere.
    is_list = sum(_mark("person", name) not in known for name, _ in names) >= _LEAST_TEAM
    if is_list or kind_of_page(page.url) not in ("aside", "other"):
        yield page.url or ""


def _around(page: Page, start: int, end: int) -> str:
    """As far as its line goes."""
    before = page.text[max(start - _CONTEXT, 0) : start].rpartition("\n")[2]
    after = page.text[end : end + _CONTEXT].partition("\n")[0]
    return f"{before}\n{after}"
