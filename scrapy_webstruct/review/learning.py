"""Retrain on the corrected pages, compare on held-out sites, and put a kept model to work."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from scrapy_webstruct.errors import InputError
from scrapy_webstruct.model.file import load_model
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.model.training.crfsuite import train_model
from scrapy_webstruct.model.training.evaluation import Evaluation, Score, evaluate, hold_out_sites
from scrapy_webstruct.review.tasks import Task
from scrapy_webstruct.review.workspace import Workspace


@dataclass
class _Candidate:
    model: Model
    facts: dict[str, Any]


class Learning:
    """Each training starts from the crawl's model, which has seen none of the held-out pages."""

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
        self.task.start("Reading the corrected pages", self._train)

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
        workspace, pages = self._workspace, []
        with workspace.lock:
            sites = workspace.corrected_sites()
        for site in sites:
            self.task.report(0)
            with workspace.lock:
                pages += workspace.corrected_pages(site)
        if not _has_labels(pages):
            raise InputError("correct or accept a page with at least one value first")
        base = load_model(workspace.base_path)
        facts: dict[str, Any] = {"pages": len(pages), "held_sites": [], "scores": []}
        kept, held = hold_out_sites(pages)
        done = 0.0
        if _has_labels(kept) and _has_labels(held):
            trial = train_model(
                kept, base, self._progress("Training without the held-out sites", 0)
            )
            facts["held_sites"] = sorted({page.site for page in held})
            facts["held_pages"] = len(held)
            facts["scores"] = _compared(evaluate(base, held), evaluate(trial, held))
            done = 0.5
        progress = self._progress("Training on all corrected pages", done, 1 - done)
        self._candidate = _Candidate(train_model(pages, base, progress), facts)

    def _progress(self, title: str, done: float, part: float = 0.5) -> Callable[[int, int], None]:
        self.task.report(done, title)
        return lambda step, steps: self.task.report(done + part * step / steps)

    def _read_again(self) -> None:
        sites = self._workspace.finished_sites
        self._sites_read = 0
        for site in sites:
            self.task.report(self._sites_read / len(sites))
            with self._workspace.lock:
                self._workspace.read_again(site)
            self._sites_read += 1


def _has_labels(pages: list[LabelledPage]) -> bool:
    return any(page.spans for page in pages)


def _compared(before: Evaluation, after: Evaluation) -> list[dict[str, Any]]:
    """A row for each type, and last the total, whose type is empty."""
    pairs = {
        kind: (before.by_type.get(kind, Score()), after.by_type.get(kind, Score()))
        for kind in sorted(before.by_type | after.by_type)
    }
    return [
        {"type": kind, "labels": new.right + new.missed, "before": old.f1, "after": new.f1}
        for kind, (old, new) in (pairs | {"": (before.total, after.total)}).items()
    ]
