"""Serve the demo sites, crawl them with this project, and show the records."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from demo_sites import serve_demo_sites
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

PROJECT = Path(__file__).parent


def crawl(urls: list[str]) -> list[dict]:
    with TemporaryDirectory() as folder:
        feed = Path(folder, "contacts.jsonl")
        arguments = ["contacts", "-a", f"sites={','.join(urls)}", "-O", str(feed), "-L", "WARNING"]
        subprocess.run(
            [sys.executable, "-m", "scrapy", "crawl", *arguments],
            cwd=PROJECT,
            env=os.environ | {"no_proxy": "127.0.0.1"},
            check=True,
        )
        return [json.loads(line) for line in feed.read_bytes().splitlines()]


def joined(values: list[str | None], separator: str = ", ") -> str:
    return separator.join(filter(None, values))


def card(record: dict) -> Table:
    lines = {
        "address": joined([record[f] for f in ("street", "city", "state", "postcode", "country")]),
        "phone": joined(record["phones"]),
        "fax": joined(record["faxes"]),
        "e-mail": joined(record["emails"]),
        "hours": record["opening_hours"] or record["hours"],
        "social": joined([url for urls in record["social"].values() for url in urls]),
        "numbers": joined([number for kind in record["ids"].values() for number in kind]),
    }
    table = Table.grid(Column(style="dim", width=11), Column(overflow="fold"))
    for label, text in lines.items():
        if text:
            table.add_row(f"  {label}", Text(text))
    return table


def show(console: Console, record: dict) -> None:
    name = [record[field] for field in ("organization", "department", "person", "job_title")]
    console.print(Text(joined(name, " · ") or "(no name)", style="bold"))
    console.print(card(record))
    console.print()


def main() -> None:
    console = Console(highlight=False)
    with serve_demo_sites() as urls:
        console.print(f"Crawling {len(urls)} invented sites on 127.0.0.1 ...\n")
        records = crawl(list(urls.values()))
    if not records:
        sys.exit("The crawl gave no records.")
    for name, url in urls.items():
        console.rule(f"example_project/sites/{name}", align="left")
        for record in records:
            if record["url"].startswith(url):
                show(console, record)
    console.print(
        f"{len(records)} records. For sites of your own:\n\n"
        "    scrapy-webstruct crawl firms.xlsx -o contacts.jsonl --table firms-filled.xlsx",
        soft_wrap=True,
    )


if __name__ == "__main__":
    main()
