import pytest
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader

from scrapy_webstruct import (
    Addon,
    ContactPipeline,
    ContactSpider,
    ExtractionPipeline,
    WebstructDownloaderMiddleware,
)
from scrapy_webstruct.errors import InputError


class OwnPipeline(ContactPipeline):
    pass


class OwnSpider(Spider):
    name = "contacts"


def with_addon(**values):
    settings = Settings(values)
    Addon.update_pre_crawler_settings(settings)
    Addon.from_crawler(Crawler(Spider)).update_settings(settings)
    return settings


def test_a_project_keeps_its_own_choices():
    settings = with_addon(
        DOWNLOADER_MIDDLEWARES={WebstructDownloaderMiddleware: None},
        SPIDER_MIDDLEWARES={"scrapy_webstruct.WebstructSpiderMiddleware": 123},
        ITEM_PIPELINES={OwnPipeline: 500},
        FEED_EXPORTERS={"csv": "project.Exporter"},
        FEEDS={"mine.csv": {"item_classes": [dict]}, "contacts.jl": {"overwrite": False}},
        WEBSTRUCT_FEED="contacts.jl",
    )
    assert settings.getdict("DOWNLOADER_MIDDLEWARES") == {WebstructDownloaderMiddleware: None}
    assert list(settings.getdict("SPIDER_MIDDLEWARES").values()) == [123]
    assert settings.getdict("ITEM_PIPELINES") == {OwnPipeline: 500, ExtractionPipeline: 10}
    assert settings["FEED_EXPORTERS"]["csv"] == "project.Exporter"
    assert "xlsx" in settings["FEED_EXPORTERS"]
    assert settings["FEEDS"]["mine.csv"] == {"item_classes": [dict]}
    assert settings["FEEDS"]["contacts.jl"]["overwrite"] is False


def test_the_contacts_spider_is_there_unless_the_project_has_its_own():
    loader = get_spider_loader(with_addon())
    assert (loader.list(), loader.load("contacts")) == (["contacts"], ContactSpider)
    loader = get_spider_loader(with_addon(SPIDER_MODULES=["tests.components.test_addon"]))
    assert loader.load("contacts").__name__ == "OwnSpider"


def test_a_feed_of_no_known_format():
    with pytest.raises(InputError, match=r"WEBSTRUCT_FEED=contacts\.doc: cannot tell the format"):
        with_addon(WEBSTRUCT_FEED="contacts.doc")


def test_the_spider_needs_sites():
    with pytest.raises(InputError, match="-a sites="):
        ContactSpider()
