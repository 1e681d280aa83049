"""The work of the ``crawl`` and ``collect`` commands."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from scrapy.settings import Settings

from scrapy_webstruct.batch.outputs import Outputs
from scrapy_webstruct.batch.progress import (
    age_in_words,
    print_freshness,
    print_retry_advice,
    print_summary,
)
from scrapy_webstruct.batch.runner import run_crawl
from scrapy_webstruct.components.config import PREFIX, Config, setting_name
from scrapy_webstruct.errors import InputError, WebstructError
from scrapy_webstruct.inputs.sitelist import SiteList
from scrapy_webstruct.inputs.sources import read_inputs
from scrapy_webstruct.jobs.ages import timestamp
from scrapy_webstruct.jobs.running_job import RunningJob
from scrapy_webstruct.site.omissions import Omissions

if TYPE_CHECKING:
    from scrapy_webstruct.jobs.shared_list import SharedList

_SHAPING_RECORDS = (
    "model",
    "region",
    "scope",
    "min_confidence",
    "cloaked_emails",
    "types",
    "merge",
)


def crawl_alone(
    sources: list[str],
    column: str | None,
    outputs: Outputs,
    settings: Settings,
    *,
    sheet: str | None,
    folder: Path | None,
    retry_failed: bool,
    keeps_pages: bool,
    refresh: bool = False,
    older_than: timedelta | None = None,
) -> None:
    site_list = read_inputs(sources, column, sheet)
    with _job(folder, keeps_pages) as job:
        prepare_job(job, site_list, outputs, settings, revisits_all=refresh and not older_than)
        del site_list  # The job has it now, and a long list is best not kept in memory.
        if retry_failed:
            job.retry_failed()
        if refresh and (began := job.refresh(older_than)):
            print(f"Going on with the refresh begun {age_in_words(began)} ago", file=sys.stderr)
        kept = job.kept_sites()
        go_on = "run the same command to go on" if folder else "with --job a crawl can go on later"
        try:
            with outputs.following(job) as on_finished:
                was_interrupted = run_crawl(job, settings, on_finished, sources=sources)
            tally = outputs.write(job)
        except WebstructError as error:
            if folder and not isinstance(error, InputError | ImportError):
                raise WebstructError(f"{error}; mend that, then {go_on}") from None
            raise
        done, total = job.progress()
        if done == total:
            job.end_refresh()
        print_summary(tally, outputs)
        advice = "" if refresh else "; --refresh or --older-than 30d visits them again"
        print_freshness(done, kept, job.setbacks, advice=advice)
        print_retry_advice(job.count_failed(), has_state=folder is not None)
        _check_is_done(done, total, go_on, was_interrupted)


def prepare_job(
    job: RunningJob,
    site_list: SiteList,
    outputs: Outputs,
    settings: Settings,
    *,
    revisits_all: bool = False,
) -> None:
    """Give the job this run's list, and make the run leave out what the job does."""
    ours = {name: str(settings[name]) for name in settings if name.startswith(PREFIX)}
    if not revisits_all:
        _note_changed_settings(job, ours)
    wants_people = settings["WEBSTRUCT_NO_PEOPLE"] is not None and not outputs.omissions.no_people
    _obey(job.leave_out(outputs.omissions, wants_people=wants_people), settings, outputs)
    if job.has_unerased:
        _note_unerased(shlex.quote(str(job.folder)))
    job.load(site_list, ours)


def crawl_shared(
    sources: list[str],
    column: str | None,
    outputs: Outputs,
    settings: Settings,
    *,
    sheet: str | None,
    name: str,
    retry_failed: bool,
) -> None:
    started = timestamp()
    with open_shared_list(settings, name) as shared:
        if sources:
            shared.load(read_inputs(sources, column, sheet), outputs.omissions)
        _obey(shared.leave_out(outputs.omissions), settings, outputs)
        shared.mend()
        if retry_failed:
            shared.retry_failed()
        was_interrupted = run_crawl(shared, settings, sources=sources)
    with open_shared_list(settings, name) as shared:
        collect(shared, outputs, was_interrupted, started)


def open_shared_list(settings: Settings, name: str) -> "SharedList":
    from scrapy_webstruct.jobs.shared_list import SharedList

    return SharedList(settings, name, Config.from_settings(settings).redis_lease)


def collect(
    shared: "SharedList",
    outputs: Outputs,
    was_interrupted: bool = False,
    started: str | None = None,
) -> None:
    shared.check_is_whole()
    progress = shared.progress()
    outputs.omissions |= shared.omissions()
    if shared.has_unerased():
        _note_unerased(f"--redis URL --redis-key {shlex.quote(shared.name)}")
    with _job(None, keeps_pages=False) as job:
        job.load(shared.site_list(), known_keys=shared.site_keys())
        for report in shared.reports():
            job.put(outputs.omissions.of_report(report))
        shared.check_is_whole()
        print_summary(outputs.write(job), outputs)
        print_freshness(job.progress()[0], job.kept_sites(before=started))
        print_retry_advice(job.count_failed(), has_state=True)
    _check_is_done(*progress, "a worker can go on with the rest", was_interrupted)


@contextmanager
def _job(folder: Path | None, keeps_pages: bool) -> Iterator[RunningJob]:
    if folder:
        with RunningJob(folder, keeps_pages=keeps_pages) as job:
            yield job
    else:
        with (
            TemporaryDirectory(prefix="webstruct-") as temporary,
            RunningJob(temporary, keeps_pages=False) as job,
        ):
            yield job


def _obey(omissions: Omissions, settings: Settings, outputs: Outputs) -> None:
    settings.set("WEBSTRUCT_NO_PEOPLE", omissions.no_people, "cmdline")
    settings.set("WEBSTRUCT_EXCLUDE", omissions.exclusions or None, "cmdline")
    outputs.omissions = omissions


def _note_unerased(place: str) -> None:
    print(
        "note: what earlier runs stored is filtered by --no-people and --exclude, but still "
        f"stored; to erase it for good: scrapy-webstruct erase {place}",
        file=sys.stderr,
    )


def _note_changed_settings(job: RunningJob, now: dict[str, str]) -> None:
    before = job.settings
    names = map(setting_name, _SHAPING_RECORDS)
    changed = [name for name in names if before.get(name) != now.get(name)]
    if changed and job.progress()[0]:
        print(
            f"note: finished sites were crawled with another {', '.join(changed)}; "
            "to crawl them again, add --refresh",
            file=sys.stderr,
        )


def _check_is_done(done: int, total: int, advice: str, was_interrupted: bool) -> None:
    if done == total:
        return
    message = f"only {done:,} of {total:,} sites are done; {advice}"
    if not was_interrupted:
        raise WebstructError(message)
    print(f"stopped: {message}", file=sys.stderr)
    raise KeyboardInterrupt
