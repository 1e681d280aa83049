"""The format of a job's database, and the lock that keeps a second crawl out."""

import sqlite3
from pathlib import Path

import psutil

from scrapy_webstruct.errors import InputError

# 2 has what the job leaves out among its facts, which an older reader would not obey.
FORMAT_VERSION = 2
FILE_NAME = "job.sqlite"

_SHARES = {
    *("9p", "afpfs", "afs", "beegfs", "ceph", "cifs", "davfs", "drvfs", "gpfs", "lustre", "nfs"),
    *("nfs4", "smb3", "smbfs", "vboxsf", "virtiofs", "webdav"),
}
_APPLICATION_ID = int.from_bytes(b"wbsj")
_SCHEMA = f"""
BEGIN;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE rows (position INTEGER PRIMARY KEY, cells TEXT NOT NULL, site TEXT, problem TEXT);
CREATE TABLE sites (
    key TEXT PRIMARY KEY,
    position INTEGER UNIQUE,  -- NULL once the list no longer has it
    target TEXT NOT NULL,
    is_due INTEGER NOT NULL DEFAULT 1,
    status TEXT,
    summary TEXT
);
CREATE TABLE reports (site TEXT PRIMARY KEY, report BLOB NOT NULL);
CREATE TABLE corrections (site TEXT PRIMARY KEY, report BLOB NOT NULL, summary TEXT NOT NULL);
CREATE TABLE pages (
    site TEXT NOT NULL, url TEXT NOT NULL, confidence REAL, html BLOB NOT NULL,
    PRIMARY KEY (site, url)
);
CREATE INDEX pages_by_url ON pages (url);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
# The sites visited since the latest refresh began, with their reports from before. Not in format 1.
_VISITS = "CREATE TABLE IF NOT EXISTS visits (site TEXT PRIMARY KEY, earlier BLOB)"
# What made a site's corrected report, so that a later visit is corrected too. Not in format 1.
_STATEMENTS = (
    "CREATE TABLE IF NOT EXISTS statements"
    " (site TEXT PRIMARY KEY, statements BLOB NOT NULL, is_revisited INTEGER NOT NULL DEFAULT 0)"
)
_DUE_SITES = "CREATE INDEX IF NOT EXISTS due_sites ON sites (position, is_due) WHERE is_due"


def create_if_empty(db: sqlite3.Connection) -> None:
    if not db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        db.executescript(_SCHEMA)


def add_new_tables(db: sqlite3.Connection) -> None:
    db.execute(_VISITS)
    db.execute(_STATEMENTS)
    db.execute(_DUE_SITES)


def check_format(db: sqlite3.Connection, folder: Path) -> None:
    if db.execute("PRAGMA application_id").fetchone()[0] != _APPLICATION_ID:
        raise InputError(f"{folder / FILE_NAME}: not a job of scrapy-webstruct")
    if (version := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT_VERSION:
        raise InputError(
            f"{folder}: the job has format {version} and this version reads up to "
            f"{FORMAT_VERSION}; upgrade scrapy-webstruct"
        )


def choose_journal(db: sqlite3.Connection, folder: Path) -> None:
    if is_on_share(folder):
        # A write-ahead log needs memory that all its users share, which two machines cannot.
        db.executescript("PRAGMA journal_mode = DELETE; PRAGMA synchronous = FULL")
    else:
        # A power cut may cost the last sites, which are then done again; never the job.
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL")


def is_on_share(folder: Path) -> bool:
    """Any FUSE file system counts, as most are remote and the rest only lose a little speed."""
    folder = folder.resolve()
    mounts = [m for m in psutil.disk_partitions(all=True) if folder.is_relative_to(m.mountpoint)]
    if not mounts:
        return folder.drive.startswith("\\\\")
    mount = max(reversed(mounts), key=lambda mount: len(mount.mountpoint))
    return mount.fstype in _SHARES or "fuse" in mount.fstype or "remote" in mount.opts.split(",")


def wipe_free_space(db: sqlite3.Connection) -> bool:
    """Deleted rows linger in free pages and in the log. False if a reader still holds the log."""
    db.execute("VACUUM")
    return not db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def lock_folder(folder: Path) -> sqlite3.Connection:
    """SQLite's own lock, on an empty file: it works on every system and ends with the process."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = sqlite3.connect(folder / "lock", timeout=0, isolation_level=None)
    except (OSError, sqlite3.Error) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        raise InputError(f"{folder}: cannot be used as a job's folder ({cause})") from None
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(f"{folder}: the job is in use by another process") from None
        raise InputError(f"{folder}: cannot lock the job ({error})") from None
    return lock
