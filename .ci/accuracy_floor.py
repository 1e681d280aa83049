"""Fail if F1 on a labelled set falls under its floor, or if a known case breaks."""

import json
import subprocess
import sys
from pathlib import Path

FLOORS = {
    "english": {"value": 0.867, "value_core": 0.934, "record": 0.798},
    "european": {"value": 0.853, "value_core": 0.924, "record": 0.79},
    "classic": {"mention": 0.686, "mention_core": 0.83},
}


def main(shared: Path) -> int:
    failed = False
    for name, floors in FLOORS.items():
        command = [sys.executable, shared / "tools/score.py", shared / "data/dev" / name]
        output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        scores = json.loads(output.splitlines()[-1])
        for measure, floor in floors.items():
            print(f"{name} {measure}: {scores[measure]} (floor {floor})")
            failed |= scores[measure] < floor
    cases = subprocess.run([sys.executable, shared / "tools/cases.py", shared / "data/cases.jsonl"])
    return cases.returncode or failed


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
