"""The command line. Each module here without a leading underscore is one command. Private."""

import os
import pkgutil
import sys
from importlib import import_module

import typer

from scrapy_webstruct.errors import InputError, MissingExtraError, WebstructError


def build_app() -> typer.Typer:
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback(help="Turn web sites into contact records.")(lambda: None)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.command(module.name)(import_module(f"{__name__}.{module.name}").command)
    return app


def main() -> None:
    try:
        build_app()(prog_name="scrapy-webstruct")
    except BrokenPipeError:
        # The reader has left; without this, Python complains as it flushes stdout.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except (WebstructError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2 if isinstance(error, InputError | MissingExtraError) else 1)
