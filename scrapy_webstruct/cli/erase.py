import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrapy_webstruct.cli import _options as options
from scrapy_webstruct.errors import InputError


def command(
    job: Annotated[Path | None, Argument(metavar="[JOB]", help="A crawl's --job.")] = None,
    redis: Annotated[
        str | None, Option("--redis", metavar="URL", help="The Redis server of a shared list.")
    ] = None,
    redis_key: options.RedisKey = options.DEFAULT_REDIS_KEY,
    no_people: options.NoPeople = False,
    exclude: options.Exclude = None,
    pairs: options.SettingPairs = None,
) -> None:
    """Erase for good what --no-people and --exclude leave out of a job."""
    if bool(job) == bool(redis):
        raise InputError("name either a job's folder or --redis")

    from scrapy_webstruct.batch.commands import open_shared_list
    from scrapy_webstruct.batch.outputs import asked_omissions
    from scrapy_webstruct.batch.runner import command_settings
    from scrapy_webstruct.jobs.job import Job
    from scrapy_webstruct.jobs.running_job import RunningJob
    from scrapy_webstruct.review.erasing import erase_job

    flags = {
        "WEBSTRUCT_NO_PEOPLE": no_people,
        "WEBSTRUCT_EXCLUDE": exclude and str(exclude),
        "REDIS_URL": redis,
    }
    settings = command_settings(pairs or [], flags)
    asked = asked_omissions(settings)
    nothing = InputError("nothing is left out so far; add --no-people or --exclude FILE")
    if job:
        Job(job).close()  # A running job would be created where there is none.
        with RunningJob(job) as running:
            if not running.leave_out(asked):
                raise nothing
            count, model = erase_job(running)
        if model:
            print(f"Deleted {model}, which may have learnt from erased pages", file=sys.stderr)
    else:
        with open_shared_list(settings, redis_key) as shared:
            if not shared.leave_out(asked):
                raise nothing
            count = shared.erase()
    print(
        f"Erased from {count:,} site{'' if count == 1 else 's'}. "
        "Files that were exported earlier are unchanged.",
        file=sys.stderr,
    )
