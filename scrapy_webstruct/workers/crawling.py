"""What is done with a page for the add-on: it is read only as far as it may have something new."""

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
    """``fields`` are those of a Result that are worth sending; none if nothing was new."""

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
    from scrapy_webstruct.site import first_look

    known, html = set(marks), source.html()
    if (of_page := first_look.mark_of_page(html)) in known:
        return Findings({}, Counter(), set())
    page = extractor._parse(html, source.url)
    if not (sighted := first_look.new_sightings(page, known)) and known:
        return Findings({}, Counter(), {of_page})
    reading = extractor._read_values(page)
    if known and not first_look.has_new_value(reading, known):
        return Findings({}, Counter(), {of_page, *sighted})
    result = extractor._read_records(reading)
    given = first_look.given_values(result.contacts)
    return _findings(result, with_entities, {of_page, *sighted, *given})


def _findings(result: Result, with_entities: bool, marks: set[int]) -> Findings:
    from scrapy_webstruct.contacts.extractor import count_entities

    names = FIELDS if with_entities else FIELDS - {"entities"}
    fields = {name: getattr(result, name) for name in names}
    return Findings(fields, count_entities(result), marks)
