"""A crawl's two outputs, written from its job: the contacts and the filled-in table."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from scrapy.settings import Settings

from scrapy_webstruct.batch.contacts_file import ContactsFile, explained
from scrapy_webstruct.components.addon import add_exporters
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.table import check_table_path, write_table
from scrapy_webstruct.jobs.job import Job, RunningJob
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.row import SiteOutcome


@dataclass
class Tally:
    rows_by_status: Counter[str] = field(default_factory=Counter)
    records: int = 0


class Outputs:
    """Checks the paths when it is made, so that a crawl cannot end with nowhere to write."""

    def __init__(
        self, contacts: str | None, table: Path | None, settings: Settings, inputs: list[str]
    ) -> None:
        self.omissions = asked_omissions(settings)
        self._is_merged = settings.getbool("WEBSTRUCT_MERGE", True)
        self.table = table
        self.before_writing: Callable[[], None] = lambda: None
        self.contacts = ContactsFile(contacts, settings) if contacts else None
        paths = [path for path in (self.contacts.path if self.contacts else None, table) if path]
        read = [os.path.expanduser(each) for each in (*inputs, settings["WEBSTRUCT_EXCLUDE"] or "")]
        for path in paths:
            if any(source and _is_same_file(path, source) for source in read):
                raise InputError(f"{path}: that is an input; choose another name for the output")
        if len(paths) == 2 and _is_same_file(*paths):
            raise InputError(f"{table}: -o and --table name the same file")
        if table:
            check_table_path(table)
        if self.contacts:
            self.contacts.check_is_writable()

    @classmethod
    def of_job(cls, job: Job, contacts: str | None, table: Path | None) -> Self:
        """Outputs that leave out what the job leaves out."""
        settings = Settings({"WEBSTRUCT_MERGE": job.settings.get("WEBSTRUCT_MERGE", True)})
        settings.set("FEED_EXPORT_ENCODING", "utf-8")
        add_exporters(settings)
        outputs = cls(contacts, table, settings, [])
        outputs.omissions = job.stored_omissions()
        return outputs

    @contextmanager
    def following(self, job: RunningJob) -> Iterator[Callable[[str], None]]:
        """Gives a function to call with each finished site, whose contacts then go out."""
        if self.contacts is None:
            yield lambda site: None
            return
        unsent = job.finished_sites()
        with Job(job.folder) as reader, self.contacts.growing() as add:

            def send(site: str) -> None:
                reports = filter(None, map(reader.report, [*unsent, site]))
                add(map(self.omissions.of_report, reports))
                unsent.clear()

            yield send

    def write(self, job: Job) -> Tally:
        self.before_writing()
        tally = Tally()
        if self.contacts:
            tally.records = self.contacts.write(map(self.omissions.of_report, job.reports()))
        outcomes = self._outcomes(job, tally)
        if self.table:
            with explained(self.table):
                write_table(self.table, job.site_list(), outcomes)
        else:
            deque(outcomes, maxlen=0)
        return tally

    def _outcomes(self, job: Job, tally: Tally) -> Iterator[SiteOutcome]:
        for row in job.rows():
            outcome = self.omissions.of_report(job.row_report(row)).outcome()
            if not self._is_merged:
                outcome.contacts = merge_contacts(outcome.contacts)
            tally.rows_by_status[outcome.status] += 1
            yield outcome


def asked_omissions(settings: Settings) -> Omissions:
    """What this command's own options leave out."""
    config = Config.from_settings(settings)
    if config.exclude is None:
        return Omissions(config.no_people)
    path = os.path.abspath(os.path.expanduser(settings["WEBSTRUCT_EXCLUDE"]))
    return Omissions(config.no_people, {path: config.exclude})


def _is_same_file(one: Path, other: Path | str) -> bool:
    if os.path.exists(one) and os.path.exists(other):
        return one.samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)
