import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrapy_webstruct.cli import _options as options
from scrapy_webstruct.errors import InputError
from scrapy_webstruct.jobs.ages import read_age


def command(
    sites: Annotated[
        list[str] | None,
        Argument(
            metavar="URL|FILE...",
            help="Web addresses, or lists of them: text, CSV, TSV, XLSX or JSON Lines.",
        ),
    ] = None,
    output: options.Output = None,
    table: options.Table = None,
    fill_blanks: options.FillBlanks = False,
    people: options.People = None,
    layout: options.Layout = None,
    column: Annotated[
        str | None, Option("--column", metavar="NAME", help="The list's column of web addresses.")
    ] = None,
    sheet: Annotated[
        str | None, Option("--sheet", metavar="NAME", help="The workbook's sheet with the list.")
    ] = None,
    job: Annotated[
        Path | None,
        Option("--job", metavar="DIR", help="Keep the crawl's state here, to go on after a stop."),
    ] = None,
    retry_failed: Annotated[
        bool, Option("--retry-failed", help="Try again the sites that failed or lost a page.")
    ] = False,
    refresh: Annotated[bool, Option("--refresh", help="Visit all sites of the job again.")] = False,
    older_than: Annotated[
        str | None,
        Option("--older-than", metavar="AGE", help="Refresh only sites this old: 30d, 12h, 2w."),
    ] = None,
    changes: Annotated[
        Path | None,
        Option("--changes", metavar="FILE", help="Write what a refresh changed: .csv or .xlsx."),
    ] = None,
    no_pages: Annotated[
        bool, Option("--no-pages", help="Keep no pages in the job; review then cannot show them.")
    ] = False,
    no_people: options.NoPeople = False,
    exclude: options.Exclude = None,
    allow_private: Annotated[
        bool, Option("--allow-private", help="Crawl listed addresses in private networks too.")
    ] = False,
    render: Annotated[
        bool, Option("--render", help="Open pages that need JavaScript in Chromium.")
    ] = False,
    redis: Annotated[
        str | None,
        Option("--redis", metavar="URL", help="Share the list with other workers through Redis."),
    ] = None,
    redis_key: options.RedisKey = options.DEFAULT_REDIS_KEY,
    pairs: options.SettingPairs = None,
) -> None:
    """Crawl sites and write their contacts."""
    if not sites and not redis:
        raise InputError("name a web address, or a file that lists some")
    if job and redis:
        raise InputError("--redis keeps the crawl's state itself; leave out --job")
    if retry_failed and not (job or redis):
        raise InputError("--retry-failed needs the --job or --redis of an earlier crawl")
    age = None if older_than is None else read_age(older_than)
    of_jobs = {"--refresh": refresh, "--older-than": age is not None, "--changes": changes}
    for option in filter(of_jobs.get, of_jobs):
        if redis:
            raise InputError(
                f"{option} works with --job, not with --redis; "
                "to crawl a shared list again, choose a new --redis-key"
            )
        if not job:
            raise InputError(f"{option} needs --job, as a crawl without one keeps nothing")

    from scrapy_webstruct.batch.commands import crawl_alone, crawl_shared
    from scrapy_webstruct.batch.contacts_file import STDOUT
    from scrapy_webstruct.batch.outputs import Outputs
    from scrapy_webstruct.batch.runner import command_settings

    sites = sites or []
    flags = {
        "WEBSTRUCT_NO_PEOPLE": no_people,
        "WEBSTRUCT_EXCLUDE": exclude and str(exclude.absolute()),
        "WEBSTRUCT_ALLOW_PRIVATE": allow_private,
        "WEBSTRUCT_RENDER": render,
        "REDIS_URL": redis,
    }
    settings = command_settings(pairs or [], flags)
    if job and any(path and Path(path).parent == job for path in (output, table, people, changes)):
        job.mkdir(parents=True, exist_ok=True)
    outputs = Outputs(
        output or (None if table or people or changes or redis else STDOUT),
        table,
        settings,
        sites,
        people=people,
        layout=layout,
        fill_blanks=fill_blanks,
        changes=changes,
    )
    if job and (job / "review").is_dir():
        from scrapy_webstruct.review.opening import catch_up

        outputs.before_writing = partial(catch_up, job, partial(print, file=sys.stderr))
        # Contacts go out while the crawl runs, so corrections of format 1 must be statements now.
        catch_up(job, lambda _: None)
    if redis:
        crawl_shared(
            sites, column, outputs, settings, sheet=sheet, name=redis_key, retry_failed=retry_failed
        )
    else:
        crawl_alone(
            sites,
            column,
            outputs,
            settings,
            sheet=sheet,
            folder=job,
            retry_failed=retry_failed,
            keeps_pages=not no_pages,
            refresh=refresh or age is not None,
            older_than=age,
        )
