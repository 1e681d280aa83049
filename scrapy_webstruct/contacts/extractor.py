"""From a page's bytes to its contact records."""

import os
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from scrapy_webstruct.contacts.entity_groups import group_entities
from scrapy_webstruct.contacts.extras import CONFIDENCE, add_extras, find_extras
from scrapy_webstruct.contacts.items import Contact, Entity, Result, defer, finder_of
from scrapy_webstruct.contacts.judges.panel import Judges, bundled_judges
from scrapy_webstruct.contacts.lessons.cells import add_preferences
from scrapy_webstruct.contacts.mentions import CONTACT_TYPES, TYPES, Mention, text_mention
from scrapy_webstruct.contacts.preparing import prepare_values
from scrapy_webstruct.contacts.reading import Reading
from scrapy_webstruct.contacts.scope import SelectedParts, compile_scope
from scrapy_webstruct.contacts.writing import write_contact, write_hints
from scrapy_webstruct.errors import InputError, PageTooLargeError
from scrapy_webstruct.model.file import is_model_file, load_model
from scrapy_webstruct.model.skimming import tag_skimmed
from scrapy_webstruct.model.spans import SpanFinder, Tagging
from scrapy_webstruct.model.tagger import Lessons, Model
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.countries import country_code
from scrapy_webstruct.values.sites import site_of

# A page that is denser than real pages are would take far more memory than its size suggests.
_BYTES_A_TOKEN = 5
_LEAST_TOKEN_LIMIT = 2_000_000


class ContactExtractor:
    """Finds the entities and contact records of HTML pages. Threads may share one.

    ``model`` is a model file, a toolkit pipeline or the import path of one; a pickled pipeline
    needs ``allow_pickle``. ``region`` is the country to assume where a page gives no better hint.
    ``scope`` is a CSS or XPath selector. Values below ``min_confidence`` are left out, and a page
    over ``max_bytes`` is refused. Without ``cloaked_emails``, only mailboxes that the page's
    source spells out are given.
    """

    def __init__(
        self,
        model: object = None,
        *,
        region: str | None = None,
        scope: str | None = None,
        min_confidence: float = 0.0,
        max_bytes: int = 10_000_000,
        allow_pickle: bool = False,
        cloaked_emails: bool = True,
    ) -> None:
        if not 0 <= min_confidence <= 1:
            raise InputError(f"the minimum confidence must be from 0 to 1, not {min_confidence}")
        if max_bytes < 1:
            raise InputError(f"the size limit must be at least 1 byte, not {max_bytes}")
        self._region = _checked_region(region)
        self._scope = compile_scope(scope) if scope else None
        self._min_confidence = min_confidence
        self._max_bytes = max_bytes
        self._allow_pickle = allow_pickle
        self._cloaked_emails = cloaked_emails
        self._tagger = _open_model(model, allow_pickle)
        self._judges = bundled_judges()
        prepare_values()
        is_file = isinstance(model, str | os.PathLike) and os.path.isfile(model)
        self._model = os.path.abspath(model) if is_file else model  # type: ignore[call-overload]

    def __reduce__(self) -> tuple[Any, ...]:
        """Only the arguments travel; the other process loads the model for itself."""
        rebuild = partial(
            type(self),
            region=self._region,
            scope=self._scope and f"({self._scope})",
            min_confidence=self._min_confidence,
            max_bytes=self._max_bytes,
            allow_pickle=self._allow_pickle,
            cloaked_emails=self._cloaked_emails,
        )
        return rebuild, (self._model,)

    def extract(
        self,
        html: bytes | str,
        url: str | None = None,
        encoding: str | None = None,
        region: str | None = None,
    ) -> Result:
        """``encoding`` is the charset of the HTTP header, if there was one."""
        if not isinstance(html, bytes | bytearray | str):
            raise TypeError(f"html must be bytes or str, not {type(html).__name__}")
        if len(html) > self._max_bytes:
            raise PageTooLargeError(f"the page is over the limit of {self._max_bytes:,} bytes")
        region = _checked_region(region)
        return self._read(self._parse(decode_html(html, encoding), url), region)

    def _parse(self, html: str, url: str | None) -> Page:
        max_tokens = max(self._max_bytes // _BYTES_A_TOKEN, _LEAST_TOKEN_LIMIT)
        return Page(html, url, abridged=self._model is None, max_tokens=max_tokens)

    def _read(self, page: Page, region: str | None = None) -> Result:
        return read_page(
            page,
            self._tagger,
            self._judges,
            skims=self._model is None,
            region=region or self._region,
            scope=SelectedParts(page, self._scope) if self._scope else None,
            min_confidence=self._min_confidence,
            cloaked_emails=self._cloaked_emails,
        )

    def _read_values(self, page: Page) -> Reading:
        """The first half of ``_read``, for the bundled model and no filter."""
        model = load_model()
        tagging = tag_skimmed(model, page)
        reading = Reading(page, tagging, model.lexicon, self._region, None, self._cloaked_emails)
        reading.judge_values(self._judges)
        return reading

    def _read_records(self, reading: Reading) -> Result:
        """The second half."""
        return _grouped_and_written(reading, self._judges, {}, [], 0)


def read_page(
    page: Page,
    tagger: SpanFinder,
    judges: Judges,
    *,
    skims: bool = False,
    region: str | None = None,
    scope: SelectedParts | None = None,
    min_confidence: float = 0.0,
    cloaked_emails: bool = True,
) -> Result:
    if isinstance(tagger, Model):
        tagging = tag_skimmed(tagger, page) if skims else tagger.tag(page)
    else:
        tagging = Tagging.of(page, tagger.find_spans(page))
    known = set(getattr(tagger, "types", None) or TYPES)
    # With a model of a user's own, the ORG and CITY of a job post belong to that post.
    own_types = set(TYPES) if known.issuperset(TYPES) else set()
    others = [
        text_mention(page, *span)
        for span in tagging.spans
        if span.type not in own_types
        and span.confidence >= min_confidence
        and (not scope or scope.has_text(span.start))
    ]
    groups = group_entities(page, others, _site(page)) if others else []
    if known & CONTACT_TYPES:
        model = tagger if isinstance(tagger, Model) else load_model()
        reading = Reading(page, tagging, model.lexicon, region, scope, cloaked_emails)
        reading.judge_values(judges)
        others = [mention for mention in others if mention.type not in TYPES]
        result = _grouped_and_written(reading, judges, model.lessons, others, min_confidence)
    else:
        result = Result(page.html)
        defer(result, "entities", _Entities(page, lambda: others, min_confidence))
    result.groups = [group for group in groups if not set(TYPES).issuperset(group.entities)]
    return result


def _grouped_and_written(
    reading: Reading, judges: Judges, lessons: Lessons, others: list[Mention], min_confidence: float
) -> Result:
    """From a reading that has its values. ``others`` are the entities of a user's own types."""
    page, site = reading.page, _site(reading.page)
    reading.judge_groups(judges, lessons)
    # Before the records are written, which drops the unsure values from their groups.
    of_reading = partial(reading.entities, reading.grouped())
    result = Result(page.html, contacts=_contacts(reading, site, min_confidence))
    result.hints = write_hints(reading, site)
    if lessons:
        add_preferences(result.contacts + result.hints, reading.layout, lessons)
    defer(result, "entities", _Entities(page, lambda: others + of_reading(), min_confidence))
    return result


def _site(page: Page) -> str | None:
    return site_of(page.url) if page.url else None


@dataclass
class _Entities:
    """Works out a page's entities when called."""

    page: Page
    find_mentions: Callable[[], list[Mention]]
    min_confidence: float

    def mentions(self) -> list[Mention]:
        return [it for it in self.find_mentions() if it.confidence >= self.min_confidence]

    def __call__(self) -> list[Entity]:
        entities = [mention.entity(self.page) for mention in self.mentions()]
        return sorted(entities, key=lambda entity: entity.start)


def count_entities(result: Result) -> Counter[str]:
    """By type, without working out their offsets and XPaths."""
    find = finder_of(result, "entities")
    return Counter(it.type for it in (find.mentions() if find else result.entities))


def _contacts(reading: Reading, site: str | None, min_confidence: float) -> list[Contact]:
    if reading.owner and reading.owner.confidence < min_confidence:
        reading.owner = None
    for group in reading.groups:
        group.keep(lambda mention: mention.confidence >= min_confidence)
    contacts = {
        g: write_contact(reading, g, site, min_confidence) for g in reading.groups if g.is_record()
    }
    if contacts and min_confidence <= CONFIDENCE and (extras := list(find_extras(reading))):
        add_extras(reading, extras, contacts)
    return list(contacts.values())


def _checked_region(region: str | None) -> str | None:
    if region and not (code := country_code(region)):
        raise InputError(f"the region {region!r} is no ISO country code, such as US or DE")
    return code if region else None


def _open_model(model: Any, allow_pickle: bool) -> SpanFinder:
    if model is None or (isinstance(model, str | os.PathLike) and is_model_file(model)):
        return load_model(model)
    from scrapy_webstruct.toolkit._adapters import open_model

    return open_model(model, allow_pickle)
