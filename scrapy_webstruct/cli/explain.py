"""``scrapy-webstruct explain``: what a model has learnt, as an HTML page."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from scrapy_webstruct.errors import InputError, PageTooLargeError

_MAX_BYTES = 10_000_000


def command(
    page: Annotated[
        Path | None, Argument(metavar="[PAGE]", help="An HTML file whose entities to explain.")
    ] = None,
    model: Annotated[Path | None, Option(help="A model file, in place of the bundled one.")] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="The HTML file to write. [default: stdout]")
    ] = None,
    url: Annotated[str | None, Option(help="The address of the page.")] = None,
    top: Annotated[int, Option(min=1, help="How many features to show in each list.")] = 10,
) -> None:
    """Show a model's top weights and transitions, and why a page gives its entities and records."""
    from scrapy_webstruct.cli._verdicts import verdict_sections
    from scrapy_webstruct.model.explanation import explain
    from scrapy_webstruct.model.file import is_model_file, load_model
    from scrapy_webstruct.page.decoding import decode_html
    from scrapy_webstruct.page.tokens import Page

    parsed = None
    if page:
        if not page.is_file():
            raise InputError(f"{page} is not a file")
        if is_model_file(page):
            raise InputError(f"{page} is a model and no page: pass it as --model {page}")
        if page.stat().st_size > _MAX_BYTES:
            raise PageTooLargeError(f"{page} is over the limit of {_MAX_BYTES:,} bytes")
        parsed = Page(decode_html(page.read_bytes()), url)
    if output and output.resolve() in [path.resolve() for path in (page, model) if path]:
        raise InputError(f"{output} is also an input, so it is not overwritten")
    name = model.name if model else "the bundled model"
    crf = load_model(model)
    verdicts = (
        verdict_sections(crf, parsed, top, skims=model is None) if parsed is not None else None
    )
    html = explain(crf, name, parsed, top, verdicts).encode("utf-8", "replace")
    if output:
        output.write_bytes(html)
        print(f"Wrote {output}", file=sys.stderr)
    else:
        sys.stdout.buffer.write(html)
