"""The user's corrections, in SQLite. An edit is on disk before it is answered."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.jobs.job_file import wipe_free_space
from scrapy_webstruct.review.corrections.sheet import Sheet
from scrapy_webstruct.site.reports import pack, unpack

FORMAT_VERSION = 1
FILE_NAME = "corrections.sqlite"

_UNDO_STEPS = 100
_APPLICATION_ID = int.from_bytes(b"wbsr")
_SCHEMA = f"""
BEGIN;
-- A site's last sheet is the one in force; the others are there for undo.
CREATE TABLE sheets (id INTEGER PRIMARY KEY, site TEXT NOT NULL, url TEXT, sheet BLOB NOT NULL);
CREATE INDEX sheets_by_site ON sheets (site, id);
-- Marks index a page as it was when it was corrected, whatever a later crawl finds.
CREATE TABLE pages (site TEXT, url TEXT, html BLOB NOT NULL, PRIMARY KEY (site, url));
CREATE TABLE types (name TEXT PRIMARY KEY, key TEXT NOT NULL);
CREATE TABLE facts (topic TEXT, site TEXT, value TEXT NOT NULL, PRIMARY KEY (topic, site));
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
UNPUBLISHED = "unpublished"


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
                db.executescript(_SCHEMA)
        if self._value("PRAGMA application_id") != _APPLICATION_ID:
            raise InputError(f"{self.path}: not a file of corrections")
        if (version := self._value("PRAGMA user_version")) > FORMAT_VERSION:
            raise InputError(
                f"{self.path}: the corrections have format {version} and this version reads up "
                f"to {FORMAT_VERSION}; upgrade scrapy-webstruct"
            )
        # With an exclusive lock the log needs no shared memory, so it works on a network share.
        self._db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL")

    def close(self) -> None:
        self._db.close()

    def sites(self) -> list[str]:
        return [site for (site,) in self._rows("SELECT DISTINCT site FROM sheets")]

    def sheet(self, site: str) -> Sheet | None:
        data = self._value("SELECT sheet FROM sheets WHERE site = ? ORDER BY id DESC LIMIT 1", site)
        return Sheet.from_bytes(data) if data else None

    def page_html(self, site: str, url: str) -> str | None:
        data = self._value("SELECT html FROM pages WHERE site = ? AND url = ?", site, url)
        return unpack(data) if data else None

    def history(self, site: str) -> list[Sheet]:
        """The sheet in force, and all that undo could bring back."""
        found = self._rows("SELECT sheet FROM sheets WHERE site = ?", site)
        return [Sheet.from_bytes(data) for (data,) in found]

    def pages(self, site: str) -> list[tuple[str, str]]:
        found = self._rows("SELECT url, html FROM pages WHERE site = ?", site)
        return [(url, unpack(html)) for url, html in found]

    def erase(self, sites: Iterable[str]) -> None:
        with self._transaction() as db:
            for site in sites:
                for table in ("sheets", "pages", "facts"):
                    db.execute(f"DELETE FROM {table} WHERE site = ?", (site,))
        with self._transaction() as db:
            wipe_free_space(db)

    def start(self, site: str, sheet: Sheet, pages: Mapping[str, str] | None = None) -> None:
        """Make this the site's only sheet, with nothing to undo."""
        with self._transaction() as db:
            db.execute("DELETE FROM sheets WHERE site = ?", (site,))
            self._insert(site, None, sheet, pages or {})

    def push(self, site: str, sheet: Sheet, url: str, html: str) -> None:
        """Save the sheet as an edit of that page left it."""
        with self._transaction() as db:
            self._insert(site, url, sheet, {url: html})
            db.execute(
                "DELETE FROM sheets WHERE id IN"
                " (SELECT id FROM sheets WHERE site = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
                (site, _UNDO_STEPS + 1),
            )

    def can_undo(self, site: str) -> bool:
        return bool(self._value("SELECT count(*) > 1 FROM sheets WHERE site = ?", site))

    def undo(self, site: str) -> str:
        """Take back the site's last edit, and give the URL of its page."""
        if not self.can_undo(site):
            raise InputError("there is nothing to undo on this site")
        [(last, url)] = self._rows("SELECT max(id), url FROM sheets WHERE site = ?", site)
        with self._transaction() as db:
            db.execute("DELETE FROM sheets WHERE id = ?", (last,))
            db.execute("REPLACE INTO facts VALUES (?, ?, 'yes')", (UNPUBLISHED, site))
        return str(url)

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

    def _insert(self, site: str, url: str | None, sheet: Sheet, pages: Mapping[str, str]) -> None:
        self._db.execute("INSERT INTO sheets VALUES (NULL, ?, ?, ?)", (site, url, sheet.to_bytes()))
        self._db.executemany(
            "REPLACE INTO pages VALUES (?, ?, ?)",
            ((site, page, pack(html)) for page, html in pages.items()),
        )
        # Until the job and the annotated files have it too, so that a crash between loses nothing.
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
