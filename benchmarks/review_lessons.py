"""Measure what corrections teach of rows and of grouping, and what that costs other sites.

    python benchmarks/review_lessons.py SITES

SITES has whole labelled sites in train/, which simulated users correct, and in dev/, which are
only scored. The exit status is 1 if a habit or a layout gains nothing, or if more than one in
twenty of the rows that were right, or of the real sites' values, is lost.
"""

import argparse
import re
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from odd_layouts import GROUPINGS, sample
from simulated_users import HABITS, as_found, by_the_labels, labelled_sites, read, regrouped

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct.model.tagger import Model
from scrapy_webstruct.review.teaching.accepted import AcceptedSite
from scrapy_webstruct.review.teaching.teacher import teach
from scrapy_webstruct.review.teaching.trial import GROUPING, ROWS, Tally

CORRECTED, LEFT_ALONE = 5, 15
MOST_LOSS = 0.05
TEST_SEEDS = range(1000, 1050)


def right_in(measure: str, model: Model, sites: list[AcceptedSite]) -> tuple[int, int]:
    extractor, tally = ContactExtractor(model), Tally()
    for site in sites:
        tally.add(site, read(extractor, site.pages))
    return tally.right[measure], tally.total[measure]


def change(measure: str, model: Model, sites: list[AcceptedSite]) -> tuple[float, str]:
    """The share that is gained, and its cell of the table."""
    (before, total), (after, _) = (right_in(measure, it, sites) for it in (load_model(), model))
    return (after - before) / max(total, 1), f"{before} → {after} of {total}"


def parted(sites: list[AcceptedSite]) -> tuple[list[AcceptedSite], list[AcceptedSite]]:
    """Those whose row the user changes, and the others."""
    return [s for s in sites if s.row != s.found_row], [s for s in sites if s.row == s.found_row]


def invented_site(layout: str, seed: int) -> AcceptedSite:
    url, annotated, records = sample(layout, seed)
    return regrouped(as_found(url, {url: re.sub("</?[A-Z]+>", "", annotated)}), records)


def report(title: str, of_its_kind: tuple[float, str], of_others: tuple[float, str]) -> bool:
    print(f"| {title} | {of_its_kind[1]} | {of_others[1]} |", flush=True)
    return of_its_kind[0] > 0 and of_others[0] >= -MOST_LOSS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sites", type=Path)
    folder, passes = parser.parse_args().sites, []
    train, dev = (list(labelled_sites(folder / part)) for part in ("train", "dev"))

    print("| The user wants | Rows that they would change | The other rows |\n|---|--:|--:|")
    for title, accept in HABITS.items():
        corrected, left_alone = parted([accept(site) for site, _ in train])
        model = teach(load_model(), corrected[:CORRECTED] + left_alone[:LEFT_ALONE])
        kinds = parted([accept(site) for site, _ in dev])
        passes.append(report(title, *(change(ROWS, model, sites) for sites in kinds)))

    real = [by_the_labels(*each) for each in dev]
    print("\n| Corrected layout | Values of that layout | Of the real sites |\n|---|--:|--:|")
    for layout in GROUPINGS:
        model = teach(load_model(), [invented_site(layout, seed) for seed in range(CORRECTED)])
        kinds = [invented_site(layout, seed) for seed in TEST_SEEDS], real
        passes.append(report(layout, *(change(GROUPING, model, sites) for sites in kinds)))

    model = teach(load_model(), [by_the_labels(*each) for each in train])
    rows, values = (change(measure, model, real) for measure in (ROWS, GROUPING))
    print(
        f"\nAll {len(train)} sites, corrected by their labels: rows {rows[1]}, values {values[1]}."
    )
    sys.exit(not all(passes) or min(rows[0], values[0]) < -MOST_LOSS)


if __name__ == "__main__":
    main()
