"""Score the recipe on the training pages, each read by models that have not seen its site.

    python -m benchmarks.cross_validation SHARED

It takes the CRFs of the folds from build/, and trains them if they are missing.
"""

import argparse
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.accuracy import Tally, as_records, print_table
from scrapy_webstruct.contacts.extractor import read_page
from scrapy_webstruct.contacts.judges.panel import load_judges
from training.crf import FOLDS, fold_of
from training.judges import train_judges
from training.recipe import Recipe


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    sys.path.append(str(shared / "tools"))
    score = import_module("score")
    tally = Tally(score)
    real, further = Recipe(shared / "data").judged_cases()
    for fold in range(FOLDS):
        held_out = [case for case in real if fold_of(case.site) == fold]
        stored = train_judges([case for case in real + further if fold_of(case.site) != fold])
        judges = load_judges(stored)
        for case in held_out:
            page = case.reading.page
            found = as_records(score, read_page(page, case.model, judges, skims=True).contacts)
            tally.add(["train"], {"records": case.records}, page.html.encode(), found)
    scores = [tally.f1("train"), tally.f1("train", kinds=score.CORE), tally.f1("train", "record")]
    print_table(["Set", "Value", "Core", "Record"], [["train", *scores]])


if __name__ == "__main__":
    main()
