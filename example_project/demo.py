"""Serve the demo sites, crawl them with this project, and show the records."""

import json
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from demo_sites import serve_demo_sites
from rich.console import Console
from rich.table import Table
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


def site_table(name: str, records: list[dict]) -> Table:
    table = Table(
        title=name, title_justify="left", title_style="bold", show_lines=True, expand=True
    )
    table.add_column("Who", ratio=5, overflow="fold")
    table.add_column("Reach", ratio=6, overflow="fold")
    table.add_column("Where and when", ratio=6, overflow="fold")
    for record in records:
        who = [record[field] for field in ("person", "job_title", "department", "organization")]
        reach = [*record["phones"], *(f"fax {fax}" for fax in record["faxes"]), *record["emails"]]
        town = [record[field] for field in ("postcode", "city", "state", "country")]
        where = [record["street"], " ".join(filter(None, town))]
        where.append(record["opening_hours"] or record["hours"])
        table.add_row(*(Text("\n".join(filter(None, lines))) for lines in (who, reach, where)))
    return table


def main() -> None:
    console = Console()
    with serve_demo_sites() as urls:
        console.print(f"Crawling {len(urls)} invented sites on 127.0.0.1 ...\n", highlight=False)
        records = crawl(list(urls.values()))
    if not records:
        sys.exit("The crawl gave no records.")
    for name, url in urls.items():
        own = [record for record in records if record["url"].startswith(url)]
        console.print(site_table(f"example_project/sites/{name}", own), "")
    console.print(
        f"{len(records)} records. For sites of your own:\n\n"
        "    scrapy-webstruct crawl firms.xlsx -o contacts.jsonl --table firms-filled.xlsx",
        highlight=False,
        soft_wrap=True,
    )


if __name__ == "__main__":
    main()
