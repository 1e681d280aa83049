"""The three tables of the interface, in an SQLite database in memory."""

import sqlite3
import threading
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from scrapy_webstruct.contacts.items import Contact, Evidence
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.review.corrections.sheet_records import mean_confidence
from scrapy_webstruct.site.reports import Record, SiteReport
from scrapy_webstruct.site.row import summarize
from scrapy_webstruct.values.characters import fold

PAGE_SIZE = 50
FIELDS = {
    "sites": (
        "organization", "email", "phone", "street", "city", "postcode", "country", "opening_hours",
    ),
    "contacts": (
        "organization", "person", "job_title", "department", "email", "phone", "street", "city",
        "other",
    ),
    "pages": (),
}  # fmt: skip
# ``note`` is a site's reason, or a page's state; ``url`` is the page to open.
_COMMON = ("site", "status", "confidence", "url", "note")
_MOST_SEARCH_WORDS = 20


@dataclass(frozen=True)
class Query:
    search: str = ""
    status: str = ""
    least: float = 0.0
    most: float = 1.0
    sort: str = ""
    descending: bool = False
    offset: int = 0


class Index:
    """Any thread may call it."""

    def __init__(self) -> None:
        self._db = sqlite3.connect(":memory:", check_same_thread=False, isolation_level=None)
        self._lock = threading.Lock()
        self._place_of_site: dict[str, int] = {}
        for table, fields in FIELDS.items():
            self._db.executescript(
                f"CREATE TABLE {table} (place, {', '.join(_COMMON + fields)}, words);"
                f"CREATE INDEX {table}_by_place ON {table} (place)"
            )

    def close(self) -> None:
        self._db.close()

    def add_sites(self, summaries: Iterable[tuple[str, Mapping[str, Any]]]) -> None:
        """Quick, as it needs no report; ``update`` adds the contacts and pages later."""
        with self._lock:
            for site, summary in summaries:
                self._insert("sites", len(self._place_of_site), [_site_row(site, summary, "")])
                self._place_of_site[site] = len(self._place_of_site)

    def update(self, report: SiteReport, urls: Iterable[str], states: Mapping[str, str]) -> None:
        contacts = [_contact_row(report, record) for record in report.records]
        words = " ".join(row["words"] for row in contacts)
        rows = {
            "sites": [_site_row(report.key, summarize(report.outcome()), words)],
            "contacts": contacts,
            "pages": _page_rows(report, urls, states),
        }
        with self._lock:
            if (place := self._place_of_site.get(report.key)) is not None:
                for table, new in rows.items():
                    self._db.execute(f"DELETE FROM {table} WHERE place = ?", (place,))
                    self._insert(table, place, new)

    def _insert(self, table: str, place: int, rows: list[dict[str, Any]]) -> None:
        names = (*_COMMON, *FIELDS[table], "words")
        self._db.executemany(
            f"INSERT INTO {table} VALUES (?{', ?' * len(names)})",
            ([place, *(_storable(row.get(name, "")) for name in names)] for row in rows),
        )

    def search(self, table: str, query: Query) -> dict[str, Any]:
        """One screen of rows, and the counts for the charts."""
        fields = FIELDS[table]
        columns = (*_COMMON, *fields)
        if query.sort and query.sort not in columns:
            raise InputError(f"there is no column {query.sort!r}")
        where, values = _conditions(query)
        order = "place, rowid"
        if query.sort:
            direction = "DESC" if query.descending else "ASC"
            order = f"nullif({query.sort}, '') COLLATE NOCASE {direction} NULLS LAST, {order}"
        sums = "".join(f", sum({name} != '')" for name in fields)
        with self._lock:
            # Statuses are counted without their own filter, so that the chart offers the others.
            counts = self._db.execute(
                f"SELECT status, count(*){sums} FROM {table} WHERE {where} GROUP BY status", values
            ).fetchall()
            rows = self._db.execute(
                f"SELECT {', '.join(columns)} FROM {table} WHERE {where} AND ? IN ('', status)"
                f" ORDER BY {order} LIMIT ? OFFSET ?",
                (*values, _storable(query.status), PAGE_SIZE, query.offset),
            ).fetchall()
        chosen = [row[1:] for row in counts if query.status in ("", row[0])]
        total, *filled = (sum(row[n] for row in chosen) for n in range(1 + len(fields)))
        return {
            "rows": [dict(zip(columns, row, strict=True)) for row in rows],
            "total": total,
            "page_size": PAGE_SIZE,
            "statuses": {row[0]: row[1] for row in counts},
            "filled": dict(zip(fields, filled, strict=True)),
        }


def _conditions(query: Query) -> tuple[str, list[object]]:
    words = fold(query.search).split()[:_MOST_SEARCH_WORDS]
    conditions = ["1", *["instr(words, ?)"] * len(words)]
    values: list[object] = list(map(_storable, words))
    if (query.least, query.most) != (0, 1):
        conditions.append("confidence >= ? AND (confidence < ? OR ? = 1)")
        values += [query.least, query.most, query.most]
    return " AND ".join(conditions), values


def _storable(value: object) -> object:
    is_odd = isinstance(value, str) and not value.isascii()
    return str(value).encode(errors="replace").decode() if is_odd else value


def _site_row(site: str, summary: Mapping[str, Any], more_words: str) -> dict[str, Any]:
    shown = " ".join(str(summary.get(name, "")) for name in ("reason", *FIELDS["sites"]))
    confidence = summary.get("confidence", "")
    return {
        **summary,
        "site": site,
        "confidence": None if confidence == "" else confidence,
        "url": summary.get("source_url", ""),
        "note": summary.get("reason", ""),
        "words": " ".join(dict.fromkeys(f"{fold(site)} {fold(shown)} {more_words}".split())),
    }


def _contact_row(report: SiteReport, record: Record) -> dict[str, Any]:
    row: dict[str, Any] = {}
    if isinstance(record, Contact):
        row = {name: getattr(record, name, None) or "" for name in FIELDS["contacts"]}
        row["email"] = next(iter(record.emails), "")
        row["phone"] = next(iter(record.phones), "")
    else:
        row["other"] = "; ".join(f"{k}: {', '.join(v)}" for k, v in record.entities.items())
    texts = {proof[part] for proof in record.evidence for part in ("text", "value")}
    return row | {
        "site": report.key,
        "status": report.status,
        "confidence": round(record.confidence, 2),
        "url": record.url or "",
        "words": fold(" ".join([report.key, *texts, *row.values()])),
    }


def _page_rows(
    report: SiteReport, urls: Iterable[str], states: Mapping[str, str]
) -> list[dict[str, Any]]:
    """A page is as certain as its least certain record."""
    least: dict[str | None, float] = {}
    for record in report.records:
        by_page: defaultdict[str | None, list[Evidence]] = defaultdict(list)
        for proof in record.evidence:
            by_page[proof["url"]].append(proof)
        for page, evidence in by_page.items():
            least[page] = min(mean_confidence(evidence), least.get(page, 1))
    return [
        {
            "site": report.key,
            "status": "corrected" if url in states else "open" if url in least else "empty",
            "confidence": least.get(url),
            "url": url,
            "note": states.get(url, ""),
            "words": fold(f"{report.key} {url}"),
        }
        for url in urls
    ]
