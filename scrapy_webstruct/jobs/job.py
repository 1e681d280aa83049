"""A crawl's state in SQLite: the list, and each finished site's report and pages.

A site is written in one transaction when it is finished, so after any crash it is either whole
or still to do. ``Job`` reads; ``RunningJob`` also writes, in one process at a time.
"""

import json
import os
import sqlite3
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.exclusions import read_exclusions
from scrapy_webstruct.inputs.grids import Cell
from scrapy_webstruct.inputs.sitelist import ListFile, SiteList
from scrapy_webstruct.inputs.sources import (
    cells_from_json,
    cells_to_json,
    list_file_from_json,
    list_file_to_json,
)
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.ages import KeptSites, timestamp
from scrapy_webstruct.jobs.job_file import (
    FILE_NAME,
    FORMAT_VERSION,
    add_new_tables,
    check_format,
    choose_journal,
    create_if_empty,
    is_on_share,
    lock_folder,
    wipe_free_space,
)
from scrapy_webstruct.jobs.revisits import KEPT, after_revisit, pages_of, setback_of
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import (
    EXCLUDED,
    FAILURES,
    FOUND,
    INVALID_URL,
    KeptPage,
    Record,
    SiteReport,
    unpack,
)
from scrapy_webstruct.site.row import SiteOutcome, summarize

NOT_CRAWLED = "not crawled yet"

_REPORTS = (
    "SELECT coalesce(corrections.report, reports.report) FROM sites"
    " JOIN reports ON reports.site = key LEFT JOIN corrections ON corrections.site = key"
)
_REASON = "json_extract(summary, '$.reason')"
_CRAWLED_AT = "coalesce(json_extract(summary, '$.crawled_at'), '')"
_HAS_FAILED = (
    f"(status IN {FAILURES!r} OR (status = {FOUND!r} AND {_REASON} != '')"
    f" OR instr({_REASON}, {KEPT!r}))"
)
# A value of ``is_due``: what is stored of the site may be a neighbour's, and is not to be kept.
_RESCOPED = 2


class Row(NamedTuple):
    """``site`` is its site's key; where that is None, ``problem`` says what is wrong."""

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
        return self.omissions.forbid_pages((url, unpack(html)) for url, html in pages) or any(
            self.omissions.of_report(report) != report for report in reports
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
            " WHERE position >= 0 AND status IS NOT NULL ORDER BY position"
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
        query = "SELECT key FROM sites WHERE position >= 0 AND status IS NOT NULL"
        return [key for (key,) in self._query(query)]

    def report(self, site: str) -> SiteReport | None:
        """With its merged records, the main one first; None if the site is not finished."""
        data = self._value(f"{_REPORTS} WHERE key = ?", site)
        return self._shown(data) if data else None

    def reports(self) -> Iterator[SiteReport]:
        for (data,) in self._query(f"{_REPORTS} WHERE position >= 0 ORDER BY position"):
            yield self._shown(data)

    def crawled_report(self, site: str) -> SiteReport | None:
        """As the crawl left it, without any correction."""
        data = self._value("SELECT report FROM reports WHERE site = ?", site)
        return self._shown(data) if data else None

    def earlier_report(self, site: str) -> SiteReport | None:
        """As crawled before the latest refresh; None unless the site was visited again since."""
        has_visits = self._value("SELECT 1 FROM sqlite_master WHERE name = 'visits'")
        data = has_visits and self._value("SELECT earlier FROM visits WHERE site = ?", site)
        return self._shown(data) if data else None

    def correct(self, site: str, records: list[Record] | None) -> None:
        """Put these in place of a finished site's records, in all that is read from the job.

        None takes the correction back.
        """
        report = self.crawled_report(site)
        if report is None:
            raise InputError(f"{self.folder}: the job has no finished site {site!r}")
        with self._explained(), self._correcting, self._db as db:
            db.execute("DELETE FROM corrections WHERE site = ?", (site,))
            if records is not None:
                report = report.with_records(records)
                values = (site, report.to_bytes(), _summary(report))
                db.execute("INSERT INTO corrections VALUES (?, ?, ?)", values)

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


class RunningJob(Job):
    """Creates the job if need be. It is the crawl's queue of sites."""

    def __init__(self, folder: str | os.PathLike[str], *, keeps_pages: bool = True) -> None:
        self.keeps_pages = keeps_pages
        self.setbacks = 0
        """How many visits of this run left all of a site's earlier details in place."""
        self._last_taken = -1
        self._lock = lock_folder(Path(folder))
        try:
            super().__init__(folder)
        except BaseException:
            self._lock.close()
            raise

    def _check_exists(self) -> None:
        pass

    def _prepare(self) -> None:
        with self._explained():
            create_if_empty(self._db)
            check_format(self._db, self.folder)
            choose_journal(self._db, self.folder)
            add_new_tables(self._db)

    def close(self) -> None:
        super().close()
        self._lock.close()

    def load(
        self,
        site_list: SiteList,
        settings: dict[str, str] | None = None,
        known_keys: Iterable[str] = (),
    ) -> None:
        """Make this the job's list. Sites that an earlier list had too stay finished.

        ``known_keys`` are those of sites that were planned outside this job.
        """
        own_keys = (key for (key,) in self._query("SELECT key FROM sites"))
        plan = plan_sites(site_list.addresses, {*own_keys, *known_keys})
        rows = (
            (cells_to_json([address, *cells]), site, None)
            if isinstance(site, str)
            else (cells_to_json([address, *cells]), None, str(site))
            for cells, address, site in zip(
                site_list.rows, site_list.addresses, plan.rows, strict=True
            )
        )
        with self._explained(), self._db as db:
            db.execute("DELETE FROM rows")
            db.executemany("INSERT INTO rows (cells, site, problem) VALUES (?, ?, ?)", rows)
            db.execute("UPDATE sites SET position = NULL")
            for position, target in enumerate(plan.targets):
                self._list_site(position, target)
            facts = {"header": site_list.header, "settings": settings or {}}
            db.executemany(
                "REPLACE INTO facts VALUES (?, ?)",
                ((name, json.dumps(value)) for name, value in facts.items()),
            )
            file = list_file_to_json(site_list.file)
            db.execute("REPLACE INTO facts VALUES ('list_file', ?)", (file,))

    def leave_out(self, asked: Omissions, *, wants_people: bool = False) -> Omissions:
        """Add to what the job leaves out, and give it all. A file replaces its old entries."""
        before = self.stored_omissions(asked)
        no_people = asked.no_people or (before.no_people and not wants_people)
        # An empty file is more likely a failed export than a wish to let everyone in.
        files = {path: entries for path, entries in asked.files.items() if entries}
        now = Omissions(no_people, before.files | files)
        has_sites = bool(self._value("SELECT 1 FROM reports LIMIT 1"))
        has_unerased = bool(now) and has_sites and (self.has_unerased or not before.covers(now))
        with self._explained(), self._db as db:
            facts = {"omissions": now.to_json(), "has_unerased": json.dumps(has_unerased)}
            db.executemany("REPLACE INTO facts VALUES (?, ?)", facts.items())
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.omissions, self.has_unerased = now, has_unerased
        return now

    def erase(self) -> list[str]:
        """Erase what is left out, also of sites that are no longer listed. Gives those it hit."""
        stored = [site for (site,) in self._query("SELECT site FROM reports")]
        sites = list(filter(self.is_withheld, stored))
        with self._explained():
            with self._db as db:
                for site in sites:
                    self._erase_site(site)
                sites += {*filter(self._erase_earlier, stored)}.difference(sites)
            if not wipe_free_space(db):
                raise WebstructError(f"{self.folder}: another process reads the job; try again")
            with db:
                db.execute("REPLACE INTO facts VALUES ('has_unerased', 'false')")
        self.has_unerased = False
        return sites

    def _erase_site(self, site: str) -> None:
        if data := self._value("SELECT report FROM corrections WHERE site = ?", site):
            report = self._shown(data)
            values = (site, report.to_bytes(), _summary(report))
            self._db.execute("REPLACE INTO corrections VALUES (?, ?, ?)", values)
        if crawled := self.crawled_report(site):
            self._store(crawled)

    def _erase_earlier(self, site: str) -> bool:
        data = self._value("SELECT earlier FROM visits WHERE site = ?", site)
        if not data or (left := self._shown(data)) == SiteReport.from_bytes(data):
            return False
        self._db.execute("UPDATE visits SET earlier = ? WHERE site = ?", (left.to_bytes(), site))
        return True

    def _list_site(self, position: int, target: Target) -> None:
        known = self._db.execute(
            "SELECT target, status FROM sites WHERE key = ?", (target.key,)
        ).fetchone()
        is_due = 0
        if known:
            old = Target.from_json(known[0])
            # A new neighbour on its host changes what is this site's; a new spelling may work.
            is_respelt = known[1] in FAILURES and old.addresses != target.addresses
            is_due = is_respelt if old.scope.is_same_as(target.scope) else _RESCOPED
        self._db.execute(
            "INSERT INTO sites (key, position, target) VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE"
            " SET position = excluded.position, target = excluded.target,"
            " is_due = max(is_due, ?)",
            (target.key, position, target.to_json(), is_due),
        )

    def retry_failed(self) -> None:
        with self._explained(), self._db as db:
            db.execute(f"UPDATE sites SET is_due = 1 WHERE NOT is_due AND {_HAS_FAILED}")

    def refresh(self, older_than: timedelta | None = None) -> str | None:
        """Make the listed sites due again: all, or those of this age or of an unknown one.

        A refresh that was not ended goes on, and its start is given.
        """
        began: str | None = self._fact("refresh_began")
        latest = None if older_than is None else timestamp(older_than)
        with self._explained(), self._db as db:
            if not began:
                db.execute("DELETE FROM visits")
                now = json.dumps(timestamp())
                db.execute("REPLACE INTO facts VALUES ('refresh_began', ?)", (now,))
            db.execute(
                "UPDATE sites SET is_due = 1 WHERE position >= 0 AND NOT is_due AND key NOT IN"
                f" (SELECT site FROM visits) AND (:latest IS NULL OR {_CRAWLED_AT} <= :latest)",
                {"latest": latest},
            )
        return began

    def end_refresh(self) -> None:
        """Call it once the outputs are written, as the next refresh forgets this one's changes."""
        with self._explained(), self._db as db:
            db.execute("DELETE FROM facts WHERE name = 'refresh_began'")

    def kept_sites(self, before: str | None = None) -> KeptSites:
        """Those that are not due; with ``before``, only if they were crawled before that time."""
        [(total, dated, oldest, newest)] = self._query(
            "SELECT count(*), count(time), min(time), max(time) FROM"
            f" (SELECT nullif({_CRAWLED_AT}, '') AS time FROM sites"
            "  WHERE position >= 0 AND NOT is_due) WHERE coalesce(time < ?, 1)",
            before,
        )
        return KeptSites(total, total - dated, oldest or "", newest or "")

    def count_failed(self) -> int:
        """How many finished sites a retry could mend."""
        query = f"SELECT count(*) FROM sites WHERE position >= 0 AND NOT is_due AND {_HAS_FAILED}"
        return int(self._value(f"{query} AND {_REASON} != ?", EXCLUDED))

    def progress(self) -> tuple[int, int]:
        """How many sites are done, and how many there are."""
        [(total, due)] = self._query(
            "SELECT count(*), total(is_due > 0) FROM sites WHERE position >= 0"
        )
        return total - int(due), total

    def finished_sites(self) -> list[str]:
        query = "SELECT key FROM sites WHERE position >= 0 AND NOT is_due ORDER BY position"
        return [key for (key,) in self._query(query)]

    def take(self) -> Target | None:
        query = "SELECT position, target FROM sites WHERE position > ? AND is_due ORDER BY position"
        found = list(self._query(f"{query} LIMIT 1", self._last_taken))
        if not found:
            return None
        [(self._last_taken, target)] = found
        return Target.from_json(target)

    def may_get_more(self) -> bool:
        return False

    def finish(self, report: SiteReport) -> None:
        """Store a visit that has just ended, but lose nothing to its failures."""
        site = report.key
        report = replace(report, crawled_at=report.crawled_at or timestamp())
        is_rescoped = self._value("SELECT is_due FROM sites WHERE key = ?", site) == _RESCOPED
        earlier = None if is_rescoped else self.crawled_report(site)
        # Storing that a site is excluded would erase it, which only ``erase`` may do.
        is_excluded = earlier and report.reason == EXCLUDED
        with self._explained(), self._db as db:
            db.execute("UPDATE sites SET is_due = 0 WHERE key = ?", (site,))
            db.execute(
                "INSERT INTO visits VALUES (?, ?) ON CONFLICT (site)"
                " DO UPDATE SET earlier = coalesce(earlier, excluded.earlier)",
                (site, earlier.to_bytes() if earlier else None),
            )
            if is_excluded:
                return
            if better := after_revisit(earlier, report) if earlier else report:
                self._store(self._with_allowed_pages(better))
            else:
                data = self._value("SELECT report FROM reports WHERE site = ?", site)
                self._store_report(replace(SiteReport.from_bytes(data), setback=setback_of(report)))
                self.setbacks += 1

    def put(self, report: SiteReport) -> None:
        """Store a report from elsewhere as it is, in place of any other."""
        with self._explained(), self._db as db:
            db.execute("UPDATE sites SET is_due = 0 WHERE key = ?", (report.key,))
            self._store(self._with_allowed_pages(report))

    def _with_allowed_pages(self, report: SiteReport) -> SiteReport:
        """Records that were carried over bring their pages along."""
        pages = list(report.kept_pages)
        if report.setback and pages:
            unread = pages_of(report.records) - {page.url for page in pages}
            query = "SELECT url, html, confidence FROM pages WHERE site = ?"
            pages += (KeptPage(*it) for it in self._query(query, report.key) if it[0] in unread)
        sources = ((page.url, unpack(page.packed_html)) for page in pages)
        return replace(report, kept_pages=[] if self.omissions.forbid_pages(sources) else pages)

    def _store_report(self, report: SiteReport) -> None:
        """A correction keeps its records, and takes the rest from the new report."""
        db, site = self._db, report.key
        db.execute(
            "UPDATE sites SET status = ?, summary = ? WHERE key = ?",
            (report.status, _summary(report), site),
        )
        db.execute("REPLACE INTO reports VALUES (?, ?)", (site, report.to_bytes()))
        if data := self._value("SELECT report FROM corrections WHERE site = ?", site):
            corrected = report.with_records(SiteReport.from_bytes(data).records)
            values = (site, corrected.to_bytes(), _summary(corrected))
            db.execute("REPLACE INTO corrections VALUES (?, ?, ?)", values)

    def _store(self, report: SiteReport) -> None:
        db = self._db
        self._store_report(report)
        db.execute("DELETE FROM pages WHERE site = ?", (report.key,))
        db.executemany(
            "REPLACE INTO pages (site, url, html, confidence) VALUES (?, ?, ?, ?)",
            ((report.key, *page) for page in report.kept_pages),
        )


def _summary(report: SiteReport) -> str:
    return json.dumps(summarize(report.outcome()))
