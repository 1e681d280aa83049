"""Running the contacts spider outside a project, on a job or a shared list."""

import gc
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext, suppress
from itertools import islice
from typing import Any, Protocol

from scrapy import signals
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings
from scrapy.utils.asyncio import create_looping_call

from scrapy_webstruct.batch.progress import CrawlProgress
from scrapy_webstruct.components.addon import add_exporters
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.jobs.queues import SiteQueue
from scrapy_webstruct.site.reports import SiteReport
from scrapy_webstruct.site.urls import host_of
from scrapy_webstruct.spider.contact_spider import ContactSpider
from scrapy_webstruct.spider.download.outages import NetworkDownError
from scrapy_webstruct.workers.pool import most_workers

_COMMAND_SETTINGS = {
    "DNSCACHE_SIZE": 1000,
    "DNS_TIMEOUT": 20,
    "FEED_EXPORT_ENCODING": "utf-8",
    "LOG_FORMAT": "%(levelname)s: %(message)s",
    "LOG_LEVEL": "ERROR",
    "REACTOR_THREADPOOL_MAXSIZE": 100,
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
}
_OPEN_FILES = 8192
_LONG_LIST = 100
_REPORTS_SEARCHED = 1000
_OBJECTS_BETWEEN_COLLECTIONS = 20_000


class CountedQueue(SiteQueue, Protocol):
    def progress(self) -> tuple[int, int]: ...

    def reports(self) -> Iterator[SiteReport]: ...


class _QueueSpider(ContactSpider):
    on_finished: Callable[[str], None]
    _queue: CountedQueue

    def _finish(self, report: SiteReport) -> None:
        super()._finish(report)
        self.on_finished(report.key)

    def _answered_earlier(self) -> Iterator[str]:
        yield from [
            report.final_url
            for report in islice(self._queue.reports(), _REPORTS_SEARCHED)
            if report.pages and host_of(report.final_url) == host_of(f"//{report.key}")
        ]

    def _announce(self, message: str) -> None:
        print(message, file=sys.stderr)

    def _log_error(self) -> None:
        """The command reports it, once."""

    def _read_sites(self, sites: Any, column: str | None) -> None:
        self._queue = sites

    async def _fill_queue(self) -> None:
        """It came full."""


def command_settings(pairs: list[str], flags: Mapping[str, object]) -> Settings:
    """``pairs`` are the ``-s`` options; ``flags`` are settings that have an option of their own."""
    settings = Settings(_COMMAND_SETTINGS)
    for pair in pairs:
        name, has_value, value = pair.partition("=")
        if not (name and has_value):
            raise InputError(f"-s {pair}: must be NAME=VALUE")
        default = settings.get(name)
        try:
            settings.set(name, value, "cmdline")
            if isinstance(default, bool):
                settings.getbool(name)
            elif isinstance(default, int | float) and value not in ("True", "False"):
                settings.getfloat(name)
        except (ValueError, AttributeError):
            raise InputError(f"-s {pair}: not a value that {name} can have") from None
    settings.setdict({name: value for name, value in flags.items() if value}, "cmdline")
    add_exporters(settings)
    return settings


def run_crawl(
    queue: CountedQueue,
    settings: Settings,
    on_finished: Callable[[str], None] = lambda site: None,
    *,
    sources: Iterable[str] = (),
    shows_progress: bool = True,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> bool:
    """Crawl, once in a process, and say whether a signal such as Ctrl-C ended it.

    ``sources`` are the command's arguments; a private address among them may be crawled.
    """
    _allow_many_sockets()
    done, total = queue.progress()
    if total - done >= _LONG_LIST and "WEBSTRUCT_WORKERS" not in settings:
        # A long list is sure to need them all, so they need not wait for a backlog.
        settings.set("WEBSTRUCT_WORKERS", most_workers())
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    with CrawlProgress() if shows_progress else nullcontext() as display:

        def tick() -> None:
            counts = queue.progress()
            on_progress(*counts)
            if display:
                display.show(*counts)

        try:
            process = AsyncCrawlerProcess(settings)
        except ValueError as error:
            raise InputError(f"a setting is wrong: {error}") from None
        crawler = process.create_crawler(_QueueSpider)
        ticker = create_looping_call(tick)

        def start_ticking() -> None:
            ticker.start(1.0)
            _collect_garbage_seldom()

        crawler.signals.connect(start_ticking, signals.spider_opened)
        crawl = process.crawl(crawler, sites=queue, on_finished=on_finished, _typed=sources)
        try:
            process.start()
        finally:
            if ticker.running:
                ticker.stop()
            for number, handler in handlers.items():
                signal.signal(number, handler)
        _raise_any(crawl.exception() if crawl.done() else None)
        cause = getattr(crawler.spider, "error", None)
        # After an outage, as after Ctrl-C, the outputs are written with what there is.
        if isinstance(cause, NetworkDownError):
            print(f"stopped: {cause}", file=sys.stderr)
        else:
            _raise_any(cause)
        tick()
    return not crawl.done() or crawler.stats.get_value("finish_reason") == "shutdown"


def _raise_any(error: BaseException | None) -> None:
    is_bad_setting = isinstance(error, ValueError | NameError | ModuleNotFoundError)
    if is_bad_setting and not isinstance(error, WebstructError):
        raise InputError(f"a setting is wrong: {error}")
    if error:
        raise error


def _collect_garbage_seldom() -> None:
    """At Python's own pace, walking the open visits takes an eighth of this process's time."""
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, 3, 3)


def _allow_many_sockets() -> None:
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(_OPEN_FILES, hard)
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
