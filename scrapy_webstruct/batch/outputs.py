"""A crawl's outputs, written from its job: the contacts, the filled-in table and the people."""

import os
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import combinations
from pathlib import Path
from typing import Any, Self

from scrapy.settings import Settings

from scrapy_webstruct.batch.contacts_file import ContactsFile, explained
from scrapy_webstruct.components.addon import add_exporters
from scrapy_webstruct.components.config import Config
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.exports.changes import Change, changes_between, write_changes
from scrapy_webstruct.exports.crm import load_layout, write_companies, write_contacts
from scrapy_webstruct.exports.files import check_table_path
from scrapy_webstruct.exports.people import write_people
from scrapy_webstruct.exports.table import write_table
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.jobs.job import Job
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.merge import merge_contacts
from scrapy_webstruct.site.omissions import Omissions
from scrapy_webstruct.site.row import SiteOutcome


@dataclass
class Tally:
    rows_by_status: Counter[str] = field(default_factory=Counter)
    records: int = 0
    rows_by_file: dict[Path, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


class Outputs:
    """Checks the paths when it is made, so that a crawl cannot end with nowhere to write."""

    def __init__(
        self,
        contacts: str | None,
        table: Path | None,
        settings: Settings,
        inputs: list[str],
        *,
        people: Path | None = None,
        layout: str | None = None,
        fill_blanks: bool = False,
        changes: Path | None = None,
    ) -> None:
        if layout and not (table or people):
            raise InputError("--layout needs --table or --people")
        if fill_blanks and (layout or not table):
            raise InputError("--fill-blanks needs --table, and no --layout")
        self._layout = load_layout(layout) if layout else None
        self._fills_blanks = fill_blanks
        self.omissions = asked_omissions(settings)
        self._is_merged = settings.getbool("WEBSTRUCT_MERGE", True)
        self.table, self.people, self._changes = table, people, changes
        self.before_writing: Callable[[], None] = lambda: None
        self.contacts = ContactsFile(contacts, settings) if contacts else None
        named = {
            "-o": self.contacts.path if self.contacts else None,
            "--table": table,
            "--people": people,
            "--changes": changes,
        }
        paths = {option: path for option, path in named.items() if path}
        read = [os.path.expanduser(each) for each in (*inputs, settings["WEBSTRUCT_EXCLUDE"] or "")]
        for path in paths.values():
            if any(source and _is_same_file(path, source) for source in read):
                raise InputError(f"{path}: that is an input; choose another name for the output")
        for one, other in combinations(paths, 2):
            if _is_same_file(paths[one], paths[other]):
                raise InputError(f"{paths[other]}: {one} and {other} name the same file")
        for path in filter(None, (table, people, changes)):
            check_table_path(path)
        if self.contacts:
            self.contacts.check_is_writable()

    @classmethod
    def of_job(cls, job: Job, contacts: str | None, table: Path | None, **others: Any) -> Self:
        """Outputs that leave out what the job leaves out. ``others`` are the keyword arguments."""
        settings = Settings({"WEBSTRUCT_MERGE": job.settings.get("WEBSTRUCT_MERGE", True)})
        settings.set("FEED_EXPORT_ENCODING", "utf-8")
        add_exporters(settings)
        outputs = cls(contacts, table, settings, [], **others)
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
            tally.records = self.contacts.write(
                lambda: map(self.omissions.of_report, job.reports())
            )
        if self.table or self.people:
            self.write_tables(job.site_list(), lambda: self._outcomes(job, tally), tally)
        else:
            deque(self._outcomes(job, tally), maxlen=0)
        if path := self._changes:
            changes = (self._changes_of(job, row.site) if row.site else [] for row in job.rows())
            with explained(path):
                tally.rows_by_file[path] = write_changes(path, job.site_list(), changes)
        return tally

    def _changes_of(self, job: Job, site: str) -> list[Change]:
        """Of the site as crawled, so that a correction is no change."""
        if not ((old := job.earlier_report(site)) and (new := job.crawled_report(site))):
            return []
        reports = [self.omissions.of_report(report) for report in (old, new)]
        if not self._is_merged:
            reports = [it.with_records([*merge_contacts(it.outcome().contacts)]) for it in reports]
        return changes_between(*reports)

    def write_tables(
        self, site_list: SiteList, outcomes: Callable[[], Iterable[SiteOutcome]], tally: Tally
    ) -> None:
        """The table and the people. ``outcomes`` gives one for each row, and is called for each."""
        if self.people and self.omissions.no_people:
            tally.notes.append(f"{self.people}: it has no rows, as --no-people is in force")
        for path in filter(None, (self.table, self.people)):
            notes = []
            with explained(path):
                if self._layout:
                    write = write_companies if path is self.table else write_contacts
                    rows, left_out = write(path, site_list, outcomes(), self._layout)
                    if left_out:
                        notes = [f"left out {left_out:,} that repeat a row, or lack a site or name"]
                elif path is self.table:
                    notes = write_table(path, site_list, outcomes(), fill_blanks=self._fills_blanks)
                    rows = len(site_list.rows)
                else:
                    rows = write_people(path, site_list, outcomes())
            tally.rows_by_file[path] = rows
            tally.notes += [f"{path}: {note}" for note in notes]

    def _outcomes(self, job: Job, tally: Tally) -> Iterator[SiteOutcome]:
        tally.rows_by_status.clear()
        for row in job.rows():
            report = job.row_report(row)
            shown = self.omissions.of_report(report)
            outcome = shown.outcome()
            if not self._is_merged:
                outcome.contacts = merge_contacts(outcome.contacts)
            elif row.site and shown == report:
                outcome.stored_row = job.summary(row.site)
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
