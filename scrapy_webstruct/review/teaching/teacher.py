"""Give a model the lessons of accepted sites."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace

from scrapy_webstruct.contacts.lessons.cells import may_count_against
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.review.teaching.fitting import Decision, fit_lesson
from scrapy_webstruct.review.teaching.grouping import GROUPING_JUDGES, grouping_decisions
from scrapy_webstruct.review.teaching.rows import cell_decisions


def teach(
    model: Model,
    sites: list[AcceptedSite],
    region: str | None = None,
    progress: Callable[[int, int], None] = lambda step, steps: None,
) -> Model:
    """The new lessons add to those that the model has."""
    steps = len(sites) * (len(GROUPING_JUDGES) + 1)
    step = iter(range(1, steps + 1))
    # The pair judge is asked about the groups that the link judge makes after its lesson.
    for judge in GROUPING_JUDGES:
        decisions: list[Decision] = []
        for site in sites:
            decisions += grouping_decisions(site, judge, model, region)
            progress(next(step), steps)
        model = _with_lesson(model, judge, fit_lesson(decisions))
    by_cell: defaultdict[str, list[Decision]] = defaultdict(list)
    for site in sites:
        for cell, decision in cell_decisions(site):
            by_cell[cell].append(decision)
        progress(next(step), steps)
    for cell, decisions in by_cell.items():
        model = _with_lesson(model, cell, fit_lesson(decisions, may_count_against))
    return model


def _with_lesson(model: Model, subject: str, weights: dict[str, float]) -> Model:
    if not weights:
        return model
    known = model.lessons.get(subject, {})
    added = {name: round(known.get(name, 0) + weight, 2) for name, weight in weights.items()}
    return replace(model, lessons=model.lessons | {subject: known | added})
