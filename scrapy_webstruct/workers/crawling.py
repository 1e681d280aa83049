"""What a worker does for the add-on: read a page, unless a first look finds nothing new on it."""

from collections import Counter
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

from scrapy_webstruct.contacts.items import Result
from scrapy_webstruct.page.decoding import decode_html

if TYPE_CHECKING:
    from scrapy_webstruct.contacts.extractor import ContactExtractor


# Those of a Result that take a reading. Its ``html`` never crosses, as both sides have the body.
FIELDS = frozenset({"contacts", "groups", "hints", "entities"})


class Source(NamedTuple):
    body: bytes | str
    url: str | None
    encoding: str | None = None

    def html(self) -> str:
        return decode_html(self.body, self.encoding)


class Findings(NamedTuple):
    """``fields`` are those of a Result that are worth sending; none if the page was not read."""

    fields: dict[str, Any]
    entity_counts: Counter[str]
    marks: set[int]


def read_page(extractor: "ContactExtractor", source: Source, with_entities: bool) -> Findings:
    result = extractor.extract(source.body, source.url, source.encoding)
    return _findings(result, with_entities, set())


def read_if_new(
    extractor: "ContactExtractor", source: Source, with_entities: bool, marks: Iterable[int]
) -> Findings:
    """``marks`` are what is known of the page's site; the findings have those to add."""
    # Here, so that Scrapy's process can name this function without loading NumPy.
    from scrapy_webstruct.site.first_look import given_values, mark_of_page, new_sightings

    known, html = set(marks), source.html()
    if (of_page := mark_of_page(html)) in known:
        return Findings({}, Counter(), set())
    page = extractor._parse(html, source.url)
    if not (sighted := new_sightings(page, known)) and known:
        return Findings({}, Counter(), {of_page})
    result = extractor._read(page)
    return _findings(result, with_entities, {of_page, *sighted, *given_values(result.contacts)})


def _findings(result: Result, with_entities: bool, marks: set[int]) -> Findings:
    from scrapy_webstruct.contacts.extractor import count_entities

    names = FIELDS if with_entities else FIELDS - {"entities"}
    fields = {name: getattr(result, name) for name in names}
    return Findings(fields, count_entities(result), marks)
