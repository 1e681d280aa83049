"""Options that ``crawl`` and ``collect`` share."""

from pathlib import Path
from typing import Annotated

from typer import Option

DEFAULT_REDIS_KEY = "contacts"

Output = Annotated[
    str | None,
    Option(
        "-o",
        "--output",
        metavar="FILE",
        help="Write the contacts here, replacing the file: .jsonl, .json, .csv, .xlsx, .xml or "
        ".vcf. Without any output, JSON Lines go to stdout.",
    ),
]
Table = Annotated[
    Path | None,
    Option("--table", metavar="FILE", help="Write the list, filled in: .csv, .tsv or .xlsx."),
]
FillBlanks = Annotated[
    bool,
    Option(
        "--fill-blanks", help="Also fill the list's own empty cells, and name those that differ."
    ),
]
People = Annotated[
    Path | None,
    Option("--people", metavar="FILE", help="Write a row for each person: .csv, .tsv or .xlsx."),
]
Layout = Annotated[
    str | None,
    Option("--layout", metavar="CRM", help="Write --table and --people for hubspot or salesforce."),
]
NoPeople = Annotated[
    bool, Option("--no-people", help="Leave out named people and their mailboxes and mobiles.")
]
Exclude = Annotated[
    Path | None,
    Option("--exclude", metavar="FILE", help="Domains and addresses never to fetch or emit."),
]
RedisKey = Annotated[
    str, Option("--redis-key", metavar="NAME", help="The name of the list in Redis.")
]
SettingPairs = Annotated[
    list[str] | None,
    Option("-s", "--set", metavar="NAME=VALUE", help="A Scrapy or WEBSTRUCT_* setting."),
]
