"""``scrapy-webstruct extract``: contacts from saved pages."""

import os
import re
import shlex
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from scrapy_webstruct.cli import _options as options
from scrapy_webstruct.errors import InputError, PageTooLargeError, WebstructError

if TYPE_CHECKING:
    from concurrent.futures import Future

    from scrapy_webstruct.inputs.page_content import SavedPage
    from scrapy_webstruct.workers.pool import WorkerPool

# Fewer pages are done before a worker would have started.
_PAGES_WORTH_WORKERS = 16
_PAGES_AHEAD_PER_WORKER = 16
_PAGE_SECONDS = 30.0
_WHY_SKIPPED = ("too large", "truncated", "revisits", "not HTML")
_WEB_ADDRESS = re.compile(r"https?://.*|www\..*|(?:[\w-]+\.)+[a-z]{2,}(?:/.*)?", re.IGNORECASE)
_FILE_ENDING = re.compile(r"[^/]*\.(?:[msx]?html?|mht|warc|gz|txt|php|aspx?)", re.IGNORECASE)


def command(
    sources: Annotated[
        list[str],
        Argument(metavar="FILE|DIR|-...", help="HTML or WARC files, folders, or - for stdin."),
    ],
    url: Annotated[
        str | None, Option(help="The address of the page, or of a folder's root.")
    ] = None,
    output: options.Output = None,
    merge: Annotated[
        bool, Option("--merge", help="Merge each site's records, as a crawl does.")
    ] = False,
    table: Annotated[
        Path | None,
        Option("--table", metavar="FILE", help="Write a row for each site: .csv, .tsv or .xlsx."),
    ] = None,
    people: options.People = None,
    layout: options.Layout = None,
    no_people: options.NoPeople = False,
    exclude: options.Exclude = None,
    workers: Annotated[
        int | None,
        Option(min=0, max=256, help="Worker processes; 0 is in process. [default: one a core]"),
    ] = None,
    model: Annotated[str | None, Option(help="A model file, in place of the bundled one.")] = None,
    allow_pickle: Annotated[
        bool, Option("--allow-pickle", help="Let --model be a pickle, which can run any code.")
    ] = False,
    region: Annotated[
        str | None, Option(help="The country of phone numbers where a page does not tell: GB.")
    ] = None,
    scope: Annotated[str | None, Option(help="Read only what this CSS or XPath selects.")] = None,
    min_confidence: Annotated[float, Option(min=0, max=1, help="Drop what is less sure.")] = 0.0,
    max_bytes: Annotated[int, Option(min=1, help="Skip larger pages.")] = 10_000_000,
    page_timeout: Annotated[
        float | None,
        Option(min=0, help="A worker's seconds for a page; 0 is no limit. [default: 30]"),
    ] = None,
) -> None:
    """Write the contacts of saved pages or WARC files."""
    from scrapy_webstruct.inputs.saved_pages import find_pages, to_json_lines
    from scrapy_webstruct.workers.pool import WorkerPool, usable_cores
    from scrapy_webstruct.workers.worker_main import ExtractorRecipe

    _check_none_is_a_site(sources)
    recipe = ExtractorRecipe(
        model=model,
        region=region,
        scope=scope,
        min_confidence=min_confidence,
        max_bytes=max_bytes,
        allow_pickle=allow_pickle,
    )
    pages = find_pages(sources, _checked_url(url), max_bytes)
    if workers is None:
        first = list(islice(pages, _PAGES_WORTH_WORKERS))
        # Only a worker can be stopped, so a time limit that was asked for needs one.
        workers = usable_cores() if len(first) == _PAGES_WORTH_WORKERS else 1 if page_timeout else 0
        pages = chain(first, pages)
    seconds = _PAGE_SECONDS if page_timeout is None else page_timeout

    def read_all(read: Callable[..., Any], take: Callable[[Any], int]) -> int:
        report, ahead = _Report(max_bytes, take), workers * _PAGES_AHEAD_PER_WORKER
        with WorkerPool(recipe if workers else recipe.build(), workers, seconds) as pool:
            try:
                pool.wait_until_ready()
            except WebstructError:
                recipe.build()  # Where an option is to blame, this names it more plainly.
                raise
            for name, future in _in_order(pool, read, pages, ahead, max_bytes):
                report.write(name, future)
        return report.finish()

    if not (output or merge or table or people or layout or no_people or exclude):
        raise typer.Exit(read_all(to_json_lines, _print_lines))

    from scrapy_webstruct.batch.contacts_file import STDOUT
    from scrapy_webstruct.batch.outputs import Outputs
    from scrapy_webstruct.batch.progress import print_summary
    from scrapy_webstruct.batch.runner import command_settings
    from scrapy_webstruct.batch.saved_findings import read_findings
    from scrapy_webstruct.batch.saved_sites import SavedSites

    flags = {
        "WEBSTRUCT_MIN_CONFIDENCE": min_confidence,
        "WEBSTRUCT_NO_PEOPLE": no_people,
        "WEBSTRUCT_EXCLUDE": exclude and str(exclude),
    }
    settings = command_settings([], flags)
    contacts = output or (None if table or people else STDOUT)
    outputs = Outputs(contacts, table, settings, sources, people=people, layout=layout)
    with closing(SavedSites(settings)) as sites:
        status = read_all(read_findings, sites.add)
        if sites.page_count:
            print_summary(sites.write(outputs, merge=merge), outputs)
    raise typer.Exit(status)


def _check_none_is_a_site(sources: list[str]) -> None:
    for source in sources:
        is_address = _WEB_ADDRESS.fullmatch(source) and not _FILE_ENDING.fullmatch(source)
        if is_address and not os.path.exists(source.partition("/")[0]):
            raise InputError(
                f"{source}: no such file, and extract reads only saved pages; "
                f"to visit a site: scrapy-webstruct crawl {shlex.quote(source)}"
            )


def _print_lines(lines: bytes) -> int:
    sys.stdout.buffer.write(lines)
    sys.stdout.buffer.flush()
    return lines.count(b"\n")


def _checked_url(url: str | None) -> str | None:
    if url is None:
        return None
    from scrapy_webstruct.values.sites import site_of

    address = url.strip() if "://" in url else f"https://{url.strip()}"
    if not (re.fullmatch(r"https?://\S+", address, re.IGNORECASE) and site_of(address)):
        raise InputError(f"--url: {url!r} is not an http or https address")
    return address


def _in_order(
    pool: "WorkerPool",
    read: Callable[..., Any],
    pages: Iterable["SavedPage"],
    ahead: int,
    max_bytes: int,
) -> Iterator[tuple[str, "Future[Any]"]]:
    """Keep the workers busy, but never more than ``ahead`` pages before the output."""
    from concurrent.futures import Future

    pending: deque[tuple[str, Future[Any]]] = deque()
    for page in pages:
        if isinstance(page.content, Exception):
            future: Future[Any] = Future()
            future.set_exception(page.content)
        else:
            future = pool.call(read, page, max_bytes)
        pending.append((page.name, future))
        while pending and (len(pending) > ahead or pending[0][1].done()):
            yield pending.popleft()
    yield from pending


class _Report:
    """Hands each page to ``take``, which counts its records; progress and trouble go to stderr."""

    def __init__(self, max_bytes: int, take: Callable[[Any], int]) -> None:
        self._take = take
        self._max_bytes = max_bytes
        self._counts: Counter[str] = Counter()
        self._start = self._shown = time.monotonic()
        self._redraws = sys.stderr.isatty() and not sys.stdout.isatty()
        self._drawn = 0

    def write(self, name: str, future: "Future[Any]") -> None:
        if error := future.exception():
            self._count_failure(name, error)
        else:
            self._counts.update(pages=1, records=self._take(future.result()))
        if time.monotonic() - self._shown > (0.2 if self._redraws else 10):
            self._shown = time.monotonic()
            self._say(self._summary(), is_passing=self._redraws)

    def finish(self) -> int:
        """Say how it went, and give the exit status."""
        counts = self._counts
        has_pages = any(counts[kind] for kind in ("pages", "too large", "truncated", "revisits"))
        if not (has_pages or counts["failed"]):
            raise InputError("found no HTML pages")
        if counts["failed"] == counts["unusable"] and not has_pages:
            return 2
        self._say(self._summary())
        return 1 if counts["failed"] else 0

    def _count_failure(self, name: str, error: BaseException) -> None:
        from scrapy_webstruct.inputs.page_content import NotHtmlError, RevisitError, TruncatedError
        from scrapy_webstruct.workers.pool import WorkerStartError

        if isinstance(error, WorkerStartError):
            raise error
        if isinstance(error, RevisitError):
            self._counts["revisits"] += 1
        elif isinstance(error, TruncatedError):
            self._counts["truncated"] += 1
            self._say(f"skipped: {name}: {error}")
        elif isinstance(error, NotHtmlError):
            self._counts["not HTML"] += 1
        elif isinstance(error, PageTooLargeError):
            self._counts["too large"] += 1
            self._say(f"skipped: {name}: larger than {self._max_bytes:,} bytes (--max-bytes)")
        else:
            self._counts.update(failed=1, unusable=int(isinstance(error, InputError | OSError)))
            cause = getattr(error, "strerror", None) or str(error)
            kind = (
                "" if isinstance(error, WebstructError | OSError) else f"{type(error).__name__}: "
            )
            self._say(f"error: {name}: {kind}{cause}")

    def _summary(self) -> str:
        counts, seconds = self._counts, time.monotonic() - self._start
        parts = [_counted(counts["pages"], "page"), _counted(counts["records"], "record")]
        parts += [f"{counts[k]:,} skipped as {k}" for k in _WHY_SKIPPED if counts[k]]
        parts += [f"{counts['failed']:,} failed"] if counts["failed"] else []
        rate = f", {counts['pages'] / seconds:,.0f} pages/s" if seconds > 1 else ""
        return f"{', '.join(parts)} ({seconds:.1f} s{rate})"

    def _say(self, line: str, *, is_passing: bool = False) -> None:
        # Names come from files and archives, and must not steer the terminal.
        line = "".join(character if character.isprintable() else "?" for character in line)
        line = f"\r{line.ljust(self._drawn)}" if self._drawn else line
        print(line, end="" if is_passing else "\n", file=sys.stderr, flush=True)
        self._drawn = len(line.strip()) if is_passing else 0


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
