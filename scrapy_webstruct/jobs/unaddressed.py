"""Rows without a usable address, which are known by their cells so that review can fill them in.

One that has been filled in is stored as a site. Its ``position`` is negative, so no crawl visits
it, and its ``target`` has its cells.
"""

import json
import re
import sqlite3
from collections import Counter
from hashlib import blake2b
from typing import NamedTuple

from scrapy_webstruct.inputs.sources import cells_from_json
from scrapy_webstruct.site.reports import INVALID_URL, SiteReport

# No site's key has a space.
_PREFIX = "row "
_KEY = re.compile(rf"{_PREFIX}[0-9a-f]{{16}}-\d+")


class UnaddressedRow(NamedTuple):
    """``texts`` are its filled cells; none if it has only an address, as any row may say "n/a"."""

    position: int
    problem: str
    texts: list[str]

    def report(self, key: str) -> SiteReport:
        return SiteReport(key, INVALID_URL, self.problem)


def is_unaddressed(key: str) -> bool:
    return bool(_KEY.fullmatch(key))


def unaddressed_rows(db: sqlite3.Connection) -> dict[str, UnaddressedRow]:
    """By key. Rows with the same cells are told apart by their order."""
    query = "SELECT position, cells, site, problem FROM rows WHERE problem IS NOT NULL"
    rows: dict[str, UnaddressedRow] = {}
    seen: Counter[str] = Counter()
    for position, cells, key, problem in db.execute(f"{query} ORDER BY position").fetchall():
        address, *own = cells_from_json(cells)
        texts = sorted({_text(cell) for cell in (address, *own) if cell not in (None, "")})
        digest = blake2b(ascii(texts).encode(), digest_size=8).hexdigest()
        seen[digest] += 1
        row = UnaddressedRow(position, problem, [] if texts == [address] else texts)
        rows[key or f"{_PREFIX}{digest}-{seen[digest]}"] = row
    return rows


def _text(cell: object) -> str:
    """The same in a workbook as in a CSV."""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def store_row(db: sqlite3.Connection, key: str, row: UnaddressedRow, summary: str) -> None:
    values = key, json.dumps(row.texts), INVALID_URL, summary
    db.execute("INSERT OR IGNORE INTO sites VALUES (?, NULL, ?, 0, ?, ?)", values)
    db.execute("INSERT OR IGNORE INTO reports VALUES (?, ?)", (key, row.report(key).to_bytes()))
    _link(db, key, row)


def link_stored_rows(db: sqlite3.Connection) -> None:
    """In a new list, each is the row with its cells, or the only one that has them and more."""
    query = "SELECT key, target FROM sites WHERE key GLOB ? AND status = ?"
    if not (stored := db.execute(query, (f"{_PREFIX}*", INVALID_URL)).fetchall()):
        return
    rows = unaddressed_rows(db)
    unlisted = {}
    for key, texts in stored:
        if key in rows:
            _link(db, key, rows.pop(key))
        else:
            unlisted[key] = set(json.loads(texts))
    rows_with: dict[str, set[str]] = {}
    for key, row in rows.items():
        for text in row.texts:
            rows_with.setdefault(text, set()).add(key)
    fitting = {
        key: set.intersection(*(rows_with.get(text, set()) for text in texts))
        for key, texts in unlisted.items()
        if texts
    }
    claims = Counter(each for keys in fitting.values() for each in keys)
    for key, keys in fitting.items():
        if len(keys) == 1 and claims[only := keys.pop()] == 1:
            _link(db, key, rows[only])


def _link(db: sqlite3.Connection, key: str, row: UnaddressedRow) -> None:
    db.execute("UPDATE rows SET site = ? WHERE position = ?", (key, row.position))
    db.execute("UPDATE sites SET position = ? WHERE key = ?", (-1 - row.position, key))
