"""Lets ``scrapy crawl contacts`` find our spider in any project."""

from scrapy import Spider
from scrapy.spiderloader import SpiderLoader

from scrapy_webstruct.spider.contact_spider import ContactSpider


class ContactSpiderLoader(SpiderLoader):
    """The project's spiders, and ``contacts`` unless one of them has that name."""

    def load(self, spider_name: str) -> type[Spider]:
        if spider_name == ContactSpider.name and spider_name not in super().list():
            return ContactSpider
        return super().load(spider_name)

    def list(self) -> list[str]:
        return sorted({*super().list(), ContactSpider.name})
