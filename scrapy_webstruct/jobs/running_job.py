"""A job as one crawl writes it: the queue of its sites, and what is stored of each visit.

A site is written in one transaction when it is finished, so after any crash it is either whole
or still to do.
"""

import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from scrapy_webstruct.errors import WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.inputs.sources import (
    cells_to_json,
    list_file_to_json,
)
from scrapy_webstruct.inputs.targets import Target, plan_sites
from scrapy_webstruct.jobs.ages import KeptSites, timestamp
from scrapy_webstruct.jobs.job import Job, summary_of
from scrapy_webstruct.jobs.job_file import (
    FORMAT_VERSION,
    add_new_tables,
    check_format,
    choose_journal,
    create_if_empty,
    lock_folder,
    wipe_free_space,
)
from scrapy_webstruct.jobs.revisits import KEPT, after_revisit, pages_of, setback_of
from scrapy_webstruct.jobs.unaddressed import link_stored_rows
from scrapy_webstruct.site.corrections.restating import restated
from scrapy_webstruct.site.corrections.rows import corrected_report
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.reports import (
    EXCLUDED,
    FAILURES,
    FOUND,
    KeptPage,
    SiteReport,
    unpack,
)

_REASON = "json_extract(summary, '$.reason')"
_CRAWLED_AT = "coalesce(json_extract(summary, '$.crawled_at'), '')"
_HAS_FAILED = (
    f"(status IN {FAILURES!r} OR (status = {FOUND!r} AND {_REASON} != '')"
    f" OR instr({_REASON}, {KEPT!r}))"
)
# A value of ``is_due``: what is stored of the site may be a neighbour's, and is not to be kept.
_RESCOPED = 2


class RunningJob(Job):
    """Creates the job if need be. It is the crawl's queue of sites."""

    def __init__(self, folder: str | os.PathLike[str], *, keeps_pages: bool = True) -> None:
        self.keeps_pages = keeps_pages
        self.setbacks = 0
        """How many visits of this run left all of a site's earlier details in place."""
        self._due: Iterator[Target] | None = None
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
            link_stored_rows(db)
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
        if not (crawled := self.crawled_report(site)):
            return
        statements = self.statements(site)
        data = self._value("SELECT report FROM corrections WHERE site = ?", site)
        self._store_correction(crawled, [])
        self._store(crawled)
        if data and statements != []:
            self._store_correction(crawled, restated(crawled, self._shown(data), statements or ()))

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
        # A crawl asks every second, so these read only indexes.
        total = self._value("SELECT coalesce(max(position) + 1, 0) FROM sites WHERE position >= 0")
        due = self._value("SELECT count(*) FROM sites WHERE position >= 0 AND is_due")
        return total - due, total

    def finished_sites(self) -> list[str]:
        query = "SELECT key FROM sites WHERE position IS NOT NULL AND NOT is_due ORDER BY position"
        return [key for (key,) in self._query(query)]

    def take(self) -> Target | None:
        self._due = self._due or self._due_sites()
        return next(self._due, None)

    def _due_sites(self) -> Iterator[Target]:
        """Those that a stopped run left behind come last, as many of them will be silent again."""
        [(reached, end)] = self._query(
            "SELECT coalesce(max(position) FILTER (WHERE NOT is_due), -1), max(position) FROM sites"
        )
        query = (
            "SELECT position, target FROM sites WHERE position > ? AND position <= ? AND is_due"
            " ORDER BY position LIMIT 1"
        )
        for position, last in ((reached, end), (-1, reached)):
            while found := list(self._query(query, position, last)):
                [(position, target)] = found
                yield Target.from_json(target)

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
        db, site = self._db, report.key
        if corrected := self._corrected_anew(report):
            values = (site, corrected.to_bytes(), summary_of(corrected))
            db.execute("REPLACE INTO corrections VALUES (?, ?, ?)", values)
            db.execute("UPDATE statements SET is_revisited = 1 WHERE site = ?", (site,))
        db.execute(
            "UPDATE sites SET status = ?, summary = ? WHERE key = ?",
            (report.status, summary_of(report), site),
        )
        db.execute("REPLACE INTO reports VALUES (?, ?)", (site, report.to_bytes()))

    def _corrected_anew(self, report: SiteReport) -> SiteReport | None:
        query = (
            "SELECT corrections.report, reports.report FROM corrections JOIN reports USING (site)"
        )
        for stored in list(self._query(f"{query} WHERE site = ?", report.key)):
            corrected, crawled = map(SiteReport.from_bytes, stored)
            if (statements := self.statements(report.key)) is None:
                return report.with_records(corrected.records)
            anew = corrected_report(report, statements)
            if crawled.records != report.records:
                return anew
            # They may be those of a model that was kept in review, which still hold.
            kept = (
                anew if anew.records == corrected.records else anew.with_records(corrected.records)
            )
            return replace(kept, cleared=corrected.cleared)
        return None

    def _store(self, report: SiteReport) -> None:
        db = self._db
        self._store_report(report)
        db.execute("DELETE FROM pages WHERE site = ?", (report.key,))
        db.executemany(
            "REPLACE INTO pages (site, url, html, confidence) VALUES (?, ?, ?, ?)",
            ((report.key, *page) for page in report.kept_pages),
        )
