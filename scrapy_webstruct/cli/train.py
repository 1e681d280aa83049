"""``scrapy-webstruct train``: a model file from labelled pages."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from scrapy_webstruct.cli import _scores
from scrapy_webstruct.cli._scores import Data, Types, describe, say
from scrapy_webstruct.errors import InputError

if TYPE_CHECKING:
    from scrapy_webstruct.model.spans import LabelledPage
    from scrapy_webstruct.model.tagger import Model

_MISSING_SHOWN = 40
_SITES_SHOWN = 8


def command(
    data: Data,
    output: Annotated[Path, Option("--output", "-o", metavar="MODEL", help="The file to write.")],
    base: Annotated[
        str | None,
        Option(metavar="MODEL", help="Build on this model file, or on the 'bundled' one."),
    ] = None,
    types: Types = None,
    hold_out: Annotated[
        float, Option(min=0, max=0.9, help="The share of sites to score on; 0 skips scoring.")
    ] = 0.2,
) -> None:
    """Learn entity types from labelled pages, and write a model file."""
    from scrapy_webstruct.model.file import load_model, save_model
    from scrapy_webstruct.model.training.evaluation import evaluate, hold_out_sites

    _check_output(output)
    base_model = None if base is None else load_model(None if base == "bundled" else base)
    pages = _scores.read_pages(data, _scores.parse_types(types))
    _scores.report_missing(pages, _MISSING_SHOWN)
    kept, held = hold_out_sites(pages, hold_out)
    if all(any(page.spans for page in part) for part in (kept, held)):
        sites = sorted({page.site for page in held})
        more = ", ..." if len(sites) > _SITES_SHOWN else ""
        say(f"Holding out {describe(held)}: {', '.join(sites[:_SITES_SHOWN])}{more}")
        evaluation = evaluate(_train(kept, base_model), held)
        if base_model:
            labelled = {span.type for page in pages for span in page.spans}
            evaluation.by_type = {k: s for k, s in evaluation.by_type.items() if k in labelled}
        say("Scores on the held-out sites:")
        _scores.print_scores(evaluation)
    elif hold_out:
        say("No scores: too few sites have entities to hold some out")
    save_model(_train(pages, base_model), output)
    say(f"Wrote {output}")


def _check_output(path: Path) -> None:
    """Before the training, which may be long."""
    from scrapy_webstruct.model.file import is_model_file

    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: {path.parent} is not a writable folder")
    if path.is_dir() or (path.exists() and path.stat().st_size and not is_model_file(path)):
        raise InputError(f"{path} exists and is not a model file, so it is not overwritten")


def _train(pages: "Sequence[LabelledPage]", base: "Model | None") -> "Model":
    from rich.console import Console
    from rich.progress import Progress

    from scrapy_webstruct.model.training.crfsuite import train_model

    title = f"Training on {describe(pages)}"
    if sys.stderr.isatty():
        with Progress(console=Console(stderr=True)) as bar:
            task = bar.add_task(title, total=None)
            model = train_model(pages, base, lambda n, of: bar.update(task, completed=n, total=of))
            bar.update(task, completed=1, total=1)
        return model

    def report(step: int, steps: int) -> None:
        if step == 1 or step % 20 == 0:
            say(f"  step {step} of at most {steps}")

    say(title)
    return train_model(pages, base, report)
