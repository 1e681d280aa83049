"""Read a crawl's state from SQLite: the list, and each finished site's report and pages."""

import json
import os
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.exclusions import read_exclusions
from scrapy_webstruct.inputs.grids import Cell
from scrapy_webstruct.inputs.sitelist import ListFile, SiteList
from scrapy_webstruct.inputs.sources import (
    cells_from_json,
    list_file_from_json,
)
from scrapy_webstruct.jobs.job_file import (
    FILE_NAME,
    FORMAT_VERSION,
    add_new_tables,
    check_format,
    choose_journal,
    is_on_share,
)
from scrapy_webstruct.jobs.unaddressed import UnaddressedRow, store_row, unaddressed_rows
from scrapy_webstruct.site.corrections.rows import corrected_report
from scrapy_webstruct.site.corrections.statements import Statement, from_json, texts_of, to_json
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import (
    INVALID_URL,
    Record,
    SiteReport,
    pack,
    unpack,
)
from scrapy_webstruct.site.row import SiteOutcome, summarize

NOT_CRAWLED = "not crawled yet"

_REPORTS = (
    "SELECT coalesce(corrections.report, reports.report) FROM sites"
    " JOIN reports ON reports.site = key LEFT JOIN corrections ON corrections.site = key"
)


class Row(NamedTuple):
    """``site`` is its site's key. With a ``problem`` it has none until review fills it in."""

    cells: list[Cell]
    address: str
    site: str | None
    problem: str


class PageEntry(NamedTuple):
    """``confidence`` is that of the page's least certain record, or None if it gave none."""

    site: str
    url: str
    confidence: float | None


def is_job(folder: str | os.PathLike[str]) -> bool:
    return Path(folder, FILE_NAME).is_file()


class Job:
    """Reads a job, also while a crawl writes to it. Any thread may call it.

    It gives nothing that the job leaves out, even where an earlier run stored it.
    """

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self.folder = Path(folder)
        self._correcting = threading.Lock()
        self._check_exists()
        try:
            self._db = sqlite3.connect(self.folder / FILE_NAME, timeout=30, check_same_thread=False)
        except sqlite3.Error as error:
            raise InputError(f"{self.folder}: cannot open the job ({error})") from None
        try:
            self._prepare()
        except BaseException:
            self._db.close()
            raise

    def _check_exists(self) -> None:
        if not is_job(self.folder):
            raise InputError(f"{self.folder}: not a job, as it has no {FILE_NAME}")

    def _prepare(self) -> None:
        with self._explained():
            check_format(self._db, self.folder)
            if is_on_share(self.folder):
                choose_journal(self._db, self.folder)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    @property
    def header(self) -> list[str]:
        return list(self._fact("header") or [])

    @property
    def settings(self) -> dict[str, str]:
        """The ``WEBSTRUCT_*`` settings of the last run, as text."""
        return dict(self._fact("settings") or {})

    def stored_omissions(self, instead: Omissions | None = None) -> Omissions:
        """Format 1 has only the path of the exclusions. Files in ``instead`` stand in for it."""
        if stored := self._value("SELECT value FROM facts WHERE name = 'omissions'"):
            return Omissions.from_json(stored)
        path = self.settings.get("WEBSTRUCT_EXCLUDE")
        if not path or (instead and instead.files and not os.path.exists(path)):
            return Omissions(self._had_no_people())
        try:
            return Omissions(self._had_no_people(), {path: read_exclusions(path)})
        except InputError as error:
            raise InputError(f"the job's exclusions: {error}; name them with --exclude") from None

    def _had_no_people(self) -> bool:
        return self.settings.get("WEBSTRUCT_NO_PEOPLE", "").strip().lower() in ("1", "true")

    @cached_property
    def omissions(self) -> Omissions:
        """A file that has moved since format 1 stops a crawl or an export, but no reading."""
        try:
            return self.stored_omissions()
        except InputError:
            return Omissions(self._had_no_people())

    @cached_property
    def has_unerased(self) -> bool:
        """Whether sites were stored before something came to be left out."""
        return bool(self.omissions) and self._fact("has_unerased") is not False

    def is_withheld(self, site: str) -> bool:
        """Whether what is stored of this site may show something that is left out."""
        if not self.has_unerased:
            return False
        query = "SELECT report FROM reports WHERE site = ? UNION ALL"
        stored = self._query(f"{query} SELECT report FROM corrections WHERE site = ?", site, site)
        reports = [SiteReport.from_bytes(data) for (data,) in stored]
        pages = list(self._query("SELECT url, html FROM pages WHERE site = ?", site))
        return (
            self.omissions.forbid_pages((url, unpack(html)) for url, html in pages)
            or self.omissions.forbid_texts(texts_of(self.statements(site) or ()))
            or any(self.omissions.of_report(report) != report for report in reports)
        )

    def _shown(self, data: bytes) -> SiteReport:
        report = SiteReport.from_bytes(data)
        return self.omissions.of_report(report) if self.has_unerased else report

    def rows(self) -> Iterator[Row]:
        for cells, site, problem in self._query(
            "SELECT cells, site, problem FROM rows ORDER BY position"
        ):
            address, *values = cells_from_json(cells)
            yield Row(values, address, site, problem or "")

    def unaddressed_rows(self) -> dict[str, UnaddressedRow]:
        with self._explained():
            return unaddressed_rows(self._db)

    def store_unaddressed(self, key: str) -> None:
        """From now on that row is a finished site."""
        with self._explained(), self._correcting, self._db as db:
            if not (row := unaddressed_rows(db).get(key)):
                raise InputError("the job's list no longer has this row; start the review again")
            store_row(db, key, row, summary_of(row.report(key)))

    def site_list(self) -> SiteList:
        rows = list(self.rows())
        stored = self._value("SELECT value FROM facts WHERE name = 'list_file'")
        file = list_file_from_json(stored) if stored else ListFile()
        return SiteList(self.header, [it.cells for it in rows], [it.address for it in rows], file)

    def summaries(self) -> Iterator[tuple[str, dict[str, object]]]:
        """Each finished site's key and table columns, in the list's order."""
        if self.has_unerased:
            yield from ((each.key, summarize(each.outcome())) for each in self.reports())
            return
        for key, summary in self._query(
            "SELECT key, coalesce(corrections.summary, sites.summary) FROM sites"
            " LEFT JOIN corrections ON site = key"
            " WHERE position IS NOT NULL AND status IS NOT NULL ORDER BY position"
        ):
            yield key, json.loads(summary)

    def summary(self, site: str) -> dict[str, object] | None:
        """A finished site's table columns as they were stored, unless those may show too much."""
        query = (
            "SELECT coalesce(corrections.summary, sites.summary) FROM sites"
            " LEFT JOIN corrections ON site = key WHERE key = ?"
        )
        stored = None if self.has_unerased else self._value(query, site)
        return json.loads(stored) if stored else None

    def reported_sites(self) -> list[str]:
        query = "SELECT key FROM sites WHERE position IS NOT NULL AND status IS NOT NULL"
        return [key for (key,) in self._query(query)]

    def report(self, site: str) -> SiteReport | None:
        """With its merged records, the main one first; None if the site is not finished."""
        data = self._value(f"{_REPORTS} WHERE key = ?", site)
        return self._shown(data) if data else None

    def reports(self) -> Iterator[SiteReport]:
        """In the list's order; rows that were filled in without an address come last."""
        for listed in ("position >= 0 ORDER BY position", "position < 0 ORDER BY position DESC"):
            for (data,) in self._query(f"{_REPORTS} WHERE {listed}"):
                yield self._shown(data)

    def crawled_report(self, site: str) -> SiteReport | None:
        """As the crawl left it, without any correction."""
        data = self._value("SELECT report FROM reports WHERE site = ?", site)
        return self._shown(data) if data else None

    def earlier_report(self, site: str) -> SiteReport | None:
        """As crawled before the latest refresh; None unless the site was visited again since."""
        query = "SELECT earlier FROM visits WHERE site = ?"
        data = self._has_table("visits") and self._value(query, site)
        return self._shown(data) if data else None

    def correct(
        self, site: str, records: list[Record] | None, statements: Sequence[Statement] = ()
    ) -> None:
        """Apply statements to a finished site, in all that is read from the job from now on.

        ``records`` stand in for the crawl's, until a visit finds others. With neither, the
        correction is taken back.
        """
        report = self.crawled_report(site)
        if report is None:
            raise InputError(f"{self.folder}: the job has no finished site {site!r}")
        with self._explained(), self._correcting, self._db as db:
            add_new_tables(db)
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
            found = report if records is None else report.with_records(records)
            self._store_correction(found, statements, is_read_again=records is not None)

    def _store_correction(
        self, found: SiteReport, statements: Sequence[Statement], *, is_read_again: bool = False
    ) -> None:
        db, site = self._db, found.key
        db.execute("DELETE FROM corrections WHERE site = ?", (site,))
        db.execute("DELETE FROM statements WHERE site = ?", (site,))
        if statements or is_read_again:
            report = corrected_report(found, statements)
            values = (site, report.to_bytes(), summary_of(report))
            db.execute("INSERT INTO corrections VALUES (?, ?, ?)", values)
            db.execute("INSERT INTO statements VALUES (?, ?, 0)", (site, pack(to_json(statements))))

    def statements(self, site: str) -> list[Statement] | None:
        """None without a correction, and for one of format 1, which stored only the result."""
        query = "SELECT statements FROM statements WHERE site = ?"
        data = self._has_table("statements") and self._value(query, site)
        return from_json(unpack(data)) if data else None

    def corrected_sites(self) -> dict[str, bool]:
        """Each with whether it is as ``correct`` left it, with no visit since."""
        sites = {site: False for (site,) in self._query("SELECT site FROM corrections")}
        if self._has_table("statements"):
            found = self._query("SELECT site FROM statements WHERE NOT is_revisited")
            sites |= {site: True for (site,) in found}
        return sites

    def row_report(self, row: Row) -> SiteReport:
        """Also for a row without a usable address, or whose site is not finished."""
        if row.site is None:
            return SiteReport("", INVALID_URL, row.problem)
        return self.report(row.site) or SiteReport(row.site, "", NOT_CRAWLED)

    def outcomes(self) -> Iterator[SiteOutcome]:
        """One for each row, as ``write_table`` takes them."""
        return (self.row_report(row).outcome() for row in self.rows())

    def pages(self, site: str | None = None) -> list[PageEntry]:
        query = "SELECT site, url, confidence FROM pages JOIN sites ON site = key AND position >= 0"
        found = self._query(f"{query} WHERE site = ?", site) if site else self._query(query)
        entries = [PageEntry(*entry) for entry in found]
        withheld = set(filter(self.is_withheld, {entry.site for entry in entries}))
        return [entry for entry in entries if entry.site not in withheld]

    def page_html(self, url: str, site: str | None = None) -> str | None:
        """The string that evidence indexes. Give ``site``, as two sites may have kept one URL."""
        query = "SELECT site, html FROM pages WHERE url = ? ORDER BY site = ? DESC LIMIT 1"
        for owner, data in list(self._query(query, url, site or "")):
            return None if self.is_withheld(owner) else unpack(data)
        return None

    def _has_table(self, name: str) -> bool:
        return bool(self._value("SELECT 1 FROM sqlite_master WHERE name = ?", name))

    def _fact(self, name: str) -> Any:
        return json.loads(self._value("SELECT value FROM facts WHERE name = ?", name) or "null")

    def _value(self, query: str, *parameters: object) -> Any:
        found = list(self._query(query, *parameters))
        return found[0][0] if found else None

    def _query(self, query: str, *parameters: object) -> Iterator[Any]:
        with self._explained():
            # Not "yield from", which would close the cursor even after its database is closed.
            for found in self._db.execute(query, parameters):  # noqa: UP028
                yield found

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise WebstructError(f"{self.folder}: cannot use the job ({error})") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.folder}: the job is damaged ({error})") from None


def summary_of(report: SiteReport) -> str:
    return json.dumps(summarize(report.outcome()))
