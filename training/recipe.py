"""The stages that build the bundled models."""

import json
import sys
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any

import scrapy_webstruct
from scrapy_webstruct.contacts.judges.panel import BUNDLED_JUDGES, Judges, load_judges
from scrapy_webstruct.model.features.columns import Encoder
from scrapy_webstruct.model.file import BUNDLED_MODEL, load_model, save_model
from scrapy_webstruct.model.skimming import BUNDLED_SKIMMER
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.examples import make_examples
from scrapy_webstruct.site.cells.scorer import BUNDLED_WEIGHTS
from scrapy_webstruct.spider.link_scorer import BUNDLED_LINK_WEIGHTS
from training import links
from training.cells import ReadSite, fit_cells, read_site
from training.crf import FOLDS, CommonWords, fold_of, train_crfs, train_draft
from training.filler import Filler
from training.generation import generate_pages
from training.judges import Case, FurtherPage, train_judges
from training.lexicon import MIN_SITES, build_lexicon, count_sites
from training.matching import Record
from training.sites import labelled_sites, site_pages
from training.skimmer import fit_skimmer
from training.sources import abridged, corpus_pages, pool_pages, record_pages
from training.swapping import swap_values
from training.weak_labels import weak_examples

STAGES = ("tagger", "skimmer", "judges", "cells", "links")

_PACKAGE = Path(scrapy_webstruct.__file__).parent
_WEIGHT_OF_GENERATED, _WEIGHT_OF_UNSKIMMED = 0.25, 0.5
_HIDDEN_TYPES = ((), (), ("PER", "FUNC"), ("FUNC", "STREET"), ("PER", "CITY"))
_FURTHER_PAGES, _WEIGHT_OF_FURTHER = 10, 0.5


@dataclass
class Recipe:
    """The models go to their places under ``package``; the numbers count generated pages."""

    data: Path
    package: Path = _PACKAGE
    folds: Path = Path("build/folds")
    for_tagger: int = 12_000
    for_draft: int = 1000
    for_skimmer: int = 1000
    for_judges: int = 1000

    def run(self, stages: Collection[str] = STAGES) -> None:
        if "tagger" in stages:
            save_model(self._train_crfs(), self.path_of(BUNDLED_MODEL))
        if "skimmer" in stages:
            _say("Training the skimmer")
            self._write(BUNDLED_SKIMMER, self._train_skimmer())
        if "judges" in stages:
            real, further = self.judged_cases()
            _say("Training the judges")
            self._write(BUNDLED_JUDGES, train_judges(real + further))
        if "cells" in stages:
            _say("Training the scorers of the row")
            judges = load_judges(json.loads(self.path_of(BUNDLED_JUDGES).read_bytes()))
            self._write(BUNDLED_WEIGHTS, fit_cells(self.read_sites([judges] * FOLDS)), indent=1)
        if "links" in stages:
            _say("Training the scorer of links")
            weights = links.fit_link_weights(links.link_examples(self.data))
            self.path_of(BUNDLED_LINK_WEIGHTS).write_text(links.as_json(weights))

    def path_of(self, bundled: Path) -> Path:
        path = self.package / bundled.relative_to(_PACKAGE)
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    @cached_property
    def fold_models(self) -> list[Model]:
        """For each fold, a CRF that has not seen its sites. Missing ones are trained first."""
        paths = [self.folds / f"{fold}.crf" for fold in range(FOLDS)]
        if not all(map(Path.is_file, paths)):
            self._train_crfs()
        return list(map(load_model, paths))

    def judged_cases(self) -> tuple[list[Case], list[Case]]:
        """The real pages, and further ones; each is tagged by a CRF that has not seen it."""
        real, further = [], []
        for page, label in record_pages(self.data) + site_pages(self.data):
            case = page, label["records"], self.fold_models[fold_of(page.site)]
            real.append(Case(*case))
            # The judges also serve users' models, for which pages are not skimmed.
            further.append(Case(*case, _WEIGHT_OF_UNSKIMMED, skimmed=False))
        for site in labelled_sites(self.data):
            model = self.fold_models[fold_of(site.site)]
            paths = sorted(site.html.keys() - site.pages, key=lambda path: (len(path), path))
            further += [
                FurtherPage(site, p, model, _WEIGHT_OF_FURTHER) for p in paths[:_FURTHER_PAGES]
            ]
        generated = self._generated(self.for_judges, after=self.for_tagger)
        # The CRF seldom fails on generated pages, so some of its finds are hidden.
        for (page, records), hidden in zip(generated, cycle(_HIDDEN_TYPES)):
            model = self.fold_models[fold_of(page.site)]
            further.append(Case(page, records, model, _WEIGHT_OF_GENERATED, hidden=hidden))
        return real, further

    def read_sites(self, judges: list[Judges]) -> list[ReadSite]:
        """Each by the CRF and the judges of its fold."""
        folds = [(site, fold_of(site.site)) for site in labelled_sites(self.data)]
        return [read_site(site, self.fold_models[fold], judges[fold]) for site, fold in folds]

    def _train_crfs(self) -> Model:
        """Store the CRFs of the folds, and give that of all sites."""
        data = self.data
        labelled, corpus = record_pages(data) + site_pages(data), corpus_pages(data)
        pages = [page for page, _ in labelled]
        sites_using = count_sites(data, [(p.site, p.page.text) for p in pages + corpus])
        lexicon = build_lexicon(data, sites_using)
        common = {word.lower() for word, sites in sites_using.items() if sites >= MIN_SITES}
        encoder = Encoder(lexicon, words=CommonWords(common | lexicon.keys()))
        _say("Generating pages")
        swapped = [
            swap_values(data, p, label["lang"], label.get("country") or "") for p, label in labelled
        ]
        # The numbers are the shares kept of sequences without an entity.
        real = make_examples(map(abridged, pages), encoder, 0.5)
        real += make_examples(map(abridged, corpus), encoder, 0.3)
        made_up = make_examples((p for p, _ in self._generated(self.for_tagger)), encoder, 0.4)
        _say("Labelling the pool")
        draft = train_draft(real + made_up[: self.for_draft], encoder)
        real += weak_examples(pool_pages(data), draft, encoder)
        real += make_examples(map(abridged, swapped), encoder, 0)
        _say("Training the CRFs")
        model, of_folds = train_crfs(real, made_up, encoder)
        self.folds.mkdir(parents=True, exist_ok=True)
        for fold, of_fold in enumerate(of_folds):
            save_model(of_fold, self.folds / f"{fold}.crf")
        return model

    def _train_skimmer(self) -> dict[str, Any]:
        """It does not see the pages with records, so that it skims them as it would new ones."""
        model = load_model(self.path_of(BUNDLED_MODEL))
        generated = [page for page, _ in self._generated(self.for_skimmer)]
        labelled = map(abridged, [*corpus_pages(self.data), *generated])
        examples = [(page, model.find_spans(page)) for page in pool_pages(self.data)]
        examples += [(each.page, each.spans) for each in labelled]
        return fit_skimmer(examples, model.lexicon)

    def _generated(self, count: int, after: int = 0) -> Iterator[tuple[LabelledPage, list[Record]]]:
        return generate_pages(self.data, self._filler, range(after, after + count))

    @cached_property
    def _filler(self) -> Filler:
        return Filler(pool_pages(self.data))

    def _write(self, bundled: Path, stored: dict[str, Any], indent: int | None = None) -> None:
        self.path_of(bundled).write_text(
            json.dumps(stored, indent=indent, separators=(",", ":")) + "\n"
        )


def _say(step: str) -> None:
    print(step, file=sys.stderr, flush=True)
