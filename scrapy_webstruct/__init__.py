"""Turn web sites into contact records.

The names in ``__all__`` and the ``toolkit`` package are public. All other modules are private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from scrapy_webstruct.batch.call import crawl_sites as crawl_sites
    from scrapy_webstruct.batch.call import crawl_sites_async as crawl_sites_async
    from scrapy_webstruct.components.addon import Addon as Addon
    from scrapy_webstruct.components.extension import WebstructExtension as WebstructExtension
    from scrapy_webstruct.components.middlewares import (
        WebstructDownloaderMiddleware as WebstructDownloaderMiddleware,
    )
    from scrapy_webstruct.components.middlewares import (
        WebstructSpiderMiddleware as WebstructSpiderMiddleware,
    )
    from scrapy_webstruct.components.pipelines import ContactItemProcessor as ContactItemProcessor
    from scrapy_webstruct.components.pipelines import ContactPipeline as ContactPipeline
    from scrapy_webstruct.components.pipelines import ExtractionPipeline as ExtractionPipeline
    from scrapy_webstruct.contacts.extractor import ContactExtractor as ContactExtractor
    from scrapy_webstruct.contacts.items import Contact as Contact
    from scrapy_webstruct.contacts.items import Entity as Entity
    from scrapy_webstruct.contacts.items import EntityGroup as EntityGroup
    from scrapy_webstruct.contacts.items import Evidence as Evidence
    from scrapy_webstruct.contacts.items import Result as Result
    from scrapy_webstruct.errors import WebstructError as WebstructError
    from scrapy_webstruct.model.file import load_model as load_model
    from scrapy_webstruct.page.document import HTMLTextExtractor as HTMLTextExtractor
    from scrapy_webstruct.site.results import SiteResult as SiteResult
    from scrapy_webstruct.spider.contact_spider import ContactSpider as ContactSpider

# Imported on first use, so that tagging a page loads neither Twisted nor scikit-learn.
_MODULES = {
    "Addon": "components.addon",
    "Contact": "contacts.items",
    "ContactExtractor": "contacts.extractor",
    "ContactItemProcessor": "components.pipelines",
    "ContactPipeline": "components.pipelines",
    "ContactSpider": "spider.contact_spider",
    "Entity": "contacts.items",
    "EntityGroup": "contacts.items",
    "Evidence": "contacts.items",
    "ExtractionPipeline": "components.pipelines",
    "HTMLTextExtractor": "page.document",
    "Result": "contacts.items",
    "SiteResult": "site.results",
    "WebstructDownloaderMiddleware": "components.middlewares",
    "WebstructError": "errors",
    "WebstructExtension": "components.extension",
    "WebstructSpiderMiddleware": "components.middlewares",
    "crawl_sites": "batch.call",
    "crawl_sites_async": "batch.call",
    "load_model": "model.file",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
