from typing import Annotated

from typer import Option

from scrapy_webstruct.cli import _options as options


def command(
    redis: Annotated[
        str, Option("--redis", metavar="URL", help="The Redis server that the workers share.")
    ],
    redis_key: options.RedisKey = options.DEFAULT_REDIS_KEY,
    output: options.Output = None,
    table: options.Table = None,
    fill_blanks: options.FillBlanks = False,
    people: options.People = None,
    layout: options.Layout = None,
    no_people: options.NoPeople = False,
    exclude: options.Exclude = None,
    pairs: options.SettingPairs = None,
) -> None:
    """Write the contacts that the workers of crawl --redis found."""
    from scrapy_webstruct.batch.commands import collect, open_shared_list
    from scrapy_webstruct.batch.contacts_file import STDOUT
    from scrapy_webstruct.batch.outputs import Outputs
    from scrapy_webstruct.batch.runner import command_settings

    flags = {
        "WEBSTRUCT_NO_PEOPLE": no_people,
        "WEBSTRUCT_EXCLUDE": exclude and str(exclude),
        "REDIS_URL": redis,
    }
    settings = command_settings(pairs or [], flags)
    outputs = Outputs(
        output or (None if table or people else STDOUT),
        table,
        settings,
        [],
        people=people,
        layout=layout,
        fill_blanks=fill_blanks,
    )
    with open_shared_list(settings, redis_key) as shared:
        collect(shared, outputs)
