import csv
import io
import json
import marshal
import pickle
import re

import openpyxl
import pytest
from lxml import etree
from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.spiderloader import get_spider_loader
from scrapy.utils.misc import load_object

from scrapy_webstruct import (
    Addon,
    Contact,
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


CITIES_IN = {
    "json": lambda data: [item["city"] for item in json.loads(data)],
    "jsonl": lambda data: [json.loads(line)["city"] for line in data.splitlines()],
    "xml": lambda data: etree.fromstring(data).xpath("item/city/text()"),
    "csv": lambda data: [row["city"] for row in csv.DictReader(data.decode().splitlines())],
    "vcf": lambda data: re.findall(r"ADR.*:;;;(\w+)", data.decode()),
    "xlsx": lambda data: [row[8] for row in openpyxl.load_workbook(io.BytesIO(data)).active.values][
        1:
    ],
    "pickle": lambda data: list(cities_loaded(pickle.load, data)),
    "marshal": lambda data: list(cities_loaded(marshal.load, data)),
}


def cities_loaded(load, data):
    file = io.BytesIO(data)
    while file.tell() < len(data):
        yield load(file)["city"]


@pytest.mark.parametrize("ending", CITIES_IN)
@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_resumed_crawl_adds_to_a_feed_of_any_format(tmp_path, ending, indent):
    path = tmp_path / f"contacts.{ending}"
    path.write_text("of another crawl")
    for cities in ([], ["Köln"], [], ["Łódź", "Leeds"]):
        settings = with_addon(WEBSTRUCT_FEED=str(path), JOBDIR=str(tmp_path))
        options = settings["FEEDS"][str(path)]
        with path.open("wb" if options["overwrite"] else "ab") as file:
            kind = load_object(settings.getwithbase("FEED_EXPORTERS")[options["format"]])
            exporter = kind(file, indent=indent, encoding="utf-8")
            exporter.start_exporting()
            for city in cities:
                exporter.export_item(Contact(city=city))
            exporter.finish_exporting()
        (tmp_path / "requests.seen").touch()
    assert CITIES_IN[ending](path.read_bytes()) == ["Köln", "Łódź", "Leeds"]


def test_a_resumed_crawl_replaces_no_feed_that_it_cannot_add_to(tmp_path):
    (tmp_path / "requests.seen").touch()
    with pytest.raises(InputError, match=r"put %\(time\)s in its name"):
        with_addon(WEBSTRUCT_FEED="s3://bucket/contacts.jl", JOBDIR=str(tmp_path))
    with_addon(WEBSTRUCT_FEED="s3://bucket/%(time)s.jl", JOBDIR=str(tmp_path))


def test_the_spider_needs_sites():
    with pytest.raises(InputError, match="-a sites="):
        ContactSpider()
