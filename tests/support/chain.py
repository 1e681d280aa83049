"""A spider that reads ``paths`` of ``url`` one after another. A test adds its ``items``."""

CHAIN = """
import dataclasses, json, pickle, sys
import scrapy
from scrapy_webstruct import Contact

class Chain(scrapy.Spider):
    name = "chain"

    async def start(self):
        self.waiting = self.paths.split(",")
        yield scrapy.Request(self.url + self.waiting.pop(0))

    async def parse(self, response):
        async for item in self.items(response):
            yield item
        if self.waiting:
            yield response.follow(self.waiting.pop(0))
"""
