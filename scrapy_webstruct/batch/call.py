"""``crawl_sites``: a crawl as one call.

Twisted's reactor runs once in a process, and Scrapy takes over logging and signals. So the crawl
has a process of its own, which like a worker never imports the caller's script.
"""

import asyncio
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple, TypeAlias, cast

import psutil

from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.site.results import SiteResult
from scrapy_webstruct.workers.worker_main import receive, send

Progress: TypeAlias = bool | Callable[[int, int], object]

_PROGRAM = "scrapy_webstruct.batch.call_main"
# How Python, NumPy and pandas show a missing value.
_MISSING = ("None", "nan", "<NA>", "NaT")
_SECONDS_TO_END = 3.0


class CrawlOrder(NamedTuple):
    """What the crawl's process is sent. ``settings`` are pickled, as they may fail to load."""

    addresses: list[str]
    job: str | None
    scratch: str
    settings: bytes
    allow_private: bool
    shows_progress: bool
    has_terminal: bool


def crawl_sites(
    sites: Iterable[object],
    *,
    job: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = False,
    allow_private: bool = False,
) -> list[SiteResult]:
    """Crawl these web addresses, and give one result for each, in their order.

    ``job`` is a folder that keeps finished sites, so that a second call goes on where this one
    stopped. ``settings`` are Scrapy's and ``WEBSTRUCT_*``. ``progress`` is True for a display on
    stderr, or a function of the numbers of finished sites and of all sites.
    """
    if not (addresses := _addresses(sites)):
        return []
    with _started(addresses, job, settings, progress, allow_private) as crawl:
        while len(crawl.results) < len(addresses):
            crawl.handle(*crawl.next_message())
        return crawl.results


async def crawl_sites_async(
    sites: Iterable[object],
    *,
    job: str | os.PathLike[str] | None = None,
    settings: Mapping[str, Any] | None = None,
    progress: Progress = False,
    allow_private: bool = False,
) -> list[SiteResult]:
    """``crawl_sites``, while the event loop goes on. Cancelling it ends the crawl."""
    if not (addresses := _addresses(sites)):
        return []
    with _started(addresses, job, settings, progress, allow_private) as crawl:
        while len(crawl.results) < len(addresses):
            crawl.handle(*await asyncio.to_thread(crawl.next_message))
        return crawl.results


def _addresses(sites: Iterable[object]) -> list[str]:
    if hasattr(sites, "columns"):
        raise InputError("crawl_sites takes one column of a table, such as frame['website']")
    if isinstance(sites, os.PathLike) or (isinstance(sites, str) and os.path.isfile(sites)):
        raise InputError(f"{sites}: crawl_sites takes web addresses; the crawl command reads files")
    return [_address(site) for site in ([sites] if isinstance(sites, str | bytes) else sites)]


def _address(site: object) -> str:
    text = site.decode(errors="replace") if isinstance(site, bytes) else str(site)
    return "" if text in _MISSING else text


class _Crawl:
    """The caller's end of the crawl's process."""

    def __init__(self, order: CrawlOrder, progress: Progress) -> None:
        self.results: list[SiteResult] = []
        self._unsent: CrawlOrder | None = order
        self._progress = progress
        # In a group of its own, so that Ctrl-C reaches the caller alone.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", _PROGRAM],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
            process_group=0 if os.name == "posix" else None,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._orders = cast(IO[bytes], self._process.stdin)
        self._messages = cast(IO[bytes], self._process.stdout)

    def next_message(self) -> tuple[str, Any]:
        try:
            if order := self._unsent:
                self._unsent = None
                send(self._orders, pickle.dumps(order))
            return cast(tuple[str, Any], pickle.loads(receive(self._messages)))
        except (OSError, EOFError):
            status = self._process.wait()
            cause = f"signal {-status}" if status < 0 else f"exit status {status}"
            return "error", WebstructError(f"the crawl's process died ({cause})")

    def handle(self, kind: str, value: Any) -> None:
        if kind == "error":
            raise value
        if kind == "results":
            self.results += value
        elif kind == "text":
            print(value, end="", file=sys.stderr, flush=True)
        elif callable(self._progress):
            self._progress(*value)

    def end(self) -> None:
        """At once, which a job survives. Its workers go after it, or their pages would fail."""
        offspring = []
        if self._process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                offspring = psutil.Process(self._process.pid).children(recursive=True)
        self._process.kill()
        self._process.wait()
        for stream in (self._orders, self._messages):
            with suppress(OSError):
                stream.close()
        # They end as their pipes close; a browser takes a moment to clear its folders away.
        deadline = time.monotonic() + _SECONDS_TO_END
        for process in offspring:
            with suppress(psutil.NoSuchProcess):
                while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                    if time.monotonic() > deadline:
                        process.kill()
                    time.sleep(0.01)


@contextmanager
def _started(
    addresses: list[str],
    job: str | os.PathLike[str] | None,
    settings: Mapping[str, Any] | None,
    progress: Progress,
    allow_private: bool,
) -> Iterator[_Crawl]:
    try:
        pickled_settings = pickle.dumps(settings or {})
    except Exception as error:
        raise unusable_settings(error) from None
    with TemporaryDirectory(prefix="webstruct-") as scratch:
        order = CrawlOrder(
            addresses,
            None if job is None else os.path.expanduser(job),
            scratch,
            pickled_settings,
            allow_private,
            shows_progress=bool(progress) and not callable(progress),
            has_terminal=bool(sys.stderr) and sys.stderr.isatty(),
        )
        crawl = _Crawl(order, progress)
        try:
            yield crawl
        finally:
            crawl.end()


def unusable_settings(cause: Exception) -> InputError:
    return InputError(
        f"the settings cannot be passed to the crawl's process ({cause}); "
        "define their classes and functions in an importable module"
    )
