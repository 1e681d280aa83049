"""A spider that knows nothing of contacts. With the add-on, its crawl yields them as well."""

from urllib.parse import urlsplit

import scrapy
from scrapy.linkextractors import LinkExtractor


class TitlesSpider(scrapy.Spider):
    """Lists the title of every page: ``scrapy crawl titles -a sites=URL,URL``."""

    name = "titles"

    def __init__(self, sites, **kwargs):
        super().__init__(**kwargs)
        self.sites = sites.split(",")

    async def start(self):
        for url in self.sites:
            yield scrapy.Request(url)

    def parse(self, response):
        yield {"page": response.url, "title": response.css("title::text").get()}
        own_links = LinkExtractor(allow_domains=[urlsplit(response.url).netloc])
        yield from response.follow_all(own_links.extract_links(response))
