"""Lets ``scrapy crawl contacts`` find our spider in any project."""

from scrapy import Spider
from scrapy.spiderloader import SpiderLoader

_NAME = "contacts"


class ContactSpiderLoader(SpiderLoader):
    """The project's spiders, and ``contacts`` unless one of them has that name."""

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name == _NAME and spider_name not in super().list():
            # Here, so that a crawl with any other spider does not pay for it.
            from scrapy_webstruct.spider.contact_spider import ContactSpider

            return ContactSpider
        return super().load(spider_name)

    def list(self) -> list[str]:
        return sorted({*super().list(), _NAME})
