"""Tell whether a page may hold a value that its site has not given, before it is read in full.

What is known of a site is a set of marks. Each is the hash of a page, of a value that a record
gave, or of a sighting with the text around it.
"""

from collections.abc import Iterable, Iterator
from hashlib import blake2b
from typing import NamedTuple

from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.grouping.declared import Declared, declared_records
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE, Contact
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.line_hints import find_hints
from scrapy_webstruct.site.sightings import kind_of_page
from scrapy_webstruct.values.countries import region_of_host
from scrapy_webstruct.values.ids import find_ids
from scrapy_webstruct.values.social import SOCIAL_LINK, social_profile

_LEAST_TEAM = 3
_CONTEXT = 80
# A site gets this mark for a name that is less sure. Any page may then give another, so a few
# more are read, and each leaves one of the tries as its mark.
_SURE_OWNER = 0.6
_DOUBTFUL_OWNER = 0
_TRIES_FOR_OWNER = frozenset(range(1, 6))


class _Sighting(NamedTuple):
    """In another ``context``, a judge may accept a text that it has turned down."""

    field: str
    text: str
    context: str = ""


def mark_of_page(html: str) -> int:
    return _mark(html)


def new_sightings(page: Page, known: set[int]) -> set[int]:
    """The marks of some that no record has given, and no page has had in the same context."""
    marks = _unknown((_Sighting("hint", hint) for hint in _hints(page, known)), known)
    if _DOUBTFUL_OWNER in known and (tries := _TRIES_FOR_OWNER - known):
        marks.add(min(tries))
    # A reading runs the rules anyway. On a first page they tell what it turns down in the footer.
    if marks and known:
        return marks
    return marks | _unknown([*_channels(page), *_extras(page, declared_records(page))], known)


def has_new_value(reading: Reading, known: set[int]) -> bool:
    """Whether its values, once judged, are worth grouping and writing with their evidence."""
    values = [*reading.values, *filter(None, [reading.owner])]
    if any(_mark(FIELD_OF_TYPE[it.type], it.value) not in known for it in values):
        return True
    return bool(_unknown(_extras(reading.page, reading.declared), known))


def given_values(contacts: list[Contact]) -> set[int]:
    """The marks of their values, as the records give them and as the page spells them."""
    proofs = [proof for contact in contacts for proof in contact.evidence]
    marks = {_mark(it["field"], text) for it in proofs for text in {it["value"], it["text"]}}
    if any(it["field"] == "organization" and it["confidence"] < _SURE_OWNER for it in proofs):
        marks.add(_DOUBTFUL_OWNER)
    return marks


def _unknown(sightings: Iterable[_Sighting], known: set[int]) -> set[int]:
    return {_mark(*it) for it in set(sightings) if _mark(it.field, it.text) not in known} - known


def _mark(*texts: str) -> int:
    data = "\0".join(texts).encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest())


def _channels(page: Page) -> Iterator[_Sighting]:
    for it in find_channels(page, []):
        yield _Sighting(FIELD_OF_TYPE[it.type], it.value, _around(page, it.start, it.end))


def _extras(page: Page, declared: list[Declared]) -> Iterator[_Sighting]:
    """What no judge is asked about."""
    for number in find_ids(page.text, region_of_host(page.host or "")):
        yield _Sighting("ids", number.value, _around(page, number.start, number.end))
    for link in page.tree.matching(SOCIAL_LINK, page.links):
        if profile := social_profile(page.tree.attributes(link).get("href", "")):
            yield _Sighting("social", profile[1])
    for record in declared:
        for it in (*record.mentions, *record.extras):
            yield _Sighting(FIELD_OF_TYPE.get(it.type, it.type), it.value)
        yield _Sighting("opening_hours", record.opening_hours or "")


def _hints(page: Page, known: set[int]) -> Iterator[str]:
    texts, names = find_hints(page)
    yield from texts
    # On a front, contact or team page the judges accept what they turn down elsewhere.
    is_list = sum(_mark("person", name) not in known for name in names) >= _LEAST_TEAM
    if is_list or kind_of_page(page.url) not in ("aside", "other"):
        yield page.url or ""


def _around(page: Page, start: int, end: int) -> str:
    return page.text[max(start - _CONTEXT, 0) : end + _CONTEXT // 2]
