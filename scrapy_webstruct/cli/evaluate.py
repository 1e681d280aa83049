"""``scrapy-webstruct evaluate``: a model's scores on labelled pages."""

from typing import Annotated

from typer import Option

from scrapy_webstruct.cli import _scores
from scrapy_webstruct.cli._scores import Data, Types


def command(
    data: Data,
    model: Annotated[
        str | None,
        Option(help="A model file or a pipeline's import path, in place of the bundled model."),
    ] = None,
    allow_pickle: Annotated[
        bool, Option("--allow-pickle", help="Let --model be a pickle, which can run any code.")
    ] = False,
    types: Types = None,
    errors: Annotated[
        bool, Option("--errors", help="Also list each missed and spurious entity.")
    ] = False,
) -> None:
    """Print a model's precision, recall and F1 by entity type."""
    from scrapy_webstruct.model.training.evaluation import evaluate
    from scrapy_webstruct.toolkit._adapters import open_model

    tagger = open_model(model, allow_pickle)
    wanted = _scores.parse_types(types)
    pages = _scores.read_pages(data, wanted)
    _scores.report_missing(pages, None if errors else 5)
    evaluation = evaluate(tagger, pages)
    if wanted:
        evaluation.by_type = {k: score for k, score in evaluation.by_type.items() if k in wanted}
    _scores.print_scores(evaluation)
    if errors:
        print()
        for mistake in evaluation.mistakes:
            if mistake.type in evaluation.by_type:
                print("\t".join(map(_scores.printable, mistake)))
