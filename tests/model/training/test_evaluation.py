from types import SimpleNamespace

import pytest

from scrapy_webstruct.model.spans import LabelledPage, Span
from scrapy_webstruct.model.training.evaluation import Score, evaluate, hold_out_sites
from scrapy_webstruct.page.tokens import Page

PAGE = Page("Ada Quill Ely York")


def test_type_and_both_ends_must_be_right():
    wanted = [Span("PER", 0, 9), Span("CITY", 10, 13), Span("CITY", 14, 18)]
    found = [Span("PER", 0, 3), Span("CITY", 10, 13, 0.4), Span("PER", 14, 18)]
    model = SimpleNamespace(find_spans=lambda page: found)
    result = evaluate(model, [LabelledPage("a", "site", PAGE, wanted)])
    assert result.by_type == {"PER": Score(0, 1, 2), "CITY": Score(1, 1, 0)}
    assert result.total == Score(1, 2, 2)
    assert [mistake[1:] for mistake in result.mistakes] == [
        ("spurious", "PER", "Ada"),
        ("missed", "PER", "Ada Quill"),
        ("missed", "CITY", "York"),
        ("spurious", "PER", "York"),
    ]


@pytest.mark.parametrize(
    ("score", "figures"), [(Score(3, 9, 1), (0.75, 0.25, 0.375)), (Score(), (0, 0, 0))]
)
def test_figures(score, figures):
    assert (score.precision, score.recall, score.f1) == figures


@pytest.mark.parametrize(
    ("sites", "share", "held_sites"),
    [(10, 0.2, 2), (2, 0.2, 1), (2, 0.9, 1), (1, 0.2, 0), (5, 0, 0)],
)
def test_whole_sites_are_held_out_whatever_their_order(sites, share, held_sites):
    pages = [LabelledPage(str(n), f"site{n % sites}", PAGE, []) for n in range(3 * sites)]
    kept, held = hold_out_sites(pages, share)
    assert (len(held), len(kept)) == (3 * held_sites, 3 * (sites - held_sites))
    assert {page.site for page in kept}.isdisjoint(page.site for page in held)
    assert hold_out_sites(pages[::-1], share)[1] == held[::-1]
