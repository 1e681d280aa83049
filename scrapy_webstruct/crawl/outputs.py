"""A crawl's two outputs, written from its job: the contacts and the filled-in table."""

import os
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Self

from scrapy import Spider
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.utils.conf import feed_complete_default_values_from_settings
from scrapy.utils.misc import build_from_crawler, load_object

from scrapy_webstruct.contacts.merge import merge_contacts
from scrapy_webstruct.crawl.addon import add_exporters
from scrapy_webstruct.crawl.config import Config
from scrapy_webstruct.crawl.feeds import split_format
from scrapy_webstruct.crawl.job import Job
from scrapy_webstruct.crawl.records import filtered, fingerprint
from scrapy_webstruct.crawl.reports import BLOCKED, Record, SiteReport
from scrapy_webstruct.crawl.table import SiteOutcome, check_table_path, replacing, write_table
from scrapy_webstruct.errors import InputError, WebstructError

STDOUT = "-"
_SHAPING_OUTPUTS = ("WEBSTRUCT_EXCLUDE", "WEBSTRUCT_MERGE", "WEBSTRUCT_NO_PEOPLE")


@dataclass
class Tally:
    rows_by_status: Counter[str] = field(default_factory=Counter)
    records: int = 0


class Outputs:
    """Checks the paths when it is made, so that a crawl cannot end with nowhere to write."""

    def __init__(
        self, contacts: str | None, table: Path | None, settings: Settings, inputs: list[str]
    ) -> None:
        self._settings = settings
        config = Config.from_settings(settings)
        self._privacy = Config(no_people=config.no_people, exclude=config.exclude)
        self._is_merged = settings.getbool("WEBSTRUCT_MERGE", True)
        self.table = table
        self.contacts, self._format = contacts, "jsonl"
        if contacts and contacts != STDOUT:
            self.contacts, self._format = split_format(contacts, settings)
        paths = [Path(each) for each in (self.contacts, table) if each and each != STDOUT]
        read = [Path(each) for each in (*inputs, settings["WEBSTRUCT_EXCLUDE"]) if each]
        for path in paths:
            if any(_is_same_file(path, source) for source in read):
                raise InputError(f"{path}: that is an input; choose another name for the output")
        if len(paths) == 2 and _is_same_file(*paths):
            raise InputError(f"{table}: -o and --table name the same file")
        if table:
            check_table_path(table)
        if self.contacts and self.contacts != STDOUT:
            _check_writable(Path(self.contacts))

    @classmethod
    def of_job(cls, job: Job, contacts: str | None, table: Path | None) -> Self:
        """Outputs that leave out what the job's last run left out."""
        settings = Settings({k: v for k, v in job.settings.items() if k in _SHAPING_OUTPUTS})
        settings.set("FEED_EXPORT_ENCODING", "utf-8")
        add_exporters(settings)
        return cls(contacts, table, settings, [])

    def write(self, job: Job) -> Tally:
        tally = Tally()
        target: object = self.table
        try:
            outcomes = self._outcomes(job, tally)
            if self.table:
                write_table(self.table, job.site_list(), outcomes)
            else:
                for _ in outcomes:
                    pass
            target = self.contacts
            if self.contacts:
                tally.records = self._export(self._records(job), self.contacts)
        except BrokenPipeError:
            raise
        except OSError as error:
            raise WebstructError(f"{target}: cannot be written ({error.strerror})") from None
        return tally

    def _outcomes(self, job: Job, tally: Tally) -> Iterator[SiteOutcome]:
        for row in job.rows():
            outcome = self._screened(job.row_report(row)).outcome()
            if not self._is_merged:
                outcome.contacts = merge_contacts(outcome.contacts)
            tally.rows_by_status[outcome.status] += 1
            yield outcome

    def _records(self, job: Job) -> Iterator[Record]:
        """Each once, also where several listed addresses led to one site."""
        seen: set[bytes] = set()
        for report in map(self._screened, job.reports()):
            for record in report.records:
                if (mark := fingerprint(record, report.home)) not in seen:
                    seen.add(mark)
                    yield record

    def _screened(self, report: SiteReport) -> SiteReport:
        """A job's earlier runs may not have had these options."""
        if self._privacy.excludes(report.key) or self._privacy.excludes(report.final_url):
            return SiteReport(report.key, BLOCKED, "on the list of exclusions")
        records = [kept for each in report.records if (kept := filtered(each, self._privacy))]
        return report.with_records(records)

    def _export(self, records: Iterator[Record], target: str) -> int:
        options = feed_complete_default_values_from_settings({}, self._settings)
        count = 0
        with _opened(target) as file:
            exporter = build_from_crawler(
                load_object(self._settings.getwithbase("FEED_EXPORTERS")[self._format]),
                Crawler(Spider, self._settings),
                file,
                fields_to_export=options["fields"],
                encoding=options["encoding"],
                indent=options["indent"],
            )
            exporter.start_exporting()
            for record in records:
                exporter.export_item(record)
                count += 1
            exporter.finish_exporting()
            file.flush()
        return count


def _opened(target: str) -> AbstractContextManager[IO[bytes]]:
    if target == STDOUT:
        return nullcontext(sys.stdout.buffer)
    path = Path(target)
    # A pipe or a device must not be replaced by a file.
    return path.open("wb") if path.exists() and not path.is_file() else replacing(path.resolve())


def _is_same_file(one: Path, other: Path) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _check_writable(path: Path) -> None:
    if not path.parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}")
    try:
        if path.is_file() or path.is_dir():
            path.open("r+b").close()
        if path.is_file() or not path.exists():
            TemporaryFile(dir=path.resolve().parent).close()
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror})") from None
