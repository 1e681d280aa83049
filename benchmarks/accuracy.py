"""F1 by type and by language beside Webstruct's, and how well confidences are calibrated.

    python benchmarks/accuracy.py SHARED

SHARED holds data/dev with the labelled sets, and tools/ with the scorer and Webstruct's runner.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from scrapy_webstruct import ContactExtractor

SETS = ("english", "european")
BANDS = (0.9, 0.7, 0.5, 0)


class Tally(defaultdict):
    """Hits, misses and spurious values, by row of a table and then by type."""

    def __init__(self, scorer):
        super().__init__(lambda: defaultdict(lambda: [0, 0, 0]))
        self.scorer = scorer

    def add(self, rows, label, html, found):
        score, gold = self.scorer, label["records"]
        results = {
            "value": score.pair_off(score.values(gold), score.values(found)),
            "record": score.pair_off_records(gold, found),
        }
        for measure, result in results.items():
            for outcome, values in enumerate(score.excuse_json_ld(result, gold, html)):
                for kind, _ in values:
                    for row in rows:
                        self[row, measure][kind][outcome] += 1

    def f1(self, row, measure="value", kinds=None):
        return f"{self.scorer.f1(self[row, measure], kinds):.3f}"


def as_records(score, contacts):
    fields = [{kind: getattr(c, name) for name, kind in score.FIELDS.items()} for c in contacts]
    return [
        {kind: [v] if isinstance(v, str) else v for kind, v in record.items() if v}
        for record in fields
    ]


def judged_values(score, label, html, contacts):
    """The confidence of each distinct value, and whether the labels have it."""
    best = {}
    for proof in (proof for contact in contacts for proof in contact.evidence):
        if kind := score.FIELDS.get(proof["field"]):
            key = kind, proof["value"]
            best[key] = max(proof["confidence"], best.get(key, 0))
    labelled = score.values(label["records"])
    for (kind, text), confidence in best.items():
        is_right = any(k == kind and score.same(kind, t, text) for k, t in labelled)
        *_, wrong = score.excuse_json_ld(([], [], [(kind, text)]), label["records"], html)
        if is_right or wrong:
            yield confidence, is_right


def peer_records(shared, folder):
    with tempfile.TemporaryDirectory() as temporary:
        saved = Path(temporary, "predictions.jsonl")
        subprocess.run([shared / "tools/peer.py", folder, saved], check=True, capture_output=True)
        lines = map(json.loads, saved.read_text().splitlines())
        return {line["id"]: line["records"] for line in lines}


def print_table(headings, rows):
    for cells in (headings, ["---", *["--:"] * (len(headings) - 1)], *rows):
        print("|", " | ".join(map(str, cells)), "|")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    sys.path.append(str(shared / "tools"))
    score = import_module("score")
    ours, peers, extractor = Tally(score), Tally(score), ContactExtractor()
    pages, judged = defaultdict(int), defaultdict(list)
    for name in SETS:
        folder = shared / "data/dev" / name
        of_peer = peer_records(shared, folder)
        for label in score.read_lines(folder / "labels.jsonl"):
            html = (folder / f"{label['id']}.html").read_bytes()
            contacts = extractor.extract(html, url=label["url"]).contacts
            language = label.get("lang", "en")
            pages[language] += 1
            ours.add((name, language), label, html, as_records(score, contacts))
            peers.add((name, language), label, html, of_peer[label["id"]])
            judged[name] += judged_values(score, label, html, contacts)

    print_table(
        ["Type", *(cell for name in SETS for cell in (name, "Webstruct"))],
        [
            [kind, *(tally.f1(name, kinds={kind}) for name in SETS for tally in (ours, peers))]
            for kind in score.FIELDS.values()
        ],
    )
    print_table(
        ["Language", "Pages", "Value", "Webstruct", "Record", "Webstruct"],
        [
            [code, count, *(t.f1(code, m) for m in ("value", "record") for t in (ours, peers))]
            for code, count in sorted(pages.items(), key=lambda pair: -pair[1])
        ],
    )
    rows = []
    for low, high in zip(BANDS, (1.01, *BANDS), strict=False):
        bands = [[right for p, right in judged[name] if low <= p < high] for name in SETS]
        cells = (f"{sum(band) / max(len(band), 1):.0%} of {len(band)}" for band in bands)
        rows.append([f"{low} to {min(high, 1)}", *cells])
    print_table(["Confidence", *(f"Right on {name}" for name in SETS)], rows)


if __name__ == "__main__":
    main()
