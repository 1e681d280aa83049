"""The user's corrections, in SQLite. An edit is on disk before it is answered."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.jobs.job_file import wipe_free_space
from scrapy_webstruct.review.corrections.edit import AcceptedPage, Edit, digest_of
from scrapy_webstruct.review.corrections.format_1 import migrated
from scrapy_webstruct.site.corrections.statements import from_json, to_json
from scrapy_webstruct.site.reports import Record, SiteReport, pack, unpack

FORMAT_VERSION = 2
FILE_NAME = "corrections.sqlite"

# Topics of facts. The first holds until the job and the annotated files have a site's last change.
UNPUBLISHED = "unpublished"
# Of the whole file. Format 1 left what a kept model read in the job alone.
MIGRATED = "migrated"
_CRAWL_DIGEST = "crawl digest"

_APPLICATION_ID = int.from_bytes(b"wbsr")
_SINCE_FORMAT_1 = (
    "CREATE TABLE types (name TEXT PRIMARY KEY, key TEXT NOT NULL)",
    "CREATE TABLE facts (topic TEXT, site TEXT, value TEXT NOT NULL, PRIMARY KEY (topic, site))",
    f"PRAGMA application_id = {_APPLICATION_ID}",
)
_SINCE_FORMAT_2 = (
    "CREATE TABLE edits (id INTEGER PRIMARY KEY, site TEXT NOT NULL, url TEXT,"
    " statements BLOB NOT NULL, pages TEXT NOT NULL, source TEXT NOT NULL)",
    "CREATE INDEX edits_by_site ON edits (site, id)",
    "CREATE TABLE copies (site TEXT, digest TEXT, html BLOB NOT NULL, PRIMARY KEY (site, digest))",
    "CREATE TABLE readings (site TEXT PRIMARY KEY, digest TEXT NOT NULL, report BLOB NOT NULL)",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class Reading(NamedTuple):
    """Records of a kept model or of annotated files, for the crawled ones with this ``digest``."""

    digest: str
    records: list[Record]


class Store:
    """One process has it open at a time, and one thread uses it at a time."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME
        try:
            folder.mkdir(exist_ok=True)
            self._db = sqlite3.connect(self.path, timeout=0, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise InputError(f"{folder}: cannot keep corrections there ({cause})") from None
        try:
            self._prepare()
        except BaseException:
            self._db.close()
            raise

    def _prepare(self) -> None:
        with self._transaction() as db:
            db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
            if not self._value("SELECT count(*) FROM sqlite_master"):
                db.executescript(";".join(("BEGIN", *_SINCE_FORMAT_1, *_SINCE_FORMAT_2, "COMMIT")))
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.path}: not a file of corrections")
        if (version := self._value("PRAGMA user_version")) > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: the corrections have format {version} and this version reads up "
                f"to {FORMAT_VERSION}; upgrade scrapy-webstruct"
            )
        # With an exclusive lock the log needs no shared memory, so it works on a network share.
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")
        if version == 1:
            self._migrate()

    def _migrate(self) -> None:
        """In one transaction, so that a failure leaves the file as it was."""
        with self._transaction() as db:
            db.execute("BEGIN")
            for command in _SINCE_FORMAT_2:
                db.execute(command)
            for (site,) in db.execute("SELECT DISTINCT site FROM sheets").fetchall():
                try:
                    self._migrate_site(site)
                except (zlib.error, ValueError, LookupError, TypeError) as error:
                    problem = f"the corrections of {site} are damaged ({error!r})"
                    raise InputError(f"{self.path}: {problem}") from None
            db.execute("DROP TABLE sheets")
            db.execute("DROP TABLE pages")
            db.execute("DELETE FROM facts WHERE topic = ?", (_CRAWL_DIGEST,))
            db.execute("REPLACE INTO facts VALUES (?, '', 'yes')", (MIGRATED,))

    def _migrate_site(self, site: str) -> None:
        def select(query: str) -> list[Any]:
            return self._db.execute(query, (site,)).fetchall()

        pages = {
            url: unpack(it) for url, it in select("SELECT url, html FROM pages WHERE site = ?")
        }
        sheets = select("SELECT url, sheet FROM sheets WHERE site = ? ORDER BY id")
        digests = {url: digest_of(html) for url, html in pages.items()}
        found, edits = migrated(site, ((url, unpack(sheet)) for url, sheet in sheets), digests)
        sources = {digests[url]: html for url, html in pages.items()}
        for edit in edits:
            self._insert(site, edit, {page.digest: sources[page.digest] for page in edit.pages})
        for (digest,) in select(
            f"SELECT value FROM facts WHERE site = ? AND topic = '{_CRAWL_DIGEST}'"
        ):
            self._put_reading(site, Reading(digest, found))

    def close(self) -> None:
        self._db.close()

    def sites(self) -> list[str]:
        return [
            it for (it,) in self._rows("SELECT site FROM edits UNION SELECT site FROM readings")
        ]

    def edited_sites(self) -> list[str]:
        return [site for (site,) in self._rows("SELECT DISTINCT site FROM edits")]

    def edits(self, site: str) -> list[Edit]:
        """In the order in which they apply."""
        query = "SELECT url, statements, pages, source FROM edits WHERE site = ?"
        return [
            Edit(
                url,
                from_json(unpack(said)),
                [AcceptedPage(*it) for it in json.loads(pages)],
                source,
            )
            for url, said, pages, source in self._rows(
                f"{query} ORDER BY source != 'files', id", site
            )
        ]

    def page_html(self, site: str, digest: str) -> str:
        query = "SELECT html FROM copies WHERE site = ? AND digest = ?"
        return unpack(self._value(query, site, digest))

    def pages(self, site: str) -> list[str]:
        return [unpack(it) for (it,) in self._rows("SELECT html FROM copies WHERE site = ?", site)]

    def push(self, site: str, edit: Edit, sources: Mapping[str, str]) -> None:
        """``sources`` are those of its pages, by digest. Files' labels replace older ones."""
        with self._transaction() as db:
            if edit.source == "files":
                db.execute("DELETE FROM edits WHERE site = ? AND source = 'files'", (site,))
            if edit.statements or edit.pages:
                self._insert(site, edit, sources)
            self._drop_unused_copies(site)
            self._mark_unpublished(site)

    def undo(self, site: str) -> Edit:
        """Take back the user's last edit of the site, and give it."""
        edits = [edit for edit in self.edits(site) if edit.source == "user"]
        if not edits:
            raise InputError("there is nothing to undo on this site")
        with self._transaction() as db:
            last = "SELECT max(id) FROM edits WHERE site = ? AND source = 'user'"
            db.execute(f"DELETE FROM edits WHERE id = ({last})", (site,))
            self._drop_unused_copies(site)
            self._mark_unpublished(site)
        return edits[-1]

    def reading(self, site: str) -> Reading | None:
        for digest, data in self._rows("SELECT digest, report FROM readings WHERE site = ?", site):
            return Reading(digest, SiteReport.from_bytes(data).records)
        return None

    def set_reading(self, site: str, reading: Reading | None) -> None:
        with self._transaction():
            self._put_reading(site, reading)

    def erase(self, sites: Iterable[str]) -> None:
        with self._transaction() as db:
            for site in sites:
                for table in ("edits", "copies", "readings", "facts"):
                    db.execute(f"DELETE FROM {table} WHERE site = ?", (site,))
        with self._transaction() as db:
            wipe_free_space(db)

    def types(self) -> dict[str, str]:
        """The user's own types, each with its key."""
        return dict(self._rows("SELECT name, key FROM types ORDER BY rowid"))

    def add_type(self, name: str, key: str) -> None:
        with self._transaction() as db:
            db.execute("INSERT INTO types VALUES (?, ?)", (name, key))

    def remove_type(self, name: str) -> None:
        with self._transaction() as db:
            db.execute("DELETE FROM types WHERE name = ?", (name,))

    def fact(self, topic: str, site: str) -> str | None:
        value = self._value("SELECT value FROM facts WHERE topic = ? AND site = ?", topic, site)
        return value or None

    def sites_with(self, topic: str) -> list[str]:
        found = self._rows("SELECT site FROM facts WHERE topic = ? AND value != ''", topic)
        return [site for (site,) in found]

    def set_facts(self, site: str, values: Mapping[str, str]) -> None:
        with self._transaction() as db:
            rows = ((topic, site, value) for topic, value in values.items())
            db.executemany("REPLACE INTO facts VALUES (?, ?, ?)", rows)

    def _insert(self, site: str, edit: Edit, sources: Mapping[str, str]) -> None:
        values = site, edit.url, pack(to_json(edit.statements)), json.dumps(edit.pages), edit.source
        self._db.execute("INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?)", values)
        self._db.executemany(
            "INSERT OR IGNORE INTO copies VALUES (?, ?, ?)",
            ((site, digest, pack(html)) for digest, html in sources.items()),
        )

    def _drop_unused_copies(self, site: str) -> None:
        self._db.execute(
            "DELETE FROM copies WHERE site = :site AND NOT EXISTS"
            " (SELECT 1 FROM edits WHERE site = :site AND instr(pages, digest))",
            {"site": site},
        )

    def _put_reading(self, site: str, reading: Reading | None) -> None:
        self._db.execute("DELETE FROM readings WHERE site = ?", (site,))
        if reading:
            report = SiteReport(site, "", records=reading.records).to_bytes()
            self._db.execute(
                "INSERT INTO readings VALUES (?, ?, ?)", (site, reading.digest, report)
            )
        self._mark_unpublished(site)

    def _mark_unpublished(self, site: str) -> None:
        self._db.execute("REPLACE INTO facts VALUES (?, ?, 'yes')", (UNPUBLISHED, site))

    def _value(self, query: str, *parameters: object) -> Any:
        found = self._rows(query, *parameters)
        return found[0][0] if found else None

    def _rows(self, query: str, *parameters: object) -> list[Any]:
        with self._transaction() as db:
            return db.execute(query, parameters).fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                yield self._db
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                raise InputError(f"{self.path.parent}: another review has it open") from None
            raise WebstructError(f"{self.path}: cannot be used ({error})") from None
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self.path}: the corrections are damaged ({error})") from None
