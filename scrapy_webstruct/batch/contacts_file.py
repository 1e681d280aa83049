"""The file of ``-o``: it grows while the crawl runs, and is put in the list's order at the end."""

import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object

from scrapy_webstruct.components.feeds import split_format
from scrapy_webstruct.components.filtering import fingerprint
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.exports.exporters import MIXED_COLUMNS
from scrapy_webstruct.exports.files import replacing
from scrapy_webstruct.site.reports import SiteReport

STDOUT = "-"
# A file in one of these formats can be read after any record.
_GROWING_FORMATS = ("csv", "jl", "jsonl", "jsonlines", "vcf")

Reports = Iterable[SiteReport]


class _Feed:
    """Exports each record once, also where several listed addresses led to one site."""

    def __init__(
        self, file: IO[bytes], format_: str, settings: Settings, columns: list[str] | None = None
    ) -> None:
        options = feed_complete_default_values_from_settings({}, settings)
        self.kinds: set[type] = set()
        self._file = file
        self._seen: set[bytes] = set()
        self._exporter = build_from_crawler(
            load_object(settings.getwithbase("FEED_EXPORTERS")[format_]),
            Crawler(Spider, settings),
            file,
            fields_to_export=options["fields"] or columns,
            encoding=options["encoding"],
            indent=options["indent"],
        )
        self._exporter.start_exporting()

    def add(self, reports: Reports) -> None:
        for report in reports:
            for record in report.records:
                if (mark := fingerprint(record, report.home)) not in self._seen:
                    self._seen.add(mark)
                    self.kinds.add(type(record))
                    self._exporter.export_item(record)
        self._file.flush()

    def finish(self) -> int:
        self._exporter.finish_exporting()
        self._file.flush()
        return len(self._seen)


class ContactsFile:
    def __init__(self, target: str, settings: Settings) -> None:
        self._settings = settings
        self.name, self._format = (
            (STDOUT, "jsonl") if target == STDOUT else split_format(target, settings)
        )
        self.path = None if target == STDOUT else Path(self.name)
        self._open_files = ExitStack()
        self._growing: _Feed | None = None
        self._error: Exception | None = None

    def check_is_writable(self) -> None:
        if (path := self.path) is None:
            return
        if not path.parent.is_dir():
            raise InputError(f"{path}: there is no folder {path.parent}")
        try:
            if path.is_file() or path.is_dir():
                path.open("r+b").close()
            if path.is_file() or not path.exists():
                TemporaryFile(dir=path.resolve().parent).close()
        except OSError as error:
            raise InputError(f"{path}: cannot be written ({error.strerror})") from None

    @contextmanager
    def growing(self) -> Iterator[Callable[[Reports], None]]:
        """Gives a function that adds reports. The first call replaces an older file.

        A thread does the work, as sites would time out while a slow reader held up the crawl.
        """

        def add(reports: Reports) -> None:
            if self._error:
                raise self._error
            if self._format in _GROWING_FORMATS:
                writer.submit(self._append, reports)

        try:
            with ThreadPoolExecutor(1) as writer:
                yield add
            if self._error:
                raise self._error
        except BaseException:
            self._close()
            raise

    def _append(self, reports: Reports) -> None:
        if self._error:
            return
        try:
            with explained(self.name):
                if self._growing is None:
                    file = self._open_files.enter_context(self._opened())
                    self._growing = _Feed(file, self._format, self._settings)
                self._growing.add(reports)
        except Exception as error:
            self._error = error

    def write(self, reports: Callable[[], Reports], columns: list[str] | None = None) -> int:
        """Complete the file with all of a job's reports, and give its number of records."""
        path = self.path
        is_file = path is not None and (path.is_file() or not path.exists())
        # What went down a pipe cannot be taken back, so there the feed goes on.
        feed = None if is_file else self._growing
        if is_file:
            self._close()
        with explained(self.name), self._open_files as files:
            if feed is None:
                opened = replacing(path.resolve()) if path and is_file else self._opened()
                feed = _Feed(files.enter_context(opened), self._format, self._settings, columns)
            feed.add(reports())
            count = feed.finish()
        # A CSV takes its columns from the first record, where the other kind would be blank rows.
        is_mixed = self._format == "csv" and len(feed.kinds) > 1
        return self.write(reports, MIXED_COLUMNS) if is_mixed and is_file and not columns else count

    def _opened(self) -> AbstractContextManager[IO[bytes]]:
        return self.path.open("wb") if self.path else nullcontext(sys.stdout.buffer)

    def _close(self) -> None:
        with suppress(OSError), self._open_files:
            growing, self._growing = self._growing, None
            if growing:
                growing.finish()


@contextmanager
def explained(target: object) -> Iterator[None]:
    """Name the file in an error of writing. A reader that has left is no error to report."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise WebstructError(f"{target}: cannot be written ({error.strerror})") from None
