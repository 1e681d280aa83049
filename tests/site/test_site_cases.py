"""Small invented sites, after public bug reports and faults met in use; crawled through a proxy."""

import json
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.contacts.test_cases import tidy
from tests.support.firms import read_table
from tests.support.server import Page, Server, read_lines, run_cli

CASES = read_lines(Path(__file__).with_name("site-cases.jsonl"))
PAGES = {name: page for case in CASES for name, page in case["pages"].items()}


def host(url):
    return (urlsplit(url).hostname or "").removeprefix("www.")


def answer(hit):
    page = PAGES.get(host(hit.path) + (urlsplit(hit.path).path or "/"), {"status": 404})
    if isinstance(page, str):
        return page
    return Page(page.get("html", ""), page.get("status", 200), page.get("headers", {}))


@pytest.fixture(scope="module")
def crawled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cases")
    listed = "".join(f"{case['id']},{case['start']}\n" for case in CASES)
    (folder / "sites.csv").write_text(f"id,website\n{listed}")
    with Server({"*": answer}) as proxy:
        command = "crawl sites.csv --column website --table rows.csv -o records.jsonl"
        run_cli(
            *command.split(), cwd=folder, env={"http_proxy": proxy.url, "https_proxy": proxy.url}
        )
    rows = {row["id"]: row for row in read_table(folder / "rows.csv")}
    return rows, read_lines(folder / "records.jsonl")


def texts(value):
    return tidy([value] if isinstance(value, str) else value or ())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_site_gives_its_row_and_its_records(crawled, case):
    rows, records = crawled
    row, hosts = rows[case["id"]], {name.partition("/")[0] for name in case["pages"]}
    records = [record | {"evidence": None} for record in records if host(record["url"]) in hosts]
    for cell, accepted in case.get("row", {}).items():
        assert texts(row[cell]) <= tidy(accepted or [""]), cell
    for field, wanted in case.get("values", {}).items():
        assert {text for record in records for text in texts(record[field])} == tidy(wanted)
    for fields in case.get("together", ()):
        assert any(all(texts(v) <= texts(r[k]) for k, v in fields.items()) for r in records), fields
    written = json.dumps([row, records], ensure_ascii=False).casefold()
    assert not [text for text in case.get("never", ()) if text.casefold() in written]
