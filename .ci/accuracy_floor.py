"""Fail if a score on a labelled set falls under its floor, or if a known case breaks."""

import json
import os
import subprocess
import sys
from pathlib import Path

PAGE_FLOORS = {
    "english": {"value": 0.89, "value_core": 0.945, "record": 0.805},
    "european": {"value": 0.875, "value_core": 0.935, "record": 0.81},
    "classic": {"mention": 0.68, "mention_core": 0.83},
}
# One site is 0.04 or 0.05 of a set's rows.
SITE_FLOORS = {
    "en,de,fr,es,it,nl,pt,pl": {
        "rows": 0.78,
        "cells": 0.965,
        "precision": 0.975,
        "record": 0.82,
        "people": 0.88,
    },
    "sv,da,no,fi,cs,ro,hu,tr": {"rows": 0.9, "cells": 0.98, "precision": 0.99, "value": 0.87},
}


def holds(name: str, command: list[str | Path], floors: dict[str, float]) -> bool:
    run = subprocess.run([sys.executable, *command], check=True, capture_output=True, text=True)
    lines = run.stdout.splitlines()
    scores = json.loads(lines[-1])
    # The first table with a row for people is that of values.
    if people := next((line for line in lines if line.startswith("PER ")), None):
        scores["people"] = float(people.split()[-1])
    for measure, floor in floors.items():
        print(f"{name} {measure}: {scores[measure]} (floor {floor})", flush=True)
    return all(scores[measure] >= floor for measure, floor in floors.items())


def main(shared: Path) -> int:
    # The tools for sites run the scrapy-webstruct command.
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    tools, data = shared / "tools", shared / "data"
    passed = [
        holds(name, [tools / "score.py", data / "dev" / name], floors)
        for name, floors in PAGE_FLOORS.items()
    ]
    for languages, floors in SITE_FLOORS.items():
        command = [tools / "sites.py", "score", data / "sites/dev", "--languages", languages]
        passed.append(holds(f"sites in {languages}", command, floors))
    for tool, cases in (("cases.py", "cases.jsonl"), ("site_cases.py", "site-cases.jsonl")):
        passed.append(subprocess.run([sys.executable, tools / tool, data / cases]).returncode == 0)
    return not all(passed)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
