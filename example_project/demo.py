"""Serve the demo sites, fill in a workbook that lists them, and show the records."""

import json
import os
import subprocess
import sys
from pathlib import Path

from demo_list import write_list
from demo_sites import serve_demo_sites
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

FOLDER = Path("demo")
COMMAND = "crawl leads.xlsx --table leads-filled.xlsx --fill-blanks --people people.xlsx"
FOR_THE_DEMO = ["-o", "contacts.jsonl", "--allow-private"]


def crawl(urls: dict[str, str]) -> list[dict]:
    FOLDER.mkdir(exist_ok=True)
    write_list(FOLDER / "leads.xlsx", urls)
    subprocess.run(
        [sys.executable, "-m", "scrapy_webstruct", *COMMAND.split(), *FOR_THE_DEMO],
        cwd=FOLDER,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        check=True,
    )
    return [json.loads(line) for line in (FOLDER / "contacts.jsonl").read_bytes().splitlines()]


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
        records = crawl(urls)
    if not records:
        sys.exit("The crawl gave no records.")
    for name, url in urls.items():
        console.rule(f"example_project/sites/{name}", align="left")
        for record in records:
            if record["url"].startswith(url):
                show(console, record)
    console.print(
        f"{len(records)} records. Open {FOLDER / 'leads-filled.xlsx'}, which came from:\n\n"
        f"    scrapy-webstruct {COMMAND}",
        soft_wrap=True,
    )


if __name__ == "__main__":
    main()
