"""Item pipelines: extract from items that carry HTML; filter, de-duplicate and merge contacts."""

import logging
from collections import defaultdict, deque
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Self

from itemadapter import ItemAdapter, is_item
from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider, DropItem, NotConfigured
from scrapy.pipelines import ItemPipelineManager
from scrapy.utils.defer import deferred_from_coro
from scrapy.utils.misc import load_object

from scrapy_webstruct.components.extension import WebstructExtension, yields_only_contacts
from scrapy_webstruct.components.filtering import (
    FINGERPRINT_BYTES,
    Record,
    filtered,
    fingerprint,
    records_of,
)
from scrapy_webstruct.contacts.items import Contact, EntityGroup
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.site.scope import shared_host_key

logger = logging.getLogger(__name__)


class ExtractionPipeline:
    """Runs the extractor on the HTML in an item's ``WEBSTRUCT_HTML_FIELD``."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._extension = WebstructExtension.of(crawler)
        self._config = self._extension.config
        if not self._config.html_field:
            raise NotConfigured

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    async def process_item(self, item: Any) -> Any:
        if not is_item(item):
            return item
        adapter = ItemAdapter(item)
        html = _joined(adapter.get(self._config.html_field or ""))
        if not html:
            return item
        url = _first_text(adapter.get(self._config.url_field))
        result = await self._extension.extract(html, url)
        if result is None:
            return item
        if self._config.contacts_field:
            self._store(adapter, self._config.contacts_field, records_of(result), url)
        elif pipeline := self._crawler.get_item_pipeline(ContactPipeline):
            await pipeline.add(records_of(result))
        else:
            for record in records_of(result):
                await _send_through_pipelines(self._crawler, record)
        return item

    def _store(
        self, adapter: ItemAdapter, name: str, records: list[Record], url: str | None
    ) -> None:
        mobiles = _personal_mobiles(records) if self._config.no_people else set()
        allowed = filter(None, (filtered(record, self._config) for record in records))
        kept = (_without_mobiles(record, mobiles) for record in allowed)
        try:
            adapter[name] = [record for record in kept if record]
        except (KeyError, AttributeError, TypeError, ValueError):
            owner = type(adapter.item).__name__
            error = InputError(f"WEBSTRUCT_CONTACTS_FIELD: cannot set {name!r} of {owner}")
            self._extension.fail(url, error)


def _joined(value: object) -> bytes | str | None:
    """Item loaders leave lists of strings."""
    if isinstance(value, list | tuple):
        return "\n".join(part for part in value if isinstance(part, str))
    return value if isinstance(value, bytes | str) else None


def _first_text(value: object) -> str | None:
    if isinstance(value, list | tuple):
        value = value[0] if value else None
    return str(value) if value else None


class ContactPipeline:
    """Filters our items, drops duplicates and, with ``WEBSTRUCT_MERGE``, merges each site's."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._config = WebstructExtension.of(crawler).config
        self._skips_pipelines = bool(self._config.feed) and not yields_only_contacts(crawler)
        self._held: defaultdict[str, list[Record]] = defaultdict(list)
        self._hints: defaultdict[str, list[Record]] = defaultdict(list)
        self._with_exclusions: set[str] = set()
        self._outbox: deque[Any] = deque()
        self._on_their_way: set[int] = set()
        self._seen: set[bytes] = set()
        self._mobiles: dict[str, set[str]] = {}
        self.is_flushed = False
        # Off where the spider makes its own items of each site's records.
        self.sends_released = True
        # A resumed crawl adds to its feeds, and must not repeat what they have.
        folder = None if yields_only_contacts(crawler) else crawler.settings["JOBDIR"]
        self._seen_file = Path(folder, "webstruct.seen") if folder else None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    def open_spider(self) -> None:
        if self._seen_file and self._seen_file.exists():
            data, size = self._seen_file.read_bytes(), FINGERPRINT_BYTES
            self._seen = {data[start : start + size] for start in range(0, len(data), size)}
        processor = load_object(self._crawler.settings["ITEM_PROCESSOR"])
        if self._config.merge and not issubclass(processor, ContactItemProcessor):
            logger.warning(
                "If the crawl is stopped, merged contacts may find your pipelines closed. Set "
                "ITEM_PROCESSOR to scrapy_webstruct.ContactItemProcessor, or to a subclass of it."
            )
            self._crawler.signals.connect(self._flush_when_idle, signals.spider_idle)

    def _flush_when_idle(self) -> None:
        if self._held:
            deferred_from_coro(self._send_held())
            raise DontCloseSpider

    async def close_spider(self) -> None:
        await self.flush()
        if self._seen_file:
            self._seen_file.write_bytes(b"".join(self._seen))

    def process_item(self, item: Any) -> Any:
        if not isinstance(item, Contact | EntityGroup) or id(item) in self._on_their_way:
            return item
        record = self._filtered(item)
        if record is None:
            raise DropItem("left out by the WEBSTRUCT_* filters", log_level="DEBUG")
        if self._merges(record):
            self._held[_site(record)].append(record)
            raise DropItem("held, to be merged with its site's contacts", log_level="DEBUG")
        if not self._is_new(record, _site(record)):
            raise DropItem("a duplicate", log_level="DEBUG")
        return record

    def note_people(self, records: list[Record]) -> None:
        """Learn the mobiles that go with their owners, before a record without the name comes."""
        for record in records if self._config.no_people else ():
            if mobiles := _personal_mobiles([record]):
                self._mobiles.setdefault(_site(record), set()).update(mobiles)

    async def add(self, records: list[Record]) -> None:
        """Take records that no spider yielded."""
        self.note_people(records)
        for record in filter(None, map(self._filtered, records)):
            if self._merges(record):
                self._held[_site(record)].append(record)
            elif self._is_new(record, _site(record)):
                self._outbox.append(record)
        await self.send()

    def hold(self, key: str, records: list[Record], hints: Iterable[Contact] = ()) -> None:
        """Keep one page's records until ``release(key)`` or the end of the crawl."""
        self.note_people(records)
        self._hints[key] += filter(None, (filtered(hint, self._config) for hint in hints))
        for record in records:
            exclusions = self._config.exclude
            if exclusions and isinstance(record, Contact) and exclusions.apply(record) != record:
                self._with_exclusions.add(key)
            if kept := self._filtered(record):
                self._held[key].append(kept)

    def has_left_out(self, key: str) -> bool:
        """Whether the pages of a site that is being held may show what is not to be stored."""
        return self._config.no_people or key in self._with_exclusions

    def release(self, key: str, site: str) -> list[Record]:
        """All records of a finished site. Those not yet seen for ``site`` await ``send``."""
        from scrapy_webstruct.site.merge import merge_contacts
        from scrapy_webstruct.site.reports import contacts_among

        records = list(filter(None, map(self._without_mobiles, self._held.pop(key, []))))
        self._with_exclusions.discard(key)
        hints = contacts_among(self._hints.pop(key, []))
        if self._config.merge:
            contacts = contacts_among(records)
            merged = merge_contacts(contacts, hints)
            self._crawler.stats.inc_value("webstruct/merged", len(contacts) - len(merged))
            records = [*merged, *(each for each in records if isinstance(each, EntityGroup))]
        if self.sends_released:
            self._outbox.extend(record for record in records if self._is_new(record, site))
        return records

    def post(self, items: Iterable[Any]) -> None:
        """Finished items of the contacts spider, which await ``send`` and pass as they are."""
        self._outbox.extend(items)

    async def send(self) -> None:
        while self._outbox:
            record = self._outbox.popleft()
            self._on_their_way.add(id(record))
            try:
                if self._skips_pipelines:
                    await _send_to_feeds(self._crawler, record)
                else:
                    await _send_through_pipelines(self._crawler, record)
            finally:
                self._on_their_way.discard(id(record))

    async def flush(self) -> None:
        """Send all that is held, as the crawl ends."""
        self.is_flushed = True
        await self._send_held()

    async def _send_held(self) -> None:
        await self.send()
        for key in list(self._held):
            self.release(key, key)
            await self.send()

    def _merges(self, record: Record) -> bool:
        has_site = record.site is not None
        return self._config.merge and isinstance(record, Contact) and has_site

    def _filtered(self, record: Record) -> Record | None:
        kept = filtered(record, self._config)
        kept = kept and self._without_mobiles(kept)
        if kept is None:
            self._crawler.stats.inc_value("webstruct/filtered")
        return kept

    def _without_mobiles(self, record: Record) -> Record | None:
        mobiles = self._mobiles and self._mobiles.get(_site(record))
        return _without_mobiles(record, mobiles) if mobiles else record

    def _is_new(self, record: Record, site: str) -> bool:
        mark = fingerprint(record, site)
        if mark in self._seen:
            self._crawler.stats.inc_value("webstruct/duplicates")
            return False
        self._seen.add(mark)
        return True


class ContactItemProcessor(ItemPipelineManager):
    """An ``ITEM_PROCESSOR`` that lets the held contacts through before any pipeline closes.

    Pipelines close all at once, and no signal comes between the last item and that.
    """

    async def close_spider_async(self) -> None:
        if self.crawler and (pipeline := self.crawler.get_item_pipeline(ContactPipeline)):
            await pipeline.flush()
        await super().close_spider_async()


# These, and merging, load NumPy and the model, which a plain crawl needs only in its workers.
def _personal_mobiles(records: list[Record]) -> set[str]:
    from scrapy_webstruct.site.privacy import personal_mobiles

    return personal_mobiles([record for record in records if isinstance(record, Contact)])


def _without_mobiles(record: Record, mobiles: set[str]) -> Record | None:
    from scrapy_webstruct.site.omissions import without_mobiles

    return without_mobiles(record, mobiles)


def _site(record: Record) -> str:
    return (record.url and shared_host_key(record.url)) or record.site or ""


async def _send_to_feeds(crawler: Crawler, record: Record) -> None:
    await crawler.signals.send_catch_log_async(
        signals.item_scraped, item=record, response=None, spider=crawler.spider
    )


async def _send_through_pipelines(crawler: Crawler, record: Record) -> None:
    scraper = crawler.engine.scraper
    try:
        await scraper.start_itemproc_async(record, response=None)
    finally:
        # A closing scraper waits for this item, but looks again only when a response is done.
        # There is no public way to wake it, hence the upper bound on Scrapy's version.
        slot = scraper.slot
        if slot and slot.closing and not slot.closing.called and slot.is_idle() and crawler.spider:
            slot.closing.callback(crawler.spider)
