"""The tables of the interface, in an SQLite database in memory."""

import json
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.job import Row as ListRow
from scrapy_webstruct.review import listing
from scrapy_webstruct.review.corrections.open_site import OpenSite
from scrapy_webstruct.review.listing import FIELDS, Row
from scrapy_webstruct.site.reports import FAILURES, INVALID_URL, SiteReport
from scrapy_webstruct.values.characters import fold

PAGE_SIZE = 50
NOT_CRAWLED = "not_crawled"
FAILED = "failed"

# ``note`` is a site's reason, and ``number`` a contact's place among its site's records.
_COMMON = ("site", "status", "confidence", "url", "note", "state", "number")
_OWN_COLUMN = "own:"
_MOST_SEARCH_TERMS = 20


@dataclass(frozen=True)
class Query:
    table: str
    search: str = ""
    status: str = ""
    least: float = 0.0
    most: float = 1.0
    sort: str = ""
    descending: bool = False


class Index:
    """``sites`` has a row for each row of the list, as the exported table does.

    A site's ``place`` is the first row that lists it. Any thread may call it.
    """

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._db.create_function("sort_key", 1, _sort_key, deterministic=True)
        self._lock = threading.Lock()
        self._place_of_site: dict[str, int] = {}
        self._db.executescript(
            "CREATE TABLE list (position INTEGER PRIMARY KEY, place, title, own, own_words);"
            "CREATE INDEX list_by_place ON list (place)"
        )
        for table, fields in FIELDS.items():
            self._db.executescript(
                f"CREATE TABLE {table} (place INTEGER, {', '.join(_COMMON + fields)}, words);"
                f"CREATE INDEX {table}_by_place ON {table} (place)"
            )

    def close(self) -> None:
        self._db.close()

    def has(self, site: str) -> bool:
        return site in self._place_of_site

    def add_list(self, rows: Iterable[ListRow], unaddressed: Iterable[str]) -> None:
        """No site counts as crawled until ``add_summary`` or ``update`` says so.

        ``unaddressed`` are the keys of the rows that have a problem, in their order.
        """
        keys = iter(unaddressed)
        with self._lock:
            for position, row in enumerate(rows):
                site = next(keys) if row.problem else row.site or ""
                place = self._place_of_site.setdefault(site, position)
                own = [str(_storable(listing.cell_text(cell))) for cell in row.cells]
                title = _storable(row.address.strip() or "(empty)") if row.problem else None
                values = position, place, title, json.dumps(own), listing.words_of(own)
                self._db.execute("INSERT INTO list VALUES (?, ?, ?, ?, ?)", values)
                if place == position:
                    status = INVALID_URL if row.problem else NOT_CRAWLED
                    listed = listing.site_row(site, {"status": status, "reason": row.problem})
                    self._insert("sites", place, [listed])
                    self._insert("queue", place, [listing.queue_row(listed)] * bool(row.problem))

    def add_summary(self, site: str, summary: Mapping[str, Any]) -> None:
        """Quick, as it needs no report; ``update`` adds the contacts and pages later."""
        listed = listing.site_row(site, summary)
        self._replace(site, {"sites": [listed], "queue": [listing.queue_row(listed)]})

    def update(self, site: OpenSite, report: SiteReport) -> None:
        self._replace(site.key, listing.rows_of(site, report))

    def _replace(self, site: str, tables: Mapping[str, list[Row]]) -> None:
        place = self._place_of_site[site]
        with self._lock:
            for table, rows in tables.items():
                self._db.execute(f"DELETE FROM {table} WHERE place = ?", (place,))
                self._insert(table, place, rows)

    def _insert(self, table: str, place: int, rows: list[Row]) -> None:
        names = (*_COMMON, *FIELDS[table], "words")
        self._db.executemany(
            f"INSERT INTO {table} VALUES (?{', ?' * len(names)})",
            ([place, *(_storable(row.get(name, "")) for name in names)] for row in rows),
        )

    def own_cells(self, site: str) -> list[list[str]]:
        """Of each row that lists the site."""
        with self._lock:
            query = "SELECT own FROM list WHERE place = ? ORDER BY position"
            found = self._db.execute(query, (self._place_of_site.get(site),)).fetchall()
        return [json.loads(own) for (own,) in found]

    def title(self, site: str) -> str:
        """A row without a usable address goes by what it has instead."""
        with self._lock:
            query = "SELECT title FROM list WHERE position = ?"
            found = self._db.execute(query, (self._place_of_site.get(site),)).fetchone()
        return str((found and found[0]) or site)

    def search(self, query: Query, offset: int = 0) -> dict[str, Any]:
        """One screen of rows, and the counts for the charts."""
        fields = FIELDS[query.table]
        columns = (*_COMMON, *fields, "title", "own")
        source, values = _source(query)
        sums = "".join(f", sum({name} != '')" for name in fields)
        with self._lock:
            # Statuses are counted without their own filter, so that the chart offers the others.
            counts = self._db.execute(
                f"SELECT status, count(*){sums} {source} GROUP BY status", values
            ).fetchall()
        rows = self._select(query, columns, PAGE_SIZE, offset)
        chosen = [row[1:] for row in counts if not query.status or row[0] in _statuses(query)]
        total, *filled = (sum(row[n] for row in chosen) for n in range(1 + len(fields)))
        return {
            "rows": [
                dict(zip(columns, row, strict=True)) | {"own": json.loads(row[-1])} for row in rows
            ],
            "total": total,
            "page_size": PAGE_SIZE,
            "statuses": {row[0]: row[1] for row in counts},
            "filled": dict(zip(fields, filled, strict=True)),
        }

    def positions(self, query: Query) -> list[int]:
        """The rows of the list that a table shows, or whose sites it shows."""
        return list(dict.fromkeys(position for (position,) in self._select(query, ["position"])))

    def contacts(self, query: Query) -> set[tuple[str, int]]:
        """The site and the number of each contact that its table shows."""
        return set(self._select(query, ["site", "number"]))

    def _select(
        self, query: Query, columns: Iterable[str], limit: int = -1, offset: int = 0
    ) -> list[Any]:
        source, values = _source(query)
        statuses = _statuses(query) if query.status else ()
        chosen = f"AND status IN ({', '.join('?' * len(statuses))})" if statuses else ""
        select = f"SELECT {', '.join(columns)} {source} {chosen}"
        with self._lock:
            return self._db.execute(
                f"{select} ORDER BY {_order(query)} LIMIT ? OFFSET ?",
                (*values, *map(_storable, statuses), limit, offset),
            ).fetchall()


def _statuses(query: Query) -> tuple[str, ...]:
    return (*FAILURES, INVALID_URL) if query.status == FAILED else (query.status,)


def _source(query: Query) -> tuple[str, list[object]]:
    link = "list.place" if query.table == "sites" else "list.position"
    readings = [terms[:_MOST_SEARCH_TERMS] for terms in listing.search_terms(query.search)]
    has_term = " AND (instr(words, ?) OR instr(own_words, ?))"
    conditions = [f"({' OR '.join(f'1{has_term * len(terms)}' for terms in readings)})"]
    values = [_storable(term) for terms in readings for term in terms for _ in range(2)]
    if (query.least, query.most) != (0, 1):
        conditions.append("confidence >= ? AND (confidence < ? OR ? = 1)")
        values += [query.least, query.most, query.most]
    joined = f"{query.table} AS it JOIN list ON it.place = {link}"
    return f"FROM {joined} WHERE {' AND '.join(conditions)}", values


def _order(query: Query) -> str:
    as_listed, column = "position, it.rowid", query.sort
    if not column:
        return as_listed
    number = column.removeprefix(_OWN_COLUMN)
    if column.startswith(_OWN_COLUMN) and number.isascii() and number.isdigit():
        key = f"sort_key(json_extract(own, '$[{number[:6]}]'))"
    elif column == "confidence":
        key = column
    elif column in (*_COMMON, *FIELDS[query.table]):
        # Most texts are ASCII, for which SQLite needs no help.
        is_ascii = f"length({column}) = length(CAST({column} AS BLOB))"
        key = f"iif({is_ascii}, nullif(lower({column}), ''), sort_key({column}))"
    else:
        raise InputError(f"there is no column {column!r}")
    return f"{key} {'DESC' if query.descending else 'ASC'} NULLS LAST, {as_listed}"


def _sort_key(text: str | None) -> str | float | None:
    """Ä stands with A, and 9 before 10."""
    try:
        return float(text) if text and text[-1].isdigit() else fold(text or "") or None
    except ValueError:
        return fold(text or "")


def _storable(value: object) -> object:
    is_odd = isinstance(value, str) and not value.isascii()
    return str(value).encode(errors="replace").decode() if is_odd else value
