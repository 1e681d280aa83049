"""Fit the scorers of the row's cells to the labelled sites."""

import random
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from scrapy_webstruct.contacts.extractor import read_page
from scrapy_webstruct.contacts.items import Contact
from scrapy_webstruct.contacts.judges.panel import Judges
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.page.tokens import Page
from scrapy_webstruct.site.cells.candidates import Candidate
from scrapy_webstruct.site.cells.choices import Choices
from scrapy_webstruct.site.cells.features import FEATURES
from scrapy_webstruct.site.cells.scorer import Weights, describe, feature_names
from scrapy_webstruct.site.merge import merge_records
from training.matching import agree
from training.sites import LabelledSite

ReadSite = tuple[LabelledSite, dict[str, list[Contact]]]  # with the records of each page

# The labelled sites are few, and seldom show a head office listed last or a jobs@ beside an info@.
# So the weights start from what a row should be, and are held near that.
PRIORS = {
    "bias": -1, "log_odds_on_its_page": 0.5, "share_of_pages": 1.5, "is_repeated": 0.3,
    "has_no_rival": 0.5, "is_on_page:contact": 0.7, "is_on_page:imprint": 0.7,
    "is_on_page:front": 0.4, "is_only_in_small_print_or_news": -1.5, "is_only_in_markup": -0.3,
    "comes_first": 0.4, "explains_the_domain": 0.7, "is_explained_by_the_domain": 0.5,
    "is_legal_name": 1, "is_long": -0.5, "looks_like_a_domain": -1.5, "ends_in_its_town": -0.5,
    "is_in_footer_or_header": 0.4, "is_a_persons_beside_the_firms": -3,
    "has_heading:head office": 2.5, "has_heading:other": -0.5, "is_another_firms": -2.5,
    "stands_with_foreign_mailbox": -4.5, "record_has:street": 0.7, "record_has:city": 1,
    "record_has:postcode": 0.5, "record_has:phones": 1,
    "has_a_mailbox_of_the_site": 1, "is_a_po_box": -0.7,
    "belongs_to:the row's place": 1.2, "belongs_to:another place": -1.2,
    "is_first_of_its_record": 0.8, "is_valid": 0.5, "looks_made_up": -3,
    "is_abroad": -1, "domain_is:the site's": 1.2,
    "domain_is:free mail": 0.3, "purpose_is:general": 1.2, "purpose_is:a role's": 0.2,
    "purpose_is:beside the point": -3, "has_general_rival": -2,
    "swaps_letters_of_the_domain": -2.5,
}  # fmt: skip
_PULL_TO_PRIORS = 3.0
_CRAWLS_A_SITE = 6
_MOST_FURTHER_PAGES = 5


def read_site(site: LabelledSite, model: Model, judges: Judges) -> ReadSite:
    pages = (
        (path, Page(html, site.url_of(path), abridged=True)) for path, html in site.html.items()
    )
    return site, {path: read_page(page, model, judges, skims=True).contacts for path, page in pages}


def fit_cells(sites: list[ReadSite]) -> Weights:
    """Each cell learns from the choices that those before it make."""
    weights = {cell: {name: PRIORS[name] for name in feature_names(cell)} for cell in FEATURES}
    crawls = [(site, records) for site, read in sites for records in _crawls(site, read)]
    for cell in FEATURES:
        tables, answers, shares = [], [], []
        for site, records in crawls:
            candidates = Choices(records, weights).candidates[cell]
            if candidates and ("street" if cell == "place" else cell) in site.row:
                tables.append(describe(cell, candidates))
                answers += [_is_accepted(cell, candidate, site) for candidate in candidates]
                # A long list of staff is one case, not fifty.
                shares += [min(1, 4 / len(candidates)) / _CRAWLS_A_SITE] * len(candidates)
        if tables:
            weights[cell] = _fit(
                weights[cell], np.vstack(tables), np.array(answers), np.array(shares)
            )
    return weights


def _crawls(site: LabelledSite, read: dict[str, list[Contact]]) -> Iterator[list[Contact]]:
    """The merged records of the labelled pages, with some others, as crawls would give them."""
    choices, further = random.Random(site.id), sorted(read.keys() - site.pages)
    for _ in range(_CRAWLS_A_SITE):
        some = choices.sample(further, min(len(further), choices.randint(0, _MOST_FURTHER_PAGES)))
        yield merge_records(contact for path in (*site.pages, *some) for contact in read[path])


def _is_accepted(cell: str, candidate: Candidate, site: LabelledSite) -> bool:
    if cell == "place":
        cell = "street" if candidate.record.street else "city"
    kind = {"organization": "ORG", "phone": "TEL", "street": "STREET"}.get(cell, "")
    return any(agree(kind, candidate.value, text) for text in site.row.get(cell, ()))


def _fit(
    priors: dict[str, float], table: np.ndarray, answers: np.ndarray, shares: np.ndarray
) -> dict[str, float]:
    start = np.array(list(priors.values()), float)
    is_held = np.array([name != "bias" for name in priors])
    # On so few sites a weight could change its sign, or outgrow all others, by chance.
    limits = [sorted((prior / 2, prior * 2)) for prior in start]
    bounds = [limit if held else (-5, 5) for limit, held in zip(limits, is_held, strict=True)]

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds, drift = table @ weights, (weights - start) * is_held
        loss = shares @ (np.logaddexp(0, log_odds) - answers * log_odds)
        gradient = table.T @ (shares * (expit(log_odds) - answers))
        return loss + _PULL_TO_PRIORS * drift @ drift / 2, gradient + _PULL_TO_PRIORS * drift

    fitted = minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return dict(zip(priors, fitted.round(2).tolist(), strict=True))
