"""Build the bundled model, its skimmer and its judges: python -m training DATA."""

import argparse
import gc
import json
import sys
from functools import cache
from pathlib import Path
from typing import Any

from scrapy_webstruct.contacts.judges.forest import BUNDLED_JUDGES
from scrapy_webstruct.model.features.columns import Encoder
from scrapy_webstruct.model.file import BUNDLED_MODEL, load_model, save_model
from scrapy_webstruct.model.skimming import BUNDLED_SKIMMER
from scrapy_webstruct.model.training.examples import make_examples
from training.crf import FOLDS, CommonWords, fold_of, train_crfs, train_draft
from training.filler import Filler
from training.generation import generate_pages
from training.judges import Case, train_judges
from training.lexicon import MIN_SITES, build_lexicon, count_sites
from training.skimmer import fit_skimmer
from training.sources import abridged, corpus_pages, pool_pages, record_pages
from training.swapping import swap_values
from training.weak_labels import weak_examples

_FOLD_MODELS = Path("build/folds")
_GENERATED_FOR_A_FOLD = 2200
_GENERATED_FOR_DRAFT = 1000
_GENERATED_FOR_SKIMMER = 600
_GENERATED_FOR_JUDGES = 500
_WEIGHT_OF_GENERATED, _WEIGHT_OF_UNSKIMMED = 0.25, 0.5


def train_tagger(data: Path) -> None:
    labelled, corpus = record_pages(data), corpus_pages(data)
    pages = [page for page, _ in labelled]
    sites_using = count_sites(data, [(p.site, p.page.text) for p in pages + corpus])
    lexicon = build_lexicon(data, sites_using)
    common = {word.lower() for word, sites in sites_using.items() if sites >= MIN_SITES}
    encoder = Encoder(lexicon, words=CommonWords(common | lexicon.keys()))
    _say("Generating pages")
    swapped = [
        swap_values(data, p, label["lang"], label.get("country") or "") for p, label in labelled
    ]
    generated = generate_pages(data, _filler(data), range(FOLDS * _GENERATED_FOR_A_FOLD))
    # The numbers are the shares kept of sequences without an entity.
    real = make_examples(map(abridged, pages), encoder, 0.5)
    real += make_examples(map(abridged, corpus), encoder, 0.3)
    made_up = make_examples((page for page, _ in generated), encoder, 0.4)
    _say("Labelling the pool")
    draft = train_draft(real + made_up[:_GENERATED_FOR_DRAFT], encoder)
    real += weak_examples(pool_pages(data), draft, encoder)
    real += make_examples(map(abridged, swapped), encoder, 0)
    _say("Training the CRFs")
    model, of_folds = train_crfs(real, made_up, encoder)
    save_model(model, BUNDLED_MODEL)
    _FOLD_MODELS.mkdir(parents=True, exist_ok=True)
    for fold, of_fold in enumerate(of_folds):
        save_model(of_fold, _FOLD_MODELS / f"{fold}.crf")


def train_skimmer(data: Path) -> None:
    """It does not see the pages with records, so that it skims them as it would new ones."""
    model = load_model()
    generated = generate_pages(data, _filler(data), range(_GENERATED_FOR_SKIMMER))
    labelled = map(abridged, [*corpus_pages(data), *(page for page, _ in generated)])
    lessons = [(page, model.find_spans(page)) for page in pool_pages(data)]
    lessons += [(lesson.page, lesson.spans) for lesson in labelled]
    _write_json(BUNDLED_SKIMMER, fit_skimmer(lessons, model.lexicon))


def judged_cases(data: Path) -> tuple[list[Case], list[Case]]:
    """The real pages, and further lessons; each is tagged by a CRF that has not seen it."""
    models = [load_model(_FOLD_MODELS / f"{fold}.crf") for fold in range(FOLDS)]
    real, further = [], []
    for page, label in record_pages(data):
        lesson = page, label["records"], models[fold_of(page.site)]
        real.append(Case(*lesson))
        # The judges also serve users' models, for which pages are not skimmed.
        further.append(Case(*lesson, _WEIGHT_OF_UNSKIMMED, skimmed=False))
    first = FOLDS * _GENERATED_FOR_A_FOLD
    seeds = range(first, first + _GENERATED_FOR_JUDGES)
    for page, records in generate_pages(data, _filler(data), seeds):
        further.append(Case(page, records, models[fold_of(page.site)], _WEIGHT_OF_GENERATED))
    return real, further


@cache
def _filler(data: Path) -> Filler:
    return Filler(pool_pages(data))


def _write_json(path: Path, stored: dict[str, Any]) -> None:
    path.write_text(json.dumps(stored, separators=(",", ":")) + "\n")


def _say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with train/, corpus/, pool/ and lists/")
    parser.add_argument(
        "--only", choices=["tagger", "skimmer", "judges"], help=f"judges need {_FOLD_MODELS}"
    )
    arguments = parser.parse_args()
    # With so many pages in memory, the cycle collector would take a good part of the time.
    gc.disable()
    if arguments.only in (None, "tagger"):
        train_tagger(arguments.data)
    if arguments.only in (None, "skimmer"):
        _say("Training the skimmer")
        train_skimmer(arguments.data)
    if arguments.only in (None, "judges"):
        _say("Training the judges")
        real, further = judged_cases(arguments.data)
        _write_json(BUNDLED_JUDGES, train_judges(real + further))


if __name__ == "__main__":
    main()
