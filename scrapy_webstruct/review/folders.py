"""A folder of saved or annotated pages, read into a job so that review treats both alike."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote

from scrapy_webstruct.errors import InputError, PageTooLargeError
from scrapy_webstruct.inputs.page_content import NotHtmlError, SavedPage, page_bytes
from scrapy_webstruct.inputs.saved_pages import find_pages
from scrapy_webstruct.inputs.sources import cells_to_json
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.model.spans import Span
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.datasets import own_url
from scrapy_webstruct.page.decoding import decode_html
from scrapy_webstruct.review.workspace import Workspace
from scrapy_webstruct.site.reports import NO_CONTACTS, KeptPage, SiteReport, pack, unpack
from scrapy_webstruct.values.sites import site_of

Say = Callable[[str], None]

_MAX_BYTES = 10_000_000
_FILES_DIGEST = "files digest"
_SAY_EVERY = 200


class FolderJob(RunningJob):
    """Its sites are names, which need not be web addresses."""

    def list_sites(self, names: list[str]) -> None:
        with self._explained(), self._db as db:
            db.execute("DELETE FROM rows")
            db.execute("UPDATE sites SET position = NULL")
            db.execute("REPLACE INTO facts VALUES ('header', ?)", (json.dumps(["site"]),))
            for position, name in enumerate(names):
                cells = cells_to_json([name, name])
                db.execute("INSERT INTO rows (cells, site) VALUES (?, ?)", (cells, name))
                db.execute(
                    "INSERT INTO sites (key, position, target) VALUES (?, ?, '')"
                    " ON CONFLICT (key) DO UPDATE SET position = excluded.position",
                    (name, position),
                )


def has_pages(folder: Path) -> bool:
    return next(_pages(folder, lambda _: None), None) is not None


def read_folder(folder: Path, job: FolderJob, workspace: Workspace, say: Say) -> None:
    """Only sites whose files have changed since the last review are read again."""
    # A database without a name is a temporary file; it sorts any number of pages by site.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE pages (site, url, name, html)")
        db.executemany("INSERT INTO pages VALUES (?, ?, ?, ?)", _pages(folder, say))
        sites = [site for (site,) in db.execute("SELECT DISTINCT site FROM pages ORDER BY site")]
        job.list_sites(sites)
        rows = db.execute("SELECT * FROM pages ORDER BY site, rowid")
        for count, (site, of_site) in enumerate(groupby(rows, key=lambda row: row[0]), 1):
            pages: dict[str, bytes] = {}
            for _, url, name, html in of_site:
                # All pages of a site may name the same base.
                pages[f"{url}#{name}" if url in pages else url] = html
            digest = hashlib.sha256()
            for url, html in pages.items():
                digest.update(url.encode() + html)
            is_known = workspace.store.fact(_FILES_DIGEST, site) == digest.hexdigest()
            if not (is_known and job.crawled_report(site)):
                _read_site(site, pages, job, workspace, say)
                workspace.store.set_facts(site, {_FILES_DIGEST: digest.hexdigest()})
            if count % _SAY_EVERY == 0:
                say(f"Read {count:,} of {len(sites):,} sites")


def _read_site(
    site: str, pages: dict[str, bytes], job: FolderJob, workspace: Workspace, say: Say
) -> None:
    report = SiteReport(site, NO_CONTACTS, pages=len(pages), home=site)
    labels: dict[str, list[Span]] = {}
    for url, packed in pages.items():
        html = unpack(packed)
        try:
            page, spans = read_annotations(html, url)
            if spans or "<wa-color" in html:
                html, labels[url] = page.html, spans
        except InputError as error:
            say(f"warning: {url} is shown without its labels: {error}")
        records = workspace.reader.records(html, url)
        report.records += records
        report.kept_pages.append(KeptPage.of(url, html, records))
    job.put(report.with_records(workspace.reader.merged(report.records)))
    if labels or workspace.store.edits(site) or workspace.store.reading(site):
        workspace.adopt(site, labels)


def _pages(folder: Path, say: Say) -> Iterator[tuple[str, str, str, bytes]]:
    """A page's site is that of its own URL if it names one, else its subfolder, else its name."""
    root = folder.absolute().as_uri() + "/"
    for saved in find_pages([str(folder)], None, _MAX_BYTES):
        try:
            _check_is_inside(saved, folder)
            data, address, encoding = page_bytes(saved, _MAX_BYTES)
        except NotHtmlError:
            continue
        except PageTooLargeError:
            say(f"warning: {saved.name} is skipped: it is over {_MAX_BYTES:,} bytes")
            continue
        except Exception as error:
            say(f"warning: {saved.name} is skipped: {getattr(error, 'strerror', None) or error}")
            continue
        html = decode_html(data, encoding)
        name = unquote((address or "").removeprefix(root))
        url = (own_url(html) or name) if (address or "").startswith(root) else address or name
        site = (site_of(url) if url.startswith(("http:", "https:")) else None) or name.split("/")[0]
        yield site or "pages", url or "page", name, pack(html)


def _check_is_inside(saved: SavedPage, folder: Path) -> None:
    # A page of an archive is named "FILE: URL".
    path = Path(saved.name if Path(saved.name).exists() else saved.name.partition(": ")[0])
    is_page = not isinstance(saved.content, NotHtmlError)
    if is_page and not path.resolve().is_relative_to(folder.resolve()):
        raise InputError("it links to a file outside the folder")
