"""What ``train`` and ``evaluate`` both read and print."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from scrapy_webstruct.errors import InputError

if TYPE_CHECKING:
    from scrapy_webstruct.model.spans import LabelledPage
    from scrapy_webstruct.model.training.evaluation import Evaluation

Data = Annotated[
    Path,
    Argument(
        metavar="DATA", help="A folder of WebAnnotator or GATE pages, or one with a labels.jsonl."
    ),
]
Types = Annotated[str | None, Option(help="Only these entity types: PRODUCT,PRICE.")]


def parse_types(types: str | None) -> set[str] | None:
    return set((types or "").replace(",", " ").split()) or None


def read_pages(data: Path, types: set[str] | None) -> "list[LabelledPage]":
    from scrapy_webstruct.model.training.datasets import labels_file, page_files, read_folder

    pages = read_folder(data, types)
    found = {span.type for page in pages for span in page.spans}
    if types and types - found:
        raise InputError(f"{data} has no entity of type {', '.join(sorted(types - found))}")
    if not found:
        has_labels = any(page.missing for page in pages)
        cause = "no labelled value is on its page" if has_labels else "its pages are not annotated"
        raise InputError(f"{data} has no entities: {cause}")
    entities = count(sum(len(page.spans) for page in pages), "entity", "entities")
    say(f"Read {describe(pages)} with {entities}: {', '.join(sorted(found))}")
    if (labels := labels_file(data)) and (others := len(page_files(data)) - len(pages)) > 0:
        say(f"Left out {count(others, 'page', 'pages')} with no line in {labels.name}")
    return pages


def report_missing(pages: "Sequence[LabelledPage]", limit: int | None) -> None:
    missing = [(page.name, *value) for page in pages for value in page.missing]
    if missing:
        say(f"{count(len(missing), 'value', 'values')} not found on the page, and left out:")
    for name, kind, text in missing[:limit]:
        say(f"  {name}: {kind} {text!r}")
    if limit and len(missing) > limit:
        say(f"  and {len(missing) - limit:,} more, which evaluate --errors lists")


def print_scores(evaluation: "Evaluation") -> None:
    rows = [*sorted(evaluation.by_type.items()), ("all", evaluation.total)]
    width = max(4, *(len(kind) for kind, _ in rows))
    print(f"{'type':{width}}  precision  recall     F1  labelled")
    for kind, score in rows:
        figures = f"{score.precision:9.3f}  {score.recall:6.3f}  {score.f1:5.3f}"
        print(f"{printable(kind):{width}}  {figures}  {score.right + score.missed:8}", flush=True)


def describe(pages: "Sequence[LabelledPage]") -> str:
    sites = count(len({page.site for page in pages}), "site", "sites")
    return f"{count(len(pages), 'page', 'pages')} of {sites}"


def count(number: int, one: str, many: str) -> str:
    return f"{number:,} {one if number == 1 else many}"


def printable(text: str) -> str:
    """Escape control characters, and what the terminal's encoding lacks."""
    text = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr)
