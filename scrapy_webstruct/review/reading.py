"""Read a job's kept pages again, with the crawl's settings and the model in use."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from scrapy.settings import Settings

from scrapy_webstruct.components.config import Config, setting_name
from scrapy_webstruct.components.filtering import filtered, records_of
from scrapy_webstruct.contacts.extractor import ContactExtractor
from scrapy_webstruct.contacts.items import Contact, EntityGroup, Result
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.review.corrections.edit import AcceptedPage
from scrapy_webstruct.review.corrections.store import Store
from scrapy_webstruct.site.corrections.cards import Card
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.reports import Record, contacts_among

_SETTINGS = ("region", "scope", "min_confidence", "max_bytes", "cloaked_emails", "merge", "types")
_PAGES_IN_MEMORY = 24


def config_of(job: Job) -> Config:
    names = set(map(setting_name, _SETTINGS))
    given = {name: value for name, value in job.settings.items() if name in names}
    config = Config.from_settings(Settings({"WEBSTRUCT_MERGE": True, **given}))
    return replace(config, no_people=job.omissions.no_people, exclude=job.omissions.exclusions)


class SiteReader:
    def __init__(self, model: Model | Path | str | None, config: Config) -> None:
        self.config = config
        self._extractor = ContactExtractor(
            model,
            region=config.region,
            scope=config.scope,
            min_confidence=config.min_confidence,
            max_bytes=config.max_bytes,
            cloaked_emails=config.cloaked_emails,
        )

    def page(self, html: str, url: str) -> Result:
        return self._extractor.extract(html, url=url)

    def records(self, html: str, url: str) -> list[Record]:
        return self._kept(records_of(self.page(html, url)))

    def merged(self, records: list[Record], hints: Iterable[Contact] = ()) -> list[Record]:
        if not self.config.merge:
            return records
        groups = [record for record in records if isinstance(record, EntityGroup)]
        return [*merge_contacts(contacts_among(records), hints), *groups]

    def site(self, pages: Mapping[str, str], settled: Iterable[Record] = ()) -> list[Record]:
        """``settled`` are the records of further pages, which are not to be read again."""
        records, hints = list(settled), []
        for url, html in pages.items():
            result = self.page(html, url)
            records += self._kept(records_of(result))
            hints += contacts_among(self._kept(result.hints))
        return self.merged(records, hints)

    def _kept(self, records: Iterable[Record]) -> list[Record]:
        return [kept for record in records if (kept := filtered(record, self.config))]


def on_pages(records: Iterable[Record], urls: Collection[str]) -> list[Record]:
    """What these pages show of merged records."""
    found: list[Record] = []
    for card in map(Card.of, records if urls else ()):
        for name, value in card.pairs():
            if not any(proof["url"] in urls for proof in card.proofs_of(name, value)):
                is_unmarked = name == "country" and not card.proofs_of(name, value)
                card.take(name, "" if is_unmarked else value)
        here = [proof for proof in card.proofs if proof["url"] in urls]
        card.is_changed |= here != card.proofs
        card.proofs = here
        if here and not card.is_emptied and card.is_contact:
            found.append(card.contact(""))
        elif group := card.group(""):
            found.append(group)
    return found


class KeptPages:
    """The job's pages, and the copies of accepted ones. The latest are held parsed and tagged."""

    def __init__(self, job: Job, store: Store, reader: SiteReader) -> None:
        self._job, self._store, self._reader = job, store, reader
        self._parsed = lru_cache(_PAGES_IN_MEMORY)(_OpenPage)
        self._tagged = lru_cache(_PAGES_IN_MEMORY)(self._tag)

    def urls(self, site: str) -> list[str]:
        return [entry.url for entry in self._job.pages(site)]

    def current(self, site: str, url: str) -> str | None:
        return self._job.page_html(url, site)

    def copy(self, site: str, accepted: AcceptedPage) -> str:
        return self._store.page_html(site, accepted.digest)

    def parsed(self, html: str, url: str) -> Page:
        return self._parsed(html, url)

    def tagged(self, page: Page) -> list[Span]:
        return self._tagged(page)

    def _tag(self, page: Page) -> list[Span]:
        entities = self._reader.page(page.html, page.url or "").entities
        spans = (
            Span(it.type, *page.text_range(it.start, it.end), it.confidence)
            for it in entities
            if it.origin == "text"
        )
        return [span for span in spans if span.start < span.end]


class _OpenPage(Page):
    """Remembers where evidence stands, as each edit asks that of all of it."""

    def __init__(self, html: str, url: str) -> None:
        super().__init__(html, url)
        self._text_ranges: dict[tuple[int, int], tuple[int, int]] = {}

    def text_range(self, source_start: int, source_end: int) -> tuple[int, int]:
        key = source_start, source_end
        if key not in self._text_ranges:
            self._text_ranges[key] = super().text_range(*key)
        return self._text_ranges[key]
