"""Measure what 20 corrected pages gain on their layout, and what they cost on other pages.

    python benchmarks/review_learning.py LABELLED_FOLDER [--pages N] [--keep FOLDER]

For each layout, the pages go through review's own Retrain and Keep. The model is then scored on 50
other firms' pages of that layout, and on a folder with a labels.jsonl of records. The exit status
is 1 if a layout's records do not gain, or if a score on the folder falls by 0.01 or more.
"""

import argparse
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from odd_layouts import LAYOUTS, Record, sample

sys.path.insert(0, str(Path(__file__).parents[1]))

from scrapy_webstruct import ContactExtractor, load_model
from scrapy_webstruct.contacts.items import FIELD_OF_TYPE
from scrapy_webstruct.model.spans import LabelledPage
from scrapy_webstruct.model.training.annotations import read_annotations
from scrapy_webstruct.model.training.datasets import read_labelled_page, read_labels
from scrapy_webstruct.model.training.evaluation import Score, evaluate
from scrapy_webstruct.review.learning import Learning
from scrapy_webstruct.review.opening import open_workspace
from training.matching import agree

MOST_LOSS = 0.01
TEST_SEEDS = range(1000, 1050)
MEASURES = ("spans", "values", "records")

Case = tuple[LabelledPage, list[Record]]
Values = list[tuple[str, str]]


def values_of(records: list[Record]) -> Values:
    """Distinct ones. A country is left out, as it is often inferred."""
    found: Values = []
    for kind, text in ((k, text) for r in records for k in r if k != "COUNTRY" for text in r[k]):
        if not any(kind == other and agree(kind, text, known) for other, known in found):
            found.append((kind, text))
    return found


def shared(wanted: Values, found: Values) -> int:
    left = list(found)
    for kind, text in wanted:
        if match := next((v for v in left if v[0] == kind and agree(kind, text, v[1])), None):
            left.remove(match)
    return len(found) - len(left)


def add(score: Score, wanted: list[Values], found: list[Values]) -> None:
    """Pair the lists one to one, the largest overlap first."""
    overlaps = [(shared(a, b), i, j) for i, a in enumerate(wanted) for j, b in enumerate(found)]
    right, partners = 0, {}
    for overlap, i, j in sorted(overlaps, key=lambda each: -each[0]):
        if i not in partners and j not in partners.values():
            partners[i] = j
            right += overlap
    score.right += right
    score.missed += sum(map(len, wanted)) - right
    score.spurious += sum(map(len, found)) - right


def own_values(record: Record) -> Values:
    """A person's employer is labelled on some pages only, so it does not count."""
    return values_of([record | {"ORG": []} if record.get("PER") else record])


def scores(model: Path | None, cases: list[Case]) -> list[float]:
    extractor, values, records = ContactExtractor(model), Score(), Score()
    for labelled, wanted in cases:
        found = [
            {
                kind: [value] if isinstance(value, str) else value
                for kind, name in FIELD_OF_TYPE.items()
                if (value := getattr(contact, name))
            }
            for contact in extractor.extract(labelled.page.html, url=labelled.page.url).contacts
        ]
        add(values, [values_of(wanted)], [values_of(found)])
        add(records, list(map(own_values, wanted)), list(map(own_values, found)))
    spans = evaluate(load_model(model), (labelled for labelled, _ in cases)).total
    return [spans.f1, values.f1, records.f1]


def layout_cases(layout: str) -> list[Case]:
    samples = (sample(layout, seed) for seed in TEST_SEEDS)
    return [
        (LabelledPage(url, url, *read_annotations(html, url)), records)
        for url, html, records in samples
    ]


def retrain(layout: str, pages: int, folder: Path) -> tuple[Path, float]:
    for seed in range(pages):
        (folder / f"{seed}.html").write_text(sample(layout, seed).annotated, "utf-8")
    with open_workspace(folder, print) as workspace:
        learning, start = Learning(workspace), time.perf_counter()
        learning.train()
        learning.task.wait()
        seconds = time.perf_counter() - start
        if learning.task.error:
            sys.exit(learning.task.error)
        learning.keep()
        learning.task.wait()
        return workspace.model_path, seconds


def show(title: str, before: list[float], after: list[float]) -> None:
    cells = (f"{old:.3f} → {new:.3f}" for old, new in zip(before, after, strict=True))
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("labelled", type=Path)
    parser.add_argument("--pages", type=int, default=20)
    parser.add_argument("--keep", type=Path, help="copy the adapted models to this folder")
    options = parser.parse_args()
    others = [
        (read_labelled_page(options.labelled, label), label["records"])
        for label in read_labels(options.labelled)
    ]
    others_before, has_failed, times = scores(None, others), False, []
    print(f"| Corrected layout, scored on | {' | '.join(MEASURES)} |\n|---|---|---|---|")
    for layout in LAYOUTS:
        cases = layout_cases(layout)
        with TemporaryDirectory() as folder:
            model, seconds = retrain(layout, options.pages, Path(folder))
            before, after = scores(None, cases), scores(model, cases)
            others_after = scores(model, others)
            if options.keep:
                shutil.copy(model, options.keep / f"{layout}.crf")
        show(f"{layout}, the same layout", before, after)
        show(f"{layout}, {options.labelled.name}", others_before, others_after)
        loss = max(old - new for old, new in zip(others_before, others_after, strict=True))
        has_failed |= after[-1] <= before[-1] or loss >= MOST_LOSS
        times.append(seconds)
    print(f"\nF1 before and after {options.pages} pages. Retrain took at most {max(times):.1f} s.")
    sys.exit(has_failed)


if __name__ == "__main__":
    main()
