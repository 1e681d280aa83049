"""Read the whole labelled sites of the data folder."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.projection import project
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.sites import site_of
from training.matching import Record
from training.sources import LANGUAGES, read_lines


@dataclass
class LabelledSite:
    """``pages`` has the records of the labelled pages; the others only repeat their values."""

    id: str
    url: str
    lang: str
    country: str
    row: dict[str, list[str]]
    pages: dict[str, list[Record]]
    html: dict[str, str]

    @property
    def site(self) -> str:
        return site_of(self.url) or self.url

    @property
    def records(self) -> list[Record]:
        return [record for records in self.pages.values() for record in records]

    def url_of(self, path: str) -> str:
        return f"http://{urlsplit(self.url).hostname}/{path.removesuffix('index.html')}"

    def labelled_page(self, path: str) -> LabelledPage:
        page = Page(self.html[path], self.url_of(path))
        spans, _, missing = project(page, self.pages.get(path, []))
        return LabelledPage(f"{self.id}/{path}", self.site, page, spans, missing)


@cache
def labelled_sites(data: Path) -> list[LabelledSite]:
    folder, sites = data / "sites/train", []
    for label in map(json.loads, read_lines(folder / "labels.jsonl")):
        stored = map(json.loads, read_lines(folder / f"{label['id']}.jsonl.gz"))
        html = {page["path"]: page["html"] for page in stored if ".htm" in page["path"]}
        pages = {
            path: [{kind: v for kind, v in record.items() if kind != "key"} for record in records]
            for path, records in label["pages"].items()
        }
        fields = [label[name] for name in ("id", "url", "lang", "country", "row")]
        sites.append(LabelledSite(*fields, pages, html))
    return [site for site in sites if site.lang in LANGUAGES]


def site_pages(data: Path) -> list[tuple[LabelledPage, dict[str, Any]]]:
    """The sites' labelled pages, in the form of ``record_pages``."""
    return [
        (site.labelled_page(path), {"lang": site.lang, "country": site.country, "records": records})
        for site in labelled_sites(data)
        for path, records in site.pages.items()
    ]
