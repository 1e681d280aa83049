"""The one line that wires everything."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import BaseSettings
from scrapy.utils.misc import load_object

from scrapy_webstruct.components.extension import WebstructExtension, yields_only_contacts
from scrapy_webstruct.components.feeds import add_contacts_feed
from scrapy_webstruct.components.middlewares import (
    WebstructDownloaderMiddleware,
    WebstructSpiderMiddleware,
)
from scrapy_webstruct.components.pipelines import (
    ContactItemProcessor,
    ContactPipeline,
    ExtractionPipeline,
)
from scrapy_webstruct.exports.exporters import FEED_EXPORTERS

_SPIDER_LOADER = "scrapy_webstruct.spider.loader.ContactSpiderLoader"
_COMPONENTS = (
    ("EXTENSIONS", WebstructExtension, 0),
    # Responses reach it after decompression, redirects and retries.
    ("DOWNLOADER_MIDDLEWARES", WebstructDownloaderMiddleware, 540),
    # Close to the engine, so that a project's spider middlewares see only their own items.
    ("SPIDER_MIDDLEWARES", WebstructSpiderMiddleware, 40),
    ("ITEM_PIPELINES", ExtractionPipeline, 10),
    ("ITEM_PIPELINES", ContactPipeline, 20),
)


class Addon:
    """Enables every component that the project has not placed or disabled itself."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        settings.set("SPIDER_LOADER_CLASS", _SPIDER_LOADER, "addon")

    def update_settings(self, settings: BaseSettings) -> None:
        for name, component, priority in _COMPONENTS:
            add_component(settings, name, component, priority)
        settings.set("ITEM_PROCESSOR", ContactItemProcessor, "addon")
        add_exporters(settings)
        if feed := settings.get("WEBSTRUCT_FEED"):
            has_own_items = not yields_only_contacts(self._crawler)
            add_contacts_feed(settings, str(feed), has_own_items=has_own_items)


def add_component(settings: BaseSettings, name: str, component: type, priority: int) -> None:
    """Add it unless it, or a subclass of it, is listed already."""
    listed = settings.getdict(name)
    for path in listed:
        try:
            other = load_object(path)
        except (ImportError, NameError):
            continue  # Scrapy reports it, unless it is only listed to be disabled.
        if isinstance(other, type) and issubclass(other, component):
            return
    settings.set(name, {**listed, component: priority}, settings.getpriority(name) or 0)


def add_exporters(settings: BaseSettings) -> None:
    exporters = FEED_EXPORTERS | settings.getdict("FEED_EXPORTERS")
    settings.set("FEED_EXPORTERS", exporters, settings.getpriority("FEED_EXPORTERS") or 0)
