"""Read the word lists, records and pages of the data folder."""

import gzip
import json
import tomllib
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import Any

from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.training.datasets import (
    read_annotated_page,
    read_labelled_page,
    read_labels,
)
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.values.sites import site_of
from training.packaged import PACKAGED_LISTS, Row, packaged_rows

LANGUAGES: dict[str, dict[str, Any]] = {
    path.stem: tomllib.loads(path.read_text("utf-8"))
    for path in sorted(Path(__file__).with_name("languages").glob("*.toml"))
}
_ADDRESSES = tomllib.loads(Path(__file__).with_name("addresses.toml").read_text("utf-8"))


def address_forms(country: str) -> dict[str, Any]:
    forms = _ADDRESSES.get(country, {})
    return {**_ADDRESSES["other"], **_ADDRESSES.get(forms.get("like"), {}), **forms}


def read_lines(path: Path) -> list[str]:
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return [line for line in data.decode().split("\n") if line]


@cache
def word_list(data: Path, name: str, column: int = 0) -> list[str]:
    """The entries of the data folder, the packages and our own files, such as ``towns.SE``.

    ``name`` may be a pattern, such as ``towns.*``.
    """
    paths = sorted((data / "lists").glob(f"{name}.txt*"))
    rows = [tuple(line.split("\t")) for path in paths for line in read_lines(path)]
    for listed in PACKAGED_LISTS:
        rows += packaged_rows(listed) if fnmatchcase(listed, name) else []
    for listed, own in _own_lists().items():
        rows += own if fnmatchcase(listed, name) else []
    return [row[column] for row in rows if len(row) > column and row[column]]


@cache
def _own_lists() -> dict[str, list[Row]]:
    lists = {
        f"{name}.{part}": entries
        for part, table in (LANGUAGES | _ADDRESSES).items()
        for name, entries in table.get("lists", {}).items()
    }
    for code, language in LANGUAGES.items():
        lists |= {f"roles.{code}": language["titles"], f"departments.{code}": language["sections"]}
    return {name: [(entry,) for entry in entries] for name, entries in lists.items()}


@cache
def own_towns(country: str) -> list[str]:
    """Those that addresses.toml adds: the large ones, where most firms are."""
    return list(_ADDRESSES.get(country, {}).get("lists", {}).get("towns", ()))


@cache
def organisations(data: Path, country: str) -> list[dict[str, str]]:
    return [json.loads(line) for line in read_lines(data / "records" / f"{country}.jsonl.gz")]


def pool(data: Path) -> Iterator[dict[str, str]]:
    for path in sorted((data / "pool").glob("*.jsonl.gz")):
        yield from map(json.loads, read_lines(path))


def pool_pages(data: Path) -> Iterator[Page]:
    """Those of sites that have no labelled page."""
    labelled = {site_of(label["url"]) for label in read_labels(data / "train")}
    others = (page for page in pool(data) if page["site"] not in labelled)
    return (Page(page["html"], page["url"], abridged=True) for page in others)


def record_pages(data: Path) -> list[tuple[LabelledPage, dict[str, Any]]]:
    """The model-labelled pages, each with its line of the labels file."""
    folder = data / "train"
    return [(read_labelled_page(folder, label), label) for label in read_labels(folder)]


def corpus_pages(data: Path) -> list[LabelledPage]:
    """The fully labelled pages of Webstruct's corpus, with the e-mails that it leaves out."""
    folder, pages = data / "corpus", []
    for entry in map(json.loads, read_lines(folder / "index.jsonl")):
        if entry["file"].startswith(("train/business-", "train/us-")):
            labelled = read_annotated_page(folder / entry["file"], folder, url=entry.get("url"))
            labelled.site = entry.get("site") or labelled.site
            labelled.spans = with_emails(labelled.page, labelled.spans)
            pages.append(labelled)
    return pages


def abridged(labelled: LabelledPage) -> LabelledPage:
    """The page less its long menus and plain prose; extraction then also skims it."""
    return replace(labelled, page=Page(labelled.page.html, labelled.page.url, abridged=True))


def with_emails(page: Page, spans: list[Span]) -> list[Span]:
    emails = [Span("EMAIL", email.start, email.end) for email in page.emails]
    others = [s for s in spans if not any(s.start < e.end and e.start < s.end for e in emails)]
    return sorted(others + emails, key=lambda span: span.start)
