"""Retrain on what was accepted, compare on held-out sites, and put a kept model to work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.crfsuite import train_model
from scrapy_webstruct.review.reading import SiteReader
from scrapy_webstruct.review.tasks import Task
from scrapy_webstruct.review.teaching.accepted import Accepted
from scrapy_webstruct.review.teaching.gathering import gather
from scrapy_webstruct.review.teaching.teacher import teach
from scrapy_webstruct.review.teaching.trial import Tally, as_preferred, compare_labels, compare_rows
from scrapy_webstruct.review.workspace import Workspace
from scrapy_webstruct.site.reports import contacts_among

_TRIAL = 0.5  # its share of the progress


@dataclass
class _Candidate:
    model: Model
    facts: dict[str, Any]


class Learning:
    """Each training starts from the crawl's model, which has seen none of the held-out sites."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._candidate: _Candidate | None = None
        self._sites_read: int | None = None
        self.task = Task()

    def state(self) -> dict[str, Any]:
        workspace, task = self._workspace, self.task.state()
        has_model = workspace.model_path.exists()
        return {
            "task": task,
            "candidate": self._candidate and self._candidate.facts,
            "base": workspace.base_path,
            "unusable_base": None if workspace.base_path else workspace.crawl_model,
            "model": str(workspace.model_path) if has_model else None,
            "pages_folder": str(workspace.pages_folder),
            "sites_read": self._sites_read,
            "sites": len(workspace.finished_sites),
        }

    def train(self) -> None:
        self.task.start("Reading what you accepted", self._train)

    def discard(self) -> None:
        self._candidate = None

    def keep(self) -> None:
        if not self._candidate or self.task.is_running:
            raise InputError("there is no new model to keep")
        with self._workspace.lock:
            self._workspace.keep_model(self._candidate.model)
        self._candidate = None
        self.read_again()

    def give_up(self) -> None:
        self.task.stop()
        with self._workspace.lock:
            self._workspace.keep_model(None)
        self.read_again()

    def read_again(self) -> None:
        self.task.start("Reading the pages again", self._read_again)

    def _train(self) -> None:
        self._candidate = None
        base = load_model(self._workspace.base_path)
        accepted = gather(self._workspace, lambda: self.task.report(0))
        facts: dict[str, Any] = {"pages": len(accepted.pages), "sites": len(accepted.sites)}
        kept, held = accepted.split()
        done, trial = 0.0, None
        if held.names:
            self.task.report(0, "Training without the held-out sites")
            trial = self._compared(base, self._adapted(base, kept, 0, _TRIAL), held)
            done = _TRIAL
        self.task.report(done, "Training on all that you accepted")
        model = self._adapted(base, accepted, done, 1)
        if model is base:
            raise InputError(
                "there is nothing to learn yet: correct or accept a page with at least one value, "
                "or accept two sites that you have corrected in the same way"
            )
        self._candidate = _Candidate(model, facts | {"trial": trial, "lessons": model.lessons})

    def _adapted(self, base: Model, accepted: Accepted, start: float, end: float) -> Model:
        """``start`` and ``end`` are its part of the task's progress."""
        model, middle = base, start
        if accepted.has_labels:
            middle = (start + end) / 2 if accepted.sites else end
            model = train_model(accepted.pages, base, self._progress(start, middle))
        region = self._workspace.config.region
        return teach(model, accepted.sites, region, self._progress(middle, end))

    def _progress(self, start: float, end: float) -> Callable[[int, int], None]:
        return lambda step, steps: self.task.report(start + (end - start) * step / steps)

    def _compared(self, base: Model, trial: Model, held: Accepted) -> dict[str, Any]:
        workspace, tallies = self._workspace, []
        # The bundled model skims a page, unless it is given as an object.
        after = workspace.base_path if trial is base else trial
        for model, lessons in ((workspace.base_path, {}), (after, trial.lessons)):
            reader = SiteReader(model, workspace.config)
            tallies.append(tally := Tally())
            for site in held.sites:
                self.task.report(_TRIAL)
                found = reader.site(site.pages) if site.pages else as_preferred(site, lessons)
                tally.add(site, contacts_among(found))
        return {
            "sites": sorted(held.names),
            "pages": len(held.pages),
            "labels": compare_labels(base, trial, held.pages) if held.has_labels else [],
            "rows": compare_rows(*tallies),
        }

    def _read_again(self) -> None:
        sites = self._workspace.finished_sites
        self._sites_read = 0
        for site in sites:
            self.task.report(self._sites_read / len(sites))
            with self._workspace.lock:
                self._workspace.read_again(site)
            self._sites_read += 1
