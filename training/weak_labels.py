"""Examples from unlabelled pages: what their markup and links confirm, and hard negatives."""

from collections.abc import Iterable, Iterator

from scrapy_webstruct.contacts.candidates.channels import find_channels
from scrapy_webstruct.contacts.grouping.declared import declared_records
from scrapy_webstruct.contacts.mentions import TYPES
from scrapy_webstruct.model.features.columns import Encoder
from scrapy_webstruct.model.spans import LabelledPage, Span, tags_of
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.examples import Example, example_of, sequences_of
from scrapy_webstruct.model.training.projection import project
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.sites import site_of

_ALSO_IN_PROSE = ("ORG", "CITY", "STATE", "COUNTRY")


def weak_examples(pages: Iterable[Page], draft: Model, encoder: Encoder) -> Iterator[Example]:
    """Only the sequences with such an example; ``draft`` labels the other tokens in them."""
    for page in pages:
        guessed, confirmed = draft.find_spans(page), _confirmed(page)
        if confirmed or _has_contact_details(page, guessed):
            spans = [span for span in guessed if not _overlaps(span, confirmed)] + confirmed
            targets = [span for span in confirmed if span.type != "ORG"]
        else:
            spans = [span for span in guessed if span.type in _ALSO_IN_PROSE]
            targets = [span for span in guessed if span.type not in (*_ALSO_IN_PROSE, "PER")]
        marks = tags_of(page, targets)
        if sequences := [s for s in sequences_of(page) if any(marks[n] != "O" for n in s)]:
            url = page.url or ""
            labelled = LabelledPage(url, site_of(url) or url, page, spans)
            yield example_of(labelled, sequences, encoder)


def _confirmed(page: Page) -> list[Span]:
    records = [
        {kind: [m.text for m in mentions if m.type == kind] for kind in TYPES}
        for mentions in (record.mentions for record in declared_records(page))
    ]
    declared = project(page, records).spans if records else []
    linked = (Span(m.type, m.start, m.end) for m in find_channels(page, []) if m.links)
    return declared + [span for span in linked if not _overlaps(span, declared)]


def _has_contact_details(page: Page, guessed: list[Span]) -> bool:
    has_number = any(number.cue in ("phone", "fax", "both") for number in page.numbers)
    return bool(page.emails) or has_number or any(span.type == "ZIPCODE" for span in guessed)


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(span.start < other.end and other.start < span.end for other in others)
