import sys
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrapy_webstruct.cli import _options as options
from scrapy_webstruct.errors import InputError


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
    if job and any(path and Path(path).parent == job for path in (output, table, people)):
        job.mkdir(parents=True, exist_ok=True)
    outputs = Outputs(
        output or (None if table or people or redis else STDOUT),
        table,
        settings,
        sites,
        people=people,
        layout=layout,
        fill_blanks=fill_blanks,
    )
    if job and (job / "review").is_dir():
        from scrapy_webstruct.review.opening import add_new_finds

        outputs.before_writing = partial(add_new_finds, job, partial(print, file=sys.stderr))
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
        )
