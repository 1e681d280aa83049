"""How right the rows of whole labelled sites are: by language, and by their confidence.

    python benchmarks/rows.py SHARED

SHARED holds data/sites with the labelled sites, and tools/ with their server and scorer.
"""

import argparse
import sys
from collections import defaultdict
from importlib import import_module
from pathlib import Path

from accuracy import print_table

BANDS = (0.85, 0.7, 0)


def share(verdicts):
    return f"{sum(verdicts)} of {len(verdicts)}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("shared", type=Path)
    shared = parser.parse_args().shared
    sys.path.append(str(shared / "tools"))
    scorer = import_module("sites")
    sites = scorer.load(shared / "data/sites/dev")
    rows, _ = scorer.crawl(sites)
    whole, cells, by_band = defaultdict(list), defaultdict(list), defaultdict(list)
    for site in sites:
        row = rows[site["id"]]
        right = {name: scorer.right(name, row[name], texts) for name, texts in site["row"].items()}
        whole[site["lang"]].append(all(right.values()))
        cells[site["lang"]] += right.values()
        if row["confidence"]:
            band = next(low for low in BANDS if float(row["confidence"]) >= low)
            by_band[band].append(all(is_right for name, is_right in right.items() if row[name]))
    print_table(
        ["Language", "Rows right", "Cells right"],
        [
            [code, share(whole[code]), share(cells[code])]
            for code in sorted(whole, key=lambda code: (-len(whole[code]), code))
        ],
    )
    print_table(
        ["Row's confidence", "All filled cells right"],
        [
            [f"{low} to {high}", share(by_band[low])]
            for low, high in zip(BANDS, (1, *BANDS), strict=False)
        ],
    )


if __name__ == "__main__":
    main()
